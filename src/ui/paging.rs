//! Draws a long list a page at a time, so that no click or key has thousands of rows to draw.

use std::sync::Arc;

use leptos::prelude::*;

use super::Button;
use crate::i18n::common;

pub const PAGE: usize = 50;

/// How many of a list's first items are drawn.
#[derive(Clone, Copy)]
pub struct Paging(RwSignal<usize>);

impl Paging {
    pub fn new() -> Self {
        Self(RwSignal::new(PAGE))
    }

    /// Tracked.
    pub fn limit(self) -> usize {
        self.0.get()
    }

    /// Draws the list at least as far as this item.
    pub fn reach(self, index: usize) {
        self.0.update(|limit| *limit = (index + 1).max(*limit));
    }

    /// Show more, for as long as the list has more.
    pub fn button(self, count: Signal<usize>) -> AnyView {
        let rest = Memo::new(move |_| count.get().saturating_sub(self.limit()));
        let has_more = Memo::new(move |_| rest.get() > 0);
        let line = move || {
            view! {
                <div class="line centred">
                    <span class="hint">{move || common::AND_MORE.with(rest.get())}</span>
                    <Button label=common::SHOW_MORE on_press=move || *self.0.write() += PAGE />
                </div>
            }
        };
        (move || has_more.get().then(line)).into_any()
    }
}

/// The items that are drawn so far, and the button that adds to them.
pub fn paged(
    count: usize,
    draw: Arc<dyn Fn(usize) -> AnyView + Send + Sync>,
) -> (AnyView, AnyView) {
    let paging = Paging::new();
    let drawn = move || 0..paging.limit().min(count);
    let items = view! { <For each=drawn key=|index| *index children=move |index| draw(index) /> };
    (items.into_any(), paging.button(count.into()))
}
