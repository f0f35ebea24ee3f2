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
use crate::load::Load;
use crate::routes::Route;
use crate::ui::{self, Diff};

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
    [before, after].map(|value| labels::value(field, value).unwrap_or_else(|| value.clone()))
}

/// The address of a tab of the Activity page, with its filters.
fn tab_href(tab: &str, filters: &impl serde::Serialize) -> String {
    let filters = client::query_string(&serde_json::to_string(filters).unwrap_or_default());
    Route::Activity.href_with([("tab", tab)]) + &filters.replacen('?', "&", 1)
}
