//! The table of calls, with its live tail.

use std::time::Duration;

use leptos::prelude::*;
use toolyard_api::endpoint::ListActivity;
use toolyard_api::{ActivityPage, ActivityQuery};

use super::{entry, filters};
use crate::client;
use crate::cursor::Pages;
use crate::i18n::common;
use crate::load::{self, Load};
use crate::ui::{self, Checkbox, Empty, Notice, Tone};

const POLL: Duration = Duration::from_secs(1);
/// A tail that has grown past this starts again from the latest page.
const MOST_ROWS: usize = 500;

texts! {
    LIVE = "Live", "ライブ";
    NONE = "No calls have been recorded here.", "記録された呼び出しはありません。";
    NO_MATCH = "No call matches. Endpoint, caller and tool are matched by their whole name.", "一致する呼び出しはありません。エンドポイント、呼び出し元、ツールは完全一致で検索します。";
    DROPPED = "{} calls came faster than they could be written, and are missing here. They were served.", "{} 件の呼び出しは記録が追いつかなかったため表示されません。呼び出し自体は処理されています。";
}

pub enum Scope {
    /// With filters.
    Everything,
    /// By its slug.
    Endpoint(String),
    /// By its id, at whichever endpoint.
    Server(String),
}

#[component]
pub fn ActivityTable(scope: Scope) -> impl IntoView {
    let fixed = |query: ActivityQuery| (Memo::new(move |_| query.clone()), false);
    let (query, has_filters) = match scope {
        Scope::Everything => (filters::from_address(), true),
        Scope::Endpoint(slug) => {
            fixed(ActivityQuery { endpoint: Some(slug), ..Default::default() })
        }
        Scope::Server(id) => fixed(ActivityQuery { server_id: Some(id), ..Default::default() }),
    };
    let is_live = RwSignal::new(true);
    let pages = Pages::new(move |cursor: Option<String>| {
        // Rows that come in at the top would move the older ones that are being read.
        if cursor.is_some() {
            is_live.set(false);
        }
        let query = ActivityQuery { cursor, ..query.get() };
        async move { client::send::<ListActivity>(&(), &query).await }
    });
    let page = pages.load;
    load::poll(POLL, move || is_live.get_untracked().then(|| follow(page, query)));

    let dropped = Memo::new(move |_| page.value.read().as_ref().map_or(0, |page| page.dropped));
    let has_rows =
        Memo::new(move |_| page.value.read().as_ref().map(|page| !page.items.is_empty()));
    let opened = RwSignal::new(None);
    let rows = move || page.value.get().map(|page| page.items).unwrap_or_default();
    let body = move || {
        Some(match has_rows.get()? {
            false => view! { <Empty message=if has_filters && query.get() != ActivityQuery::default() { t::NO_MATCH } else { t::NONE } /> }.into_any(),
            true => view! {
                <div class="table-frame">
                    <table class="table activity" aria-label=common::ACTIVITY>
                        <thead><tr>{entry::COLUMNS.map(|label| view! { <th scope="col">{label}</th> })}</tr></thead>
                        <tbody><For each=rows key=|entry| entry.id.clone() children=move |call| entry::row(call, opened) /></tbody>
                    </table>
                </div>
                {pages.more_button()}
            }
            .into_any(),
        })
    };
    view! {
        <div class="toolbar">
            {if has_filters { filters::view(query).into_any() } else { view! { <h2>{super::t::CALLS}</h2> }.into_any() }}
            <span class="count"><Checkbox label=t::LIVE checked=is_live on_change=move |now| is_live.set(now) /></span>
        </div>
        {move || Some(dropped.get()).filter(|dropped| *dropped > 0).map(|dropped| view! { <Notice tone=Tone::Warning><p>{t::DROPPED.with(dropped)}</p></Notice> })}
        {ui::with_state(page.state, Box::new(body))}
        {move || opened.get().map(|call| entry::dialog(call, move || opened.set(None)))}
    }
}

/// Puts the calls that came since the last look at the top.
async fn follow(page: Load<ActivityPage>, query: Memo<ActivityQuery>) {
    let state = || {
        untrack(|| {
            (
                query.get(),
                page.value
                    .read()
                    .as_ref()
                    .map(|page| page.items.first().map(|entry| entry.id.clone())),
            )
        })
    };
    let (asked, Some(after)) = state() else { return };
    let Ok(new) =
        client::send::<ListActivity>(&(), &ActivityQuery { after: after.clone(), ..asked.clone() })
            .await
    else {
        return;
    };
    if state() != (asked, Some(after)) || untrack(|| page.state.task.is_busy()) {
        return;
    }
    page.value.maybe_update(|shown| {
        let Some(shown) =
            shown.as_mut().filter(|shown| !new.items.is_empty() || shown.dropped != new.dropped)
        else {
            return false;
        };
        shown.dropped = new.dropped;
        // More than a page of new calls would leave a gap above the old ones.
        if new.next_cursor.is_some() || shown.items.len() > MOST_ROWS {
            page.reload();
        } else {
            shown.items.splice(..0, new.items);
        }
        true
    });
}
