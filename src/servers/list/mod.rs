//! The MCP Servers list. It shows what is stored and never contacts a server.

mod bulk;
mod filters;
mod live;
mod query;
mod selection;
mod table;

use leptos::prelude::*;
use toolyard_api::endpoint::ListServers;
use toolyard_api::{Feature, ServerQuery};

use crate::catalog::{self, Source};
use crate::cursor::Pages;
use crate::deferred::StandIn;
use crate::i18n::common;
use crate::routes::Route;
use crate::ui::{self, Button, Empty, Icon, LinkButton, Look, PageHeader};
use crate::{backend, client, deferred, navigation};
pub use bulk::Bulk;
use query::ListQuery;
use selection::Selection;

texts! {
    NONE_TITLE = "No servers yet", "サーバーはまだありません";
    NONE = "Register a remote server, a command or a few functions of your own, and test it before you save.", "リモートサーバー、コマンド、または自作の関数を登録できます。保存する前にテストも可能です。";
    NONE_FOR_VIEWER = "A developer or an admin can register one.", "開発者または管理者が登録できます。";
    EXAMPLE = "Try an example script", "サンプルスクリプトを試す";
    NO_MATCH = "No server matches.", "一致するサーバーはありません。";
    CLEAR = "Clear search and filters", "検索とフィルターを解除";
    SELECTION = "Selected servers", "選択したサーバー";
    COUNT = "{} in all", "全 {} 件";
}

#[component]
pub fn ServerListPage() -> impl IntoView {
    let query = ListQuery::new();
    let selection = Selection::new();
    let pages = Pages::new(move |cursor| {
        let query = ServerQuery { cursor, ..query.get() };
        async move { client::send::<ListServers>(&(), &query).await }
    });
    let Pages { load: page, more } = pages;
    // A selection holds rows that are in view, so that nothing unseen is changed with it.
    Effect::watch(move || query.get(), move |_, _, _| selection.clear(), false);

    let open = RwSignal::new(None);
    let asked = navigation::query_value("open");
    Effect::new(move || {
        if let Some(source) = Source::offered().find(|source| *asked.read() == source.key()) {
            open.set(Some(source));
            // Writing the address anew drops `open`, so that the same link works a second time.
            query.change(|_| {});
        }
    });
    let dialog = move || {
        let imported = move || {
            open.set(None);
            page.reload();
        };
        let source: Source = open.get()?;
        let close = move || open.set(None);
        Some(deferred::view(StandIn::Dialog(source.label(), close.into()), move |views| {
            (views.source_dialog)(source, close.into(), imported.into())
        }))
    };

    let scrolled = window_event_listener(leptos::ev::scroll, move |_| {
        if crate::page::is_near_end() {
            more.run(());
        }
    });
    on_cleanup(move || scrolled.remove());

    let total = Memo::new(move |_| page.value.read().as_ref().map(|page| page.total));
    Effect::watch(move || total.track(), |(), _, _| deferred::prefetch_after_paint(), false);
    let has_rows = Memo::new(move |_| total.get().map(|total| total > 0));
    // Judged when a reply lands: while one is on its way, the search box must stay where it is.
    let is_blank = Memo::new(move |_| {
        page.value.read().as_ref().is_some_and(|page| page.total == 0)
            && !untrack(|| query.is_narrowed())
    });
    let body = move || {
        Some(match has_rows.get()? {
            true => (table::view(page.value, query, selection), pages.more_button()).into_any(),
            false if is_blank.get() => first_steps(open),
            false => view! { <Empty message=t::NO_MATCH><LinkButton label=t::CLEAR href=Route::Servers.href() /></Empty> }.into_any(),
        })
    };
    let toolbar = move || {
        (!is_blank.get()).then(|| view! {
            <div class="toolbar">
                {filters::view(query)}
                <span class="hint count" role="status">{move || total.get().map(|total| t::COUNT.with(total))}</span>
            </div>
        })
    };
    let has_selection = Memo::new(move |_| selection.count() > 0);
    let bulk = Bulk { selection, query, total, list: page.state };
    let bulk_bar = move || view! { <section class="bulk-bar" aria-label=t::SELECTION>{deferred::view(StandIn::Bare, move |views| (views.bulk_actions)(bulk))}</section> };
    view! {
        <PageHeader title=common::SERVERS>{ui::deleted_link("server")} {move || (backend::can_write() && !is_blank.get()).then(|| (catalog::export_button(None), ways_to_add(open)))}</PageHeader>
        {toolbar}
        {ui::with_state(page.state, Box::new(body))}
        {move || has_selection.get().then(bulk_bar)}
        {dialog}
    }
}

fn ways_to_add(open: RwSignal<Option<Source>>) -> AnyView {
    let button = |source: Source| view! { <Button label=source.label() on_press=move || open.set(Some(source)) /> };
    view! { {Source::offered().map(button).collect_view()} <LinkButton label=common::NEW_SERVER href=Route::NewServer.href() look=Look::Primary icon=Icon::PLUS /> }.into_any()
}

fn first_steps(open: RwSignal<Option<Source>>) -> AnyView {
    if !backend::can_write() {
        return view! { <Empty title=t::NONE_TITLE message=t::NONE_FOR_VIEWER /> }.into_any();
    }
    let example = backend::offers(Feature::Scripts).then(|| view! { <LinkButton label=t::EXAMPLE href=Route::ExampleServer.href() icon=Icon::TOOL /> });
    view! { <Empty title=t::NONE_TITLE message=t::NONE>{example} {ways_to_add(open)}</Empty> }
        .into_any()
}
