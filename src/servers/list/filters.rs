//! The list's search box and filters.

use leptos::prelude::*;
use toolyard_api::endpoint::ListTags;
use toolyard_api::{Feature, Health};

use super::query::ListQuery;
use crate::i18n::common;
use crate::load::Load;
use crate::servers::labels::{self, t as words};
use crate::ui::{Choice, SearchBox, Select};
use crate::{backend, client};

texts! {
    SEARCH = "Search servers, tags and tools", "サーバー、タグ、ツールを検索";
    ANY_STATUS = "Any status", "すべての状態";
    ANY_TRANSPORT = "Any transport", "すべてのトランスポート";
    ANY_TAG = "Any tag", "すべてのタグ";
}

pub fn view(query: ListQuery) -> AnyView {
    let text = Memo::new(move |_| query.get().q.unwrap_or_default());
    let search = move |text: String| {
        query.change(|query| query.q = Some(text).filter(|text| !text.is_empty()))
    };
    view! {
        <SearchBox label=t::SEARCH value=text on_input=search />
        {backend::offers(Feature::Filters).then(|| (status(query), transport(query), tag(query)))}
    }
    .into_any()
}

fn status(query: ListQuery) -> impl IntoView {
    let options = [
        ((None, None, None), t::ANY_STATUS),
        ((Some(Health::Healthy), Some(true), None), words::HEALTHY),
        ((Some(Health::Failing), Some(true), None), words::FAILING),
        ((Some(Health::Unknown), Some(true), None), words::UNKNOWN),
        ((None, Some(false), None), common::OFF),
    ];
    let changed = ((None, None, Some(true)), words::TOOLS_CHANGED);
    let options =
        options.into_iter().chain(backend::offers(Feature::ToolChanges).then_some(changed));
    let current = move || (query.get().health, query.get().enabled, query.get().tools_changed);
    let pick = move |picked| {
        query.change(|query| (query.health, query.enabled, query.tools_changed) = picked)
    };
    view! { <Select label=common::STATUS choice=Choice::new(options, current, pick) /> }
}

fn transport(query: ListQuery) -> impl IntoView {
    let kinds = labels::offered_transports().map(|(kind, name)| (Some(kind), name));
    let options = [(None, t::ANY_TRANSPORT)].into_iter().chain(kinds);
    let pick = move |kind| query.change(|query| query.transport = kind);
    view! { <Select label=common::TRANSPORT choice=Choice::new(options, move || query.get().transport, pick) /> }
}

fn tag(query: ListQuery) -> impl IntoView {
    // The tags are fetched as someone comes near the filter, which keeps them out of the first load.
    let approached = Trigger::new();
    let is_wanted = StoredValue::new(false);
    let approach = move || {
        is_wanted.set_value(true);
        approached.notify();
    };
    let tags = Load::new(move || {
        approached.track();
        let is_wanted = is_wanted.get_value();
        async move {
            Ok(if is_wanted { client::send::<ListTags>(&(), &()).await?.tags } else { Vec::new() })
        }
    });
    let options = Memo::new(move |_| {
        let mut tags = tags.value.get().unwrap_or_default();
        tags.extend(query.get().tag.filter(|tag| !tags.contains(tag)));
        tags
    });
    let picked = move || query.get().tag.unwrap_or_default();
    let option = move |tag: String| {
        let own = tag.clone();
        view! { <option value=tag.clone() prop:selected=move || picked() == own>{tag.clone()}</option> }
    };
    view! {
        <select
            class="input"
            aria-label=common::TAGS
            on:focus=move |_| approach()
            on:pointerenter=move |_| approach()
            on:change=move |event| query.change(|query| query.tag = Some(event_target_value(&event)).filter(|tag| !tag.is_empty()))
        >
            <option value="" prop:selected=move || picked().is_empty()>{t::ANY_TAG}</option>
            {move || options.get().into_iter().map(option).collect_view()}
        </select>
    }
}
