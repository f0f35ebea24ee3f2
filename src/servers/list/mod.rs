//! The MCP Servers list. It shows what is stored and never contacts a server.

mod bulk;
mod filters;
mod live;
mod query;
mod selection;
mod table;

use leptos::prelude::*;
use toolyard_api::endpoint::ListServers;
use toolyard_api::{Feature, ServerPage, ServerQuery};

use crate::catalog::{self, Source};
use crate::i18n::common;
use crate::load::{Load, Task};
use crate::routes::Route;
use crate::ui::{self, Button, Empty, Icon, LinkButton, Look, PageHeader};
use crate::{backend, client, deferred, navigation};
use query::ListQuery;
use selection::Selection;

texts! {
    NONE_TITLE = "No servers yet", "サーバーはまだありません";
    NONE = "Register a remote server, a command or a few functions of your own, and test it before you save.", "リモートサーバー、コマンド、または自作の関数を登録できます。保存する前にテストも可能です。";
    NONE_FOR_VIEWER = "A developer or an admin can register one.", "開発者または管理者が登録できます。";
    EXAMPLE = "Try an example script", "サンプルスクリプトを試す";
    NO_MATCH = "No server matches.", "一致するサーバーはありません。";
    CLEAR = "Clear search and filters", "検索とフィルターを解除";
    COUNT = "{} in all", "全 {} 件";
}

#[component]
pub fn ServerListPage() -> impl IntoView {
    let query = ListQuery::new();
    let selection = Selection::new();
    let more = Task::new();
    let page = Load::new(move || {
        let query = query.get();
        more.cancel();
        async move { client::send::<ListServers>(&(), &query).await }
    });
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
        Some(deferred::view(move |views| {
            (views.source_dialog)(source, close.into(), imported.into())
        }))
    };

    let load_more = move || {
        let Some(cursor) =
            page.value.read_untracked().as_ref().and_then(|page| page.next_cursor.clone())
        else {
            return;
        };
        if untrack(|| more.is_busy() || page.state.task.is_busy()) {
            return;
        }
        let query = ServerQuery { cursor: Some(cursor), ..untrack(|| query.get()) };
        more.run(async move {
            match client::send::<ListServers>(&(), &query).await {
                Ok(next) => page
                    .value
                    .update(|page| page.iter_mut().for_each(|page| append(page, next.clone()))),
                Err(problem) => page.state.problem.set(Some(problem)),
            }
        });
    };
    let scrolled = window_event_listener(leptos::ev::scroll, move |_| {
        if crate::page::is_near_end() {
            load_more();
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
    let has_more = Memo::new(move |_| {
        page.value.read().as_ref().is_some_and(|page| page.next_cursor.is_some())
    });
    let body = move || {
        Some(match has_rows.get()? {
            true => view! {
                {table::view(page.value, query, selection)}
                {move || has_more.get().then(|| view! { <div class="line centred"><Button label=common::SHOW_MORE on_press=load_more /></div> })}
            }
            .into_any(),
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
    view! {
        <PageHeader title=common::SERVERS>{ui::deleted_link("server")} {move || (backend::can_write() && !is_blank.get()).then(|| (catalog::export_button(None), ways_to_add(open)))}</PageHeader>
        {toolbar}
        {ui::with_state(page.state, Box::new(body))}
        {bulk::bar(selection, query, total, move || page.reload())}
        {dialog}
    }
}

fn append(page: &mut ServerPage, mut next: ServerPage) {
    // A row that was edited between two pages can come twice.
    next.items.retain(|row| !page.items.iter().any(|shown| shown.id == row.id));
    page.items.append(&mut next.items);
    page.next_cursor = next.next_cursor;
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
