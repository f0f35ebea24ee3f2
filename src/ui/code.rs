//! Text from a server or a record, shown exactly, with a way to copy it.

use std::sync::Arc;

use leptos::prelude::*;

use super::{Button, Icon, IconButton, Look, toast};
use crate::json::raw;
use crate::page;

/// Laying out more than this at once would freeze the page.
const SHOWN_BYTES: usize = 60_000;
/// More than this fills the block, whose height is then known without laying the text out.
const LONG_BYTES: usize = 10_000;

texts! {
    COPY = "Copy", "コピー";
    COPY_NAMED = "Copy {}", "{} をコピー";
    COPIED = "Copied.", "コピーしました。";
    NOT_COPIED = "The browser did not allow copying. Select the text and copy it yourself.", "ブラウザーがコピーを許可しませんでした。テキストを選択してコピーしてください。";
    CUT = "This is the start of {} kB.", "{} kB のうち先頭のみを表示しています。";
    DOWNLOAD = "Download all", "すべてダウンロード";
}

fn copy(text: String) {
    leptos::task::spawn_local(async move {
        toast(if page::copy(&text).await { t::COPIED } else { t::NOT_COPIED });
    });
}

#[component]
pub fn CopyButton(#[prop(into)] text: Arc<str>) -> impl IntoView {
    view! { <Button label=t::COPY icon=Icon::COPY on_press=move || copy(text.to_string()) /> }
}

#[component]
pub fn Code(
    #[prop(into)] label: String,
    #[prop(into)] text: Arc<str>,
    /// The text is valid JSON, of which only as much is indented as is shown or copied.
    #[prop(optional)]
    is_json: bool,
) -> impl IntoView {
    let format = if is_json { raw::indent } else { str::to_owned };
    let start = format(&text[..text.floor_char_boundary(SHOWN_BYTES)]);
    let rest = (text.len().max(start.len()) > SHOWN_BYTES).then(|| {
        let note = t::CUT.with(text.len().max(start.len()) / 1_000);
        let text = text.clone();
        let file_name = if is_json { "output.json" } else { "output.txt" };
        let download = move || page::download(file_name, &format(&text));
        view! {
            <p class="hint line">{note} <Button label=t::DOWNLOAD look=Look::Quiet icon=Icon::DOWNLOAD on_press=download /></p>
        }
    });
    let shown = start[..start.floor_char_boundary(SHOWN_BYTES)].to_owned();
    let class = (shown.len() > LONG_BYTES).then_some("long");
    let copy_label = t::COPY_NAMED.with(&label);
    view! {
        <div class="code-block">
            <pre class=class role="group" aria-label=label tabindex="0">{shown}</pre>
            <IconButton icon=Icon::COPY label=copy_label on_press=move || copy(format(&text)) />
        </div>
        {rest}
    }
}
