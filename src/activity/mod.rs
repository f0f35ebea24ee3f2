//! Activity: the record of calls, and each server's chart and recent log.

mod chart;
mod entry;
mod filters;
mod reason;
mod server;
mod table;

use leptos::prelude::*;
use toolyard_api::{Feature, Role};

use crate::history::{self, AuditTrail, DeletedRecords};
use crate::i18n::common;
use crate::routes::Route;
use crate::ui::{self, PageHeader, Tabs};
use crate::{backend, navigation};
pub use filters::period_select;
pub use server::ServerActivity;
pub use table::{ActivityTable, Scope};

texts! {
    CALLS = "Calls", "呼び出し";
}

#[component]
pub fn ActivityPage() -> impl IntoView {
    let has_audit = backend::offers(Feature::Audit) && backend::has_role(Role::Admin);
    let mut tabs = vec![("", t::CALLS)];
    tabs.extend(has_audit.then_some(("audit", history::t::AUDIT)));
    tabs.extend(ui::has_history().then_some(("deleted", ui::record::t::DELETED)));
    let has_tabs = tabs.len() > 1;
    let (tab, choice) = navigation::tabs(Route::Activity, tabs);
    let panel = move || match tab.get() {
        "audit" => view! { <AuditTrail /> }.into_any(),
        "deleted" => view! { <DeletedRecords /> }.into_any(),
        _ => view! { <ActivityTable scope=Scope::Everything /> }.into_any(),
    };
    let body = match has_tabs {
        true => view! { <Tabs label=common::SECTIONS choice>{panel}</Tabs> }.into_any(),
        false => panel.into_any(),
    };
    view! { <PageHeader title=common::ACTIVITY /> {body} }
}
