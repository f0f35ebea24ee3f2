//! The list's table.

use leptos::prelude::*;
use toolyard_api::{Feature, ServerPage, ServerSummary, SortKey};

use super::live::Live;
use super::query::ListQuery;
use super::selection::Selection;
use crate::backend;
use crate::endpoints::public_badge;
use crate::i18n::{Text, common};
use crate::routes::Route;
use crate::servers::labels::{changed_badge, status_badge, transport_name};
use crate::time::Time;
use crate::ui::{self, Checkbox, Icon};

texts! {
    TARGET = "Target", "接続先";
    SELECT = "Select {}", "{} を選択";
    SELECT_ALL = "Select all shown", "表示中のすべてを選択";
}

/// Each column's heading, class and sort key.
const COLUMNS: [(Text, &str, Option<SortKey>); 7] = [
    (common::NAME, "name", Some(SortKey::Name)),
    (common::STATUS, "status", Some(SortKey::Status)),
    (common::TRANSPORT, "transport", Some(SortKey::Transport)),
    (t::TARGET, "target", None),
    (common::TOOLS, "tools", Some(SortKey::Tools)),
    (common::TAGS, "tags", None),
    (common::CHANGED, "changed", Some(SortKey::Updated)),
];

pub fn view(page: RwSignal<Option<ServerPage>>, query: ListQuery, selection: Selection) -> AnyView {
    let rows = move || page.get().map(|page| page.items).unwrap_or_default();
    let live = Live::follow(page.read_untracked().as_ref().map_or(0, |page| page.status_stamp));
    let tick_all = Selection::is_offered().then(|| {
        let is_all = Signal::derive(move || page.read().iter().flat_map(|page| &page.items).all(|row| selection.has(&row.id)));
        let tick = move |is_ticked| match is_ticked {
            true => rows().iter().for_each(|row| selection.set(&row.id, true)),
            false => selection.clear(),
        };
        view! { <td class="tick"><Checkbox label=t::SELECT_ALL bare=true checked=is_all on_change=tick /></td> }
    });
    let identity =
        |row: &ServerSummary| (row.id.clone(), row.updated_at.clone(), row.matched_tools.clone());
    view! {
        <div class="table-frame">
            <table class="table servers" aria-label=common::SERVERS>
                <thead><tr>{tick_all} {COLUMNS.map(|column| heading(column, query))}</tr></thead>
                <tbody><For each=rows key=identity children=move |server| row(server, selection, live) /></tbody>
            </table>
        </div>
    }
    .into_any()
}

fn heading(
    (label, class, key): (Text, &'static str, Option<SortKey>),
    query: ListQuery,
) -> AnyView {
    let Some(key) = key.filter(|_| backend::offers(Feature::Filters)) else {
        return view! { <th scope="col" class=class>{label}</th> }.into_any();
    };
    let descending = Memo::new(move |_| {
        let query = query.get();
        (query.sort.unwrap_or_default() == key).then(|| query.descending.unwrap_or(false))
    });
    // The latest and the most are what people look for first.
    let starts_descending = matches!(key, SortKey::Updated | SortKey::Tools);
    let sort = move |_| {
        let next = descending.get().map_or(starts_descending, |now| !now);
        query.change(|query| (query.sort, query.descending) = (Some(key), next.then_some(true)));
    };
    view! {
        <th scope="col" class=class aria-sort=move || descending.get().map(|down| if down { "descending" } else { "ascending" })>
            <button type="button" on:click=sort>
                {label}
                {move || descending.get().map(|down| if down { Icon::DOWN } else { Icon::UP }.into_render())}
            </button>
        </th>
    }
    .into_any()
}

fn row(server: ServerSummary, selection: Selection, live: Live) -> AnyView {
    let now = live.of(&server);
    let tick = Selection::is_offered().then(|| {
        let id = StoredValue::new(server.id.clone());
        let checked = Signal::derive(move || selection.has(&id.read_value()));
        let tick = move |is_ticked| selection.set(&id.read_value(), is_ticked);
        view! { <td class="tick"><Checkbox label=t::SELECT.with(&server.name) bare=true checked on_change=tick /></td> }
    });
    let note = if server.matched_tools.is_empty() {
        server.description
    } else {
        server.matched_tools.join(", ")
    };
    view! {
        <tr>
            {tick}
            <th scope="row" class="name">
                <div>
                    <a class="row-link" href=Route::Server(server.id).href()>{server.name}</a>
                    {public_badge(server.public)}
                    {move || changed_badge(&now.read().status)}
                    <span class="hint">{note}</span>
                </div>
            </th>
            <td class="status">{move || now.with(|now| status_badge(now.enabled, &now.status))}</td>
            <td class="transport">{transport_name(server.transport.r#type)}</td>
            <td class="target" title=server.transport.target.clone()><code>{server.transport.target.clone()}</code></td>
            <td class="tools">{move || now.read().status.tool_count.map_or("–".to_owned(), |count| count.to_string())}</td>
            <td class="tags">{ui::tag_list(server.tags)}</td>
            <td class="changed"><Time at=server.updated_at /></td>
        </tr>
    }
    .into_any()
}
