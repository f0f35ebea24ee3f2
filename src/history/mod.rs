//! A record's revisions, the deleted records, and the audit trail.

mod audit;
mod deleted;
mod labels;
mod restore;
mod tab;

pub use audit::AuditTrail;
pub use deleted::DeletedRecords;
use leptos::prelude::*;
pub use tab::HistoryTab;
use toolyard_api::endpoint::CompareRevisions;
use toolyard_api::{ComparisonQuery, FieldChange};

use crate::client;
use crate::i18n::{common, yes_or_no};
use crate::load::{Load, Task};
use crate::routes::Route;
use crate::ui::{self, Button, Diff};

/// The fields that are a checkbox on their form.
const SWITCHES: [&str; 8] = [
    "enabled",
    "perCaller",
    "holdChanges",
    "access.apiKey",
    "access.public",
    "access.oauth.everyone",
    "keepsPayloads",
    "disabled",
];

texts! {
    HISTORY = "History", "履歴";
    AUDIT = "Audit", "監査";
    RESTORE = "Restore", "復元";
    ERASE = "Erase for good", "完全に消去";
    SAME = "No field differs.", "異なる項目はありません。";
    NEW_VALUE = "{} (another value)", "{}（別の値）";
}

/// Loads and shows how one revision differs from another.
fn comparison(id: String, from: Option<u32>, to: u32) -> AnyView {
    let id = StoredValue::new(id);
    let comparison = Load::new(move || async move {
        client::send::<CompareRevisions>(&id.get_value(), &ComparisonQuery { from, to }).await
    });
    ui::loaded(comparison, |comparison| diffs(comparison.changes))
}

fn diffs(changes: Vec<FieldChange>) -> AnyView {
    if changes.is_empty() {
        return view! { <p class="hint">{t::SAME}</p> }.into_any();
    }
    let diff = |change: FieldChange| {
        let [before, after] = sides(&change);
        view! { <Diff label=labels::field(&change.field) before after /> }
    };
    view! { <div class="section">{changes.into_iter().map(diff).collect_view()}</div> }.into_any()
}

/// The value before and after, in the reader's words.
fn sides(FieldChange { field, before, after }: &FieldChange) -> [String; 2] {
    // Only what has changed is sent, so two sides that read the same hide different values.
    if before == after && !after.is_empty() {
        return [before.clone(), t::NEW_VALUE.with(after)];
    }
    [before, after].map(|value| match value.parse() {
        Ok(is_on) if SWITCHES.contains(&field.as_str()) => yes_or_no(is_on),
        _ => value.clone(),
    })
}

/// A list that comes a page at a time.
struct Pages<T: 'static> {
    load: Load<(Vec<T>, Option<u32>)>,
    more: Callback<()>,
}

impl<T: Send + Sync> Pages<T> {
    /// `fetch` takes a cursor, and gives the items and the next cursor.
    fn new<F: Future<Output = client::Outcome<(Vec<T>, Option<u32>)>> + 'static>(
        fetch: impl Fn(Option<u32>) -> F + Copy + Send + Sync + 'static,
    ) -> Self {
        let task = Task::new();
        let load = Load::new(move || {
            task.cancel();
            fetch(None)
        });
        let more = Callback::new(move |()| {
            let cursor = load.value.read_untracked().as_ref().and_then(|page| page.1);
            if cursor.is_none() || untrack(|| load.state.task.is_busy()) {
                return;
            }
            let next = untrack(|| fetch(cursor));
            task.run(async move {
                match (next.await, &mut *load.value.write()) {
                    (Ok((items, cursor)), Some(shown)) => {
                        shown.0.extend(items);
                        shown.1 = cursor;
                    }
                    (outcome, _) => load.state.problem.set(outcome.err()),
                }
            });
        });
        Self { load, more }
    }

    fn more_button(&self) -> AnyView {
        let Self { load, more } = *self;
        let has_more =
            Memo::new(move |_| load.value.read().as_ref().is_some_and(|p| p.1.is_some()));
        let button = move || view! { <div class="line centred"><Button label=common::SHOW_MORE on_press=move || more.run(()) /></div> };
        (move || has_more.get().then(button)).into_any()
    }
}

/// The address of a tab of the Activity page, with its filters.
fn tab_href(tab: &str, filters: &impl serde::Serialize) -> String {
    let filters = client::query_string(&serde_json::to_string(filters).unwrap_or_default());
    Route::Activity.href_with([("tab", tab)]) + &filters.replacen('?', "&", 1)
}
