//! A saved server's tools, resources or prompts: the list on the left, the picked one on the right.

use std::sync::Arc;

use leptos::prelude::*;

use super::item::{Item, Kind};
use super::listing::Listing;
use super::runner::{Bench, Runner};
use super::via::Via;
use crate::i18n::{Text, common};
use crate::ui::{self, Button, Code, Disclosure, Empty, Handler, Icon, IconButton, SearchBox};
use crate::{backend, navigation};

texts! {
    FILTER = "Filter", "絞り込み";
    RELOAD = "Ask the server again", "サーバーに再度問い合わせる";
    ASK = "Ask the server", "サーバーに問い合わせる";
    NOT_ASKED = "This server has not been contacted.", "このサーバーにはまだ接続していません。";
    INPUT_SCHEMA = "Input schema", "入力スキーマ";
    OUTPUT_SCHEMA = "Output schema", "出力スキーマ";
    DEFINITION = "Definition", "定義";
    READ_ONLY = "read-only", "読み取り専用";
    DESTRUCTIVE = "destructive", "破壊的";
    IDEMPOTENT = "idempotent", "冪等";
    OPEN_WORLD = "open world", "外部と通信";
}

#[component]
pub fn Workbench(
    kind: Kind,
    via: Via,
    /// Whether to ask the server as soon as this is shown.
    connect: bool,
    /// Called each time the server has answered or failed to.
    #[prop(into)]
    on_answer: Handler,
) -> impl IntoView {
    let listing = Listing::new(kind);
    let via = StoredValue::new(via);
    let bench = Bench::new(Callback::new(move |()| Some(via.get_value())));
    let load = move || listing.load(via.get_value());
    if connect {
        load();
    }
    Effect::watch(move || listing.outcome.track(), move |(), _, _| on_answer.run(), false);

    let linked = navigation::query_value("item");
    let wanted = RwSignal::new(linked.get_untracked());
    Effect::watch(move || linked.get(), move |key, _, _| wanted.set(key.clone()), false);
    let picked = Memo::new(move |_| listing.picked(&wanted.read()));
    let has_items = Memo::new(move |_| picked.read().is_some());
    let busy = listing.attempt.busy();
    let body = move || {
        match has_items.get() {
        true => view! {
            <div class="workbench">
                {item_list(listing, picked, wanted, load.into())}
                {move || picked.get().map(|item| detail(bench, item))}
            </div>
        }
        .into_any(),
        false => (move || match (busy.get(), listing.outcome.read().is_some()) {
            (true, _) => ().into_any(),
            (false, true) => view! { <div class="line"><Button label=common::RETRY icon=Icon::REFRESH on_press=load /></div> }.into_any(),
            (false, false) => view! { <Empty message=t::NOT_ASKED><Button label=t::ASK on_press=load /></Empty> }.into_any(),
        })
        .into_any(),
    }
    };
    (listing.state(), body, move || bench.is_unused().then(|| listing.evidence()))
}

fn item_list(
    listing: Listing,
    picked: Memo<Option<Arc<Item>>>,
    wanted: RwSignal<String>,
    reload: Handler,
) -> AnyView {
    let filter = RwSignal::new(String::new());
    let current = Memo::new(move |_| picked.read().as_ref().map(|item| item.key.clone()));
    let entry = move |item: &Arc<Item>| {
        let (key, own) = (item.key.clone(), Some(item.key.clone()));
        let summary: String = item.description().chars().take(140).collect();
        view! {
            <li>
                <button type="button" aria-current=move || (*current.read() == own).then_some("true") on:click=move |_| wanted.set(key.clone())>
                    <code>{item.name().to_owned()}</code>
                    <span class="hint">{summary}</span>
                </button>
            </li>
        }
        .into_any()
    };
    let entries = move || {
        let items = listing.matching(&filter.read());
        let none = items
            .is_empty()
            .then(|| view! { <p class="hint" role="status">{common::NO_MATCH}</p> });
        let (entries, more) = ui::paged(items.len(), Arc::new(move |index| entry(&items[index])));
        view! { <ul>{entries}</ul> {more} {none} }
    };
    view! {
        <div class="item-list">
            <div class="toolbar">
                <SearchBox label=t::FILTER value=filter on_input=move |text| filter.set(text) />
                <IconButton icon=Icon::REFRESH label=t::RELOAD.get() on_press=reload />
            </div>
            <div class="items">{entries}</div>
        </div>
    }
    .into_any()
}

fn detail(bench: Bench, item: Arc<Item>) -> AnyView {
    let hints = [
        ("readOnlyHint", t::READ_ONLY),
        ("destructiveHint", t::DESTRUCTIVE),
        ("idempotentHint", t::IDEMPOTENT),
        ("openWorldHint", t::OPEN_WORLD),
    ];
    let hints = hints.into_iter().filter(|(key, _)| item.definition["annotations"][key].is_true());
    let hints = ui::tag_list(hints.map(|(_, label)| label.into()).collect());
    let part = |label: Text, key: Option<&'static str>| {
        let item = item.clone();
        let is_there = key.is_none_or(|key| item.definition.get(key).is_some());
        let text = move || key.map_or(&item.definition, |key| &item.definition[key]).pretty();
        is_there.then(|| view! { <Disclosure label><Code label text=text() /></Disclosure> })
    };
    let parts = [
        part(t::INPUT_SCHEMA, Some("inputSchema")),
        part(t::OUTPUT_SCHEMA, Some("outputSchema")),
        part(t::DEFINITION, None),
    ];
    let (name, title, description) =
        (item.name().to_owned(), item.title().to_owned(), item.description().to_owned());
    view! {
        <section class="item-detail" aria-label=name.clone()>
            <div class="line"><h2><code>{name.clone()}</code></h2> <span class="hint">{title}</span> {hints}</div>
            <p class="prose">{description}</p>
            <div class="item-parts">{parts}</div>
            {backend::can_write().then(|| view! { <Runner bench item /> })}
        </section>
    }
    .into_any()
}
