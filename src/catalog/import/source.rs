//! The import's first step: pasted text, or a file that is chosen or dropped.

use js_sys::Uint8Array;
use leptos::ev::DragEvent;
use leptos::prelude::*;
use toolyard_api::catalog::{ImportPreview, limits};
use toolyard_api::endpoint::PreviewImport;
use toolyard_api::{FieldCode, FieldError, Problem, ProblemCode, Secret};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList, HtmlInputElement};

use crate::catalog::saved_secrets;
use crate::client::{self, Outcome};
use crate::i18n::Locale;
use crate::ui::{Control, DialogActions, Field, Form, FormState, Handler};
use crate::{page, problems};

texts! {
    TEXT = "Config, URL or command", "設定、URL、またはコマンド";
    HINT = "Paste, or drop a file here: Claude, VS Code, Cursor, Windsurf, Cline, Zed, Gemini CLI, OpenCode, Codex, a server.json or a Toolyard export. Nothing is saved or run yet.", "貼り付けるか、ファイルをドロップしてください。Claude、VS Code、Cursor、Windsurf、Cline、Zed、Gemini CLI、OpenCode、Codex の設定、server.json、Toolyard のエクスポートに対応しています。この時点では保存も実行もされません。";
    FILE = "Or choose a file", "またはファイルを選択";
    PREVIEW = "Preview", "プレビュー";
    TOO_LARGE = "A file may have at most {} MiB.", "ファイルの上限は {} MiB です。";
    TOO_MUCH = "{}", "内容が多すぎて一度にインポートできません。ファイルを分割してください。";
    UNREADABLE = "The browser cannot read {}. Choose a file, not a folder.", "{} を読み込めません。フォルダーではなくファイルを選択してください。";
}

const EXAMPLE: &str = "{\n  \"mcpServers\": {\n    \"time\": { \"command\": \"uvx\", \"args\": [\"mcp-server-time\"] }\n  }\n}";
const FIELD: &str = "file";

/// A file's preview, with the secrets that exist already.
pub type Previewed = (ImportPreview, Vec<Secret>);

pub fn view(
    text: RwSignal<String>,
    read: RwSignal<Option<Previewed>>,
    on_cancel: Handler,
) -> AnyView {
    let form = FormState::new();
    let control = Control::of(form, FIELD);
    page::focus_soon(control.id());
    let send_text = move || {
        form.submit(async move {
            let text = text.get_untracked();
            if text.trim().is_empty() {
                return Err(Problem::from(vec![FieldError::new(FIELD, FieldCode::Required)]).into());
            }
            preview(text.as_bytes(), read).await
        });
    };
    let send_file = move |files: Option<FileList>| {
        let Some(file) = files.and_then(|files| files.get(0)) else { return false };
        form.submit(async move { preview(&bytes(file).await?, read).await });
        true
    };
    let dropped = move |event: DragEvent| {
        if send_file(event.data_transfer().and_then(|data| data.files())) {
            event.prevent_default();
        }
    };
    let picked = move |event: leptos::ev::Event| {
        let input = event_target::<HtmlInputElement>(&event);
        send_file(input.files());
        // So that the same file can be chosen again once it is corrected.
        input.set_value("");
    };
    let edit = move |event: leptos::ev::Event| {
        text.set(event_target_value(&event));
        form.reset();
    };
    // On the window, since a file that misses the dialog would replace the page.
    let listeners = [
        window_event_listener(leptos::ev::dragover, |event| event.prevent_default()),
        window_event_listener(leptos::ev::drop, dropped),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let file = Control::new(Signal::default());
    view! {
        <Form form on_submit=send_text>
            <Field label=t::TEXT control hint=t::HINT.get()>
                <textarea
                    id=control.id()
                    class="input code"
                    rows="12"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder=EXAMPLE
                    aria-invalid=control.invalid()
                    aria-describedby=control.notes_id()
                    prop:value=text.get_untracked()
                    on:input=edit
                />
            </Field>
            <Field label=t::FILE control=file><input id=file.id() type="file" on:change=picked /></Field>
            <DialogActions form submit=t::PREVIEW on_cancel />
        </Form>
    }
    .into_any()
}

async fn bytes(file: File) -> Outcome<Vec<u8>> {
    check_size(file.size() as usize)?;
    let buffer = JsFuture::from(file.array_buffer()).await;
    Ok(Uint8Array::new(&buffer.map_err(|_| refusal(t::UNREADABLE.with(file.name())))?).to_vec())
}

async fn preview(file: &[u8], read: RwSignal<Option<Previewed>>) -> Outcome<()> {
    check_size(file.len())?;
    let preview = client::upload::<PreviewImport>(file).await.map_err(with_cause)?;
    read.set(Some((preview, saved_secrets().await?)));
    Ok(())
}

fn check_size(bytes: usize) -> Outcome<()> {
    if bytes > limits::FILE_BYTES {
        return Err(refusal(t::TOO_LARGE.with(limits::FILE_BYTES >> 20)));
    }
    Ok(())
}

/// A syntax error's own message has only the line. The detail has that in English, and the
/// parser's words.
fn with_cause(problem: Box<Problem>) -> Box<Problem> {
    match problem.errors.first() {
        Some(error) if problem.code == ProblemCode::InvalidInput => {
            refusal(match Locale::current() {
                Locale::English => problem.detail,
                Locale::Japanese => {
                    format!("{}（{}）", problems::describe_field(error), problem.detail)
                }
            })
        }
        _ if problem.code == ProblemCode::TooLarge => refusal(t::TOO_MUCH.with(&problem.detail)),
        _ => problem,
    }
}

fn refusal(message: String) -> Box<Problem> {
    Problem::from(vec![FieldError { message, ..FieldError::new(FIELD, FieldCode::Unknown) }]).into()
}
