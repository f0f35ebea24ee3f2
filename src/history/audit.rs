//! The audit trail, with its filters in the address.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use toolyard_api::endpoint::ListAudit;
use toolyard_api::{AuditAction, AuditEntry, AuditKind, AuditPage, AuditQuery, FieldChange};

use super::{labels, sides, t as words};
use crate::activity::period_select;
use crate::agents::t as agent;
use crate::client;
use crate::cursor::Pages;
use crate::i18n::{Text, common};
use crate::navigation::{self, QueryReader};
use crate::time;
use crate::ui::{self, Choice, Empty, SearchBox, Select, Table};

/// The most items of a list that an entry spells out.
const ITEMS: usize = 20;

texts! {
    WHAT = "What", "対象";
    ACTION = "Action", "操作";
    ANY_ACTION = "Any action", "すべての操作";
    DETAILS = "Details", "詳細";
    NONE = "No recorded change matches.", "一致する変更は記録されていません。";
}

const KINDS: [(AuditKind, Text); 11] = [
    (AuditKind::User, Text("User", "ユーザー")),
    (AuditKind::ApiKey, agent::API_KEY),
    (AuditKind::PersonalToken, Text("Personal token", "個人トークン")),
    (AuditKind::Secret, Text("Secret", "シークレット")),
    (AuditKind::Provider, labels::t::PROVIDER),
    (AuditKind::Grant, Text("OAuth grant", "OAuth の許可")),
    (AuditKind::UpstreamAccount, Text("Connected account", "接続済みアカウント")),
    (AuditKind::Access, common::ACCESS),
    (AuditKind::Server, labels::t::SERVER),
    (AuditKind::Toolset, agent::TOOLSET),
    (AuditKind::Agent, labels::t::AGENT),
];

const ACTIONS: [(AuditAction, Text); 6] = [
    (AuditAction::Created, common::CREATED),
    (AuditAction::Changed, common::CHANGED),
    (AuditAction::Rotated, Text("Rotated", "再発行")),
    (AuditAction::Deleted, Text("Deleted", "削除")),
    (AuditAction::Restored, Text("Restored", "復元")),
    (AuditAction::Purged, Text("History erased", "履歴の消去")),
];

#[component]
pub fn AuditTrail() -> impl IntoView {
    let params = use_location().query;
    let query = Memo::new(move |_| {
        let params = params.read();
        let read = QueryReader(&params);
        AuditQuery {
            q: read.text("q"),
            actor: read.text("actor"),
            kind: read.word("kind"),
            action: read.word("action"),
            period: read.word("period"),
            ..AuditQuery::default()
        }
    });
    let pages = Pages::new(move |cursor| {
        let query = AuditQuery { cursor, ..query.get() };
        async move { client::send::<ListAudit>(&(), &query).await }
    });
    let table = |AuditPage { items, .. }| {
        if items.is_empty() {
            return view! { <Empty message=t::NONE /> }.into_any();
        }
        let columns =
            vec![common::WHEN, labels::t::WHO, t::ACTION, labels::t::KIND, t::WHAT, t::DETAILS];
        view! { <Table label=words::AUDIT columns rows=items.into_iter().map(row).collect() /> }
            .into_any()
    };
    view! {
        <div class="toolbar">{filters(query)}</div>
        <div class="audit" role="region" aria-label=words::AUDIT tabindex="0">{ui::loaded(pages.load, table)}</div>
        {pages.more_button()}
    }
}

fn filters(query: Memo<AuditQuery>) -> AnyView {
    let now = move || query.get_untracked();
    let go = |query: AuditQuery| navigation::replace(&super::tab_href("audit", &query));
    let kind = Choice::new(
        [(None, labels::t::ANY_KIND)]
            .into_iter()
            .chain(KINDS.map(|(kind, name)| (Some(kind), name))),
        move || query.read().kind,
        move |kind| go(AuditQuery { kind, ..now() }),
    );
    let action = Choice::new(
        [(None, t::ANY_ACTION)]
            .into_iter()
            .chain(ACTIONS.map(|(action, name)| (Some(action), name))),
        move || query.read().action,
        move |action| go(AuditQuery { action, ..now() }),
    );
    let subject = Memo::new(move |_| query.get().q.unwrap_or_default());
    let actor = Memo::new(move |_| query.get().actor.unwrap_or_default());
    view! {
        <SearchBox label=t::WHAT value=subject on_input=move |q| go(AuditQuery { q: Some(q), ..now() }) />
        <SearchBox label=labels::t::WHO value=actor on_input=move |actor| go(AuditQuery { actor: Some(actor), ..now() }) />
        <Select label=labels::t::KIND choice=kind />
        <Select label=t::ACTION choice=action />
        {period_select(move || query.read().period, move |period| go(AuditQuery { period, ..now() }))}
    }
    .into_any()
}

fn row(entry: AuditEntry) -> Vec<AnyView> {
    let kind = KINDS.iter().find(|(kind, _)| *kind == entry.kind).map(|(_, name)| name.get());
    let action =
        ACTIONS.iter().find(|(action, _)| *action == entry.action).map(|(_, name)| name.get());
    let change = |change: &FieldChange| {
        let label = labels::field(&change.field);
        view! { <li><span class="hint">{label}</span> " " {described(change, entry.action)}</li> }
    };
    let changes = entry.changes.iter().map(change).collect_view();
    vec![
        view! { <time datetime=entry.at.clone()>{time::exact(&entry.at)}</time> }.into_any(),
        labels::actor(&entry.actor).into_any(),
        action.into_any(),
        kind.into_any(),
        entry.subject.into_any(),
        view! { <ul class="audit-changes">{changes}</ul> }.into_any(),
    ]
}

/// A long list is told by what left it and what joined it.
fn described(change: &FieldChange, action: AuditAction) -> String {
    let sides = sides(change);
    let [before, after] = sides.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let listed = |items: &[&str]| match items.len() {
        0 => "–".to_owned(),
        1..=ITEMS => items.join(", "),
        all => format!("{} {}", items[..ITEMS].join(", "), common::AND_MORE.with(all - ITEMS)),
    };
    let only = |of: &[&str], not: &[&str]| {
        listed(&of.iter().copied().filter(|item| !not.contains(item)).collect::<Vec<_>>())
    };
    match action {
        AuditAction::Created => listed(&after),
        AuditAction::Deleted => listed(&before),
        _ if before.is_empty() => format!("→ {}", listed(&after)),
        _ if before.len().max(after.len()) > ITEMS => {
            format!("…, {} → …, {}", only(&before, &after), only(&after, &before))
        }
        _ => format!("{} → {}", listed(&before), listed(&after)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(before: &str, after: &str) -> String {
        let change =
            FieldChange { field: String::new(), before: before.into(), after: after.into() };
        described(&change, AuditAction::Changed)
    }

    #[test]
    fn a_choice_reads_as_on_its_form() {
        let change =
            FieldChange { field: "role".into(), before: "guest".into(), after: "admin".into() };
        assert_eq!(described(&change, AuditAction::Changed), "No access → Admin");
    }

    #[test]
    fn a_masked_value_reads_as_changed_and_a_long_list_by_its_difference() {
        assert_eq!(edit("********", "********"), "******** → ******** (another value)");
        assert_eq!(edit("a\nb", ""), "a, b → –");
        assert_eq!(edit("", "a"), "→ a");
        let long: String = (0..50).map(|number| format!("{number}\n")).collect();
        assert_eq!(edit(&long, &long.replace("49", "new")), "…, 49 → …, new");
    }
}
