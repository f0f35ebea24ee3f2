//! A list that the backend gives a page at a time.

use leptos::prelude::*;
use toolyard_api::{ActivityPage, AuditPage, DeletedPage, RevisionPage, ServerPage};

use crate::client::Outcome;
use crate::i18n::common;
use crate::load::{Load, Task};
use crate::ui::Button;

pub trait Page: Send + Sync + 'static {
    type Cursor;

    fn next_cursor(&self) -> Option<Self::Cursor>;

    fn append(&mut self, next: Self);
}

macro_rules! pages {
    ($($page:ty: $cursor:ty, by $key:ident;)*) => {$(
        impl Page for $page {
            type Cursor = $cursor;

            fn next_cursor(&self) -> Option<$cursor> {
                self.next_cursor.to_owned()
            }

            fn append(&mut self, mut next: Self) {
                // A row that was edited between two pages can come twice.
                next.items.retain(|row| !self.items.iter().any(|shown| shown.$key == row.$key));
                self.items.append(&mut next.items);
                self.next_cursor = next.next_cursor;
            }
        }
    )*};
}

pages! {
    ServerPage: String, by id;
    ActivityPage: String, by id;
    RevisionPage: u32, by revision;
    DeletedPage: u32, by id;
    AuditPage: u32, by id;
}

pub struct Pages<P: 'static> {
    /// Every page so far, as one.
    pub load: Load<P>,
    /// Asks for the next page, unless there is none or a request is under way.
    pub more: Callback<()>,
}

impl<P: Page> Pages<P> {
    /// The list starts over when a signal that `fetch` reads changes.
    pub fn new<F: Future<Output = Outcome<P>> + 'static>(
        fetch: impl Fn(Option<P::Cursor>) -> F + Copy + Send + Sync + 'static,
    ) -> Self {
        let task = Task::new();
        let load = Load::new(move || {
            task.cancel();
            fetch(None)
        });
        let more = move || {
            let cursor = load.value.read().as_ref().and_then(P::next_cursor);
            if cursor.is_none() || task.is_busy() || load.state.task.is_busy() {
                return;
            }
            let next = fetch(cursor);
            load.state.problem.set(None);
            task.run(async move {
                match next.await {
                    Ok(next) => _ = load.value.write().as_mut().map(|shown| shown.append(next)),
                    Err(problem) => load.state.problem.set(Some(problem)),
                }
            });
        };
        Self { load, more: Callback::new(move |()| untrack(more)) }
    }

    pub fn more_button(&self) -> AnyView {
        let Self { load, more } = *self;
        let has_more =
            Memo::new(move |_| load.value.read().as_ref().and_then(P::next_cursor).is_some());
        let button = move || view! { <div class="line centred"><Button label=common::SHOW_MORE on_press=move || more.run(()) /></div> };
        (move || has_more.get().then(button)).into_any()
    }
}
