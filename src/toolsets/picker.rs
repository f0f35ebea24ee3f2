//! Picks tools from one server at a time, and contacts no other.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::{GetServer, ListServers};
use toolyard_api::{Server, ServerPage, ServerQuery, ServerSummary, ToolsetTool};

use super::chosen::Chosen;
use crate::i18n::common;
use crate::load::Load;
use crate::servers::status_badge;
use crate::test_run::{Item, Kind, Listing, Via};
use crate::ui::{self, Button, Checkbox, Code, Disclosure, Look, SearchBox};
use crate::{client, page};

const SERVERS_SHOWN: u32 = 30;

texts! {
    TITLE = "Add tools", "ツールを追加";
    FIND = "Find a server or tool", "サーバーやツールを検索";
    OTHER = "Pick another server", "別のサーバーを選ぶ";
    ALL = "Add all", "すべて追加";
    FILTER = "Filter tools", "ツールを絞り込む";
    SCHEMA = "Input schema", "入力スキーマ";
}

#[component]
pub fn Picker(chosen: Chosen) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let picked = RwSignal::new(None::<String>);
    // Each step replaces the control that led to it.
    let focus_step = || page::find(".picker :is(button, input)").iter().for_each(page::focus);
    Effect::watch(
        move || picked.track(),
        move |(), _, _| request_animation_frame(focus_step),
        false,
    );
    let step = move || match picked.get() {
        None => servers(typed, picked),
        Some(id) => {
            let id = StoredValue::new(id);
            let server =
                Load::new(
                    move || async move { client::send::<GetServer>(&id.get_value(), &()).await },
                );
            ui::loaded(server, move |server| tools(server, chosen))
        }
    };
    view! {
        <section class="test-run picker" aria-label=t::TITLE>
            <div class="section-head">
                <h2>{t::TITLE}</h2>
                {move || picked.read().is_some().then(|| view! { <Button label=t::OTHER look=Look::Quiet on_press=move || picked.set(None) /> })}
            </div>
            {step}
        </section>
    }
}

fn servers(typed: RwSignal<String>, picked: RwSignal<Option<String>>) -> AnyView {
    let found = Load::new(move || {
        let query =
            ServerQuery { q: Some(typed.get()), limit: Some(SERVERS_SHOWN), ..Default::default() };
        async move { client::send::<ListServers>(&(), &query).await }
    });
    let entry = move |server: ServerSummary| {
        let status = status_badge(server.enabled, &server.status);
        view! {
            <li class="line">
                <Button label=server.name look=Look::Quiet on_press=move || picked.set(Some(server.id.clone())) />
                <span class="hint">{server.matched_tools.join(", ")}</span>
                {status}
            </li>
        }
    };
    let list = move |page: ServerPage| {
        let rest = page.total as usize - page.items.len();
        let note = if page.total == 0 {
            Some(common::NO_MATCH.into())
        } else {
            (rest > 0).then(|| common::AND_MORE.with(rest))
        };
        view! { <ul>{page.items.into_iter().map(entry).collect_view()}</ul> <p class="hint" role="status">{note}</p> }.into_any()
    };
    view! {
        <div class="toolbar"><SearchBox label=t::FIND value=typed on_input=move |text| typed.set(text) /></div>
        {ui::loaded(found, list)}
    }
    .into_any()
}

fn tools(server: Server, chosen: Chosen) -> AnyView {
    let listing = Listing::new(Kind::Tool);
    listing.load(Via::saved(&server));
    let name = server.name.clone();
    let server = StoredValue::new(server);
    let has = move |item: &Item| chosen.has(&server.read_value().id, &item.key);
    let tool = move |item: &Item| reference(&server.read_value(), item);
    let filter = RwSignal::new(String::new());
    let matching = move || listing.matching(&filter.read());
    let entry = move |item: Arc<Item>| {
        let (label, description) = (item.key.clone(), item.description().to_owned());
        let item = StoredValue::new(item);
        let checked = Signal::derive(move || has(&item.read_value()));
        let tick = move |is_ticked: bool| match is_ticked {
            true => chosen.add(vec![tool(&item.read_value())]),
            false => chosen.remove(&server.read_value().id, &item.read_value().key),
        };
        view! {
            <li class="pick">
                <Checkbox label checked on_change=tick />
                <p class="hint prose">{description}</p>
                <Disclosure label=t::SCHEMA><Code label=t::SCHEMA text=item.read_value().schema().pretty() /></Disclosure>
            </li>
        }
        .into_any()
    };
    let entries = move || {
        let items = matching();
        let (entries, more) =
            ui::paged(items.len(), Arc::new(move |index| entry(items[index].clone())));
        view! { <ul>{entries}</ul> {more} }
    };
    let add_all = move || {
        chosen.add(matching().iter().filter(|item| !has(item)).map(|item| tool(item)).collect())
    };
    let toolbar =
        move || {
            (!listing.items().is_empty()).then(|| view! {
            <div class="toolbar">
                <SearchBox label=t::FILTER value=filter on_input=move |text| filter.set(text) />
                <Button label=t::ALL on_press=add_all />
            </div>
        })
        };
    view! { <h3>{name}</h3> {listing.state()} {toolbar} {entries} }.into_any()
}

fn reference(server: &Server, item: &Item) -> ToolsetTool {
    ToolsetTool {
        server_id: server.id.clone(),
        server_name: server.name.clone(),
        server_slug: server.slug.clone(),
        tool: item.key.clone(),
        name: None,
        description: None,
        schema_bytes: item.schema_bytes.try_into().ok(),
        description_bytes: item.description().len().try_into().ok(),
        state: None,
    }
}
