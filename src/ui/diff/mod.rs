//! Shows how one text became another: side by side, or stacked where there is no room.

mod lines;

use leptos::prelude::*;
use lines::{Block, Line, Row};

use super::Button;
use crate::i18n::common;

/// How many rows are drawn at a time.
const PAGE: usize = 500;

texts! {
    UNFOLD = "Show {} unchanged lines", "変更のない {} 行を表示";
    REMOVED = "Removed:", "削除:";
    ADDED = "Added:", "追加:";
}

#[component]
pub fn Diff(
    /// What the texts are, shown as the heading.
    #[prop(into)]
    label: String,
    #[prop(into)] before: String,
    #[prop(into)] after: String,
) -> impl IntoView {
    let is_numbered = before.contains('\n') || after.contains('\n');
    view! {
        <div class="diff" class:numbered=is_numbered role="group" aria-label=label.clone()>
            <div class="diff-label" aria-hidden="true">{label.clone()}</div>
            {paged(lines::compare(&before, &after))}
        </div>
    }
}

fn paged(mut blocks: Vec<Block>) -> AnyView {
    let rest = blocks.split_off(blocks.len().min(PAGE));
    let block = |block| match block {
        Block::Shown(shown) => row(shown),
        Block::Folded(rows) => {
            folded(t::UNFOLD.with(rows.len()), rows.into_iter().map(Block::Shown).collect())
        }
    };
    let mut views: Vec<_> = blocks.into_iter().map(block).collect();
    views.extend((!rest.is_empty()).then(|| folded(common::SHOW_MORE.into(), rest)));
    views.into_any()
}

/// A button that gives way to its blocks.
fn folded(label: String, blocks: Vec<Block>) -> AnyView {
    let is_open = RwSignal::new(false);
    let id = crate::page::unique_id();
    let focused = id.clone();
    let open = move || {
        is_open.set(true);
        crate::page::focus_soon(focused.clone());
    };
    let content = move || {
        match is_open.get() {
        true => paged(blocks.clone()),
        false => view! { <div class="diff-fold"><Button label=label.clone() on_press=open.clone() /></div> }.into_any(),
    }
    };
    view! { <div id=id tabindex="-1">{content}</div> }.into_any()
}

fn row(Row { before, after, is_changed }: Row) -> AnyView {
    let [old, new] = match (&before, &after) {
        (Some((_, old)), Some((_, new))) if is_changed => lines::pieces(old, new),
        _ => [&before, &after].map(|line| line.iter().map(|l| (false, l.1.clone())).collect()),
    };
    let side = |line: Option<Line>, pieces: Vec<(bool, String)>, class, name: &'static str| {
        let Some((number, _)) = line else {
            return view! { <div class="diff-gap"></div> }.into_any();
        };
        let piece = |(differs, text): (bool, String)| match differs {
            true => view! { <mark>{text}</mark> }.into_any(),
            false => text.into_any(),
        };
        view! {
            <div class=if is_changed { class } else { "diff-line" } data-number=number.to_string()>
                <span class="visually-hidden">{if is_changed { name } else { "" }}</span>
                <code>{pieces.into_iter().map(piece).collect::<Vec<_>>()}</code>
            </div>
        }
        .into_any()
    };
    view! {
        <div class="diff-row">
            {side(before, old, "diff-line removed", t::REMOVED.get())}
            {side(after, new, "diff-line added", t::ADDED.get())}
        </div>
    }
    .into_any()
}
