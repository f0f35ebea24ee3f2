//! The fields that every server has, and the choice of transport.

use leptos::prelude::*;
use toolyard_api::Feature;

use super::editing::Editing;
use super::transport_draft::{Remote, TransportDraft};
use super::{pairs, script, stdio};
use crate::backend;
use crate::i18n::common;
use crate::servers::labels::{offered_transports, t as words, transport_name};
use crate::ui::{Button, Checkbox, Choice, Input, Look, Notice, Segmented, TagInput, TextField};

texts! {
    SLUG_HINT = "A short name for addresses.", "アドレスに使われる短い名前です。";
    CLEARED = "The {} fields were cleared.", "{} の入力内容を消去しました。";
    PER_CALLER_HINT = "For one that keeps state, like a browser.", "ブラウザーなど、状態を持つサーバー向け。";
    HEALTH_CHECK_HINT = "How often to list its tools. May start it.", "必要なら起動して、ツール一覧を取得します。";
}

pub fn view(editing: Editing) -> AnyView {
    let Editing { draft, form, derived_slug, .. } = editing;
    let switch = move |kind| {
        form.clear("transport");
        draft.switch(kind);
    };
    let transports =
        Choice::new(offered_transports(), move || draft.transport.get().kind(), switch);
    let undo = move || {
        let message = t::CLEARED.with(transport_name(draft.cleared.get()?.kind()).get());
        Some(view! {
            <Notice><p class="line">{message} <Button label=common::UNDO look=Look::Quiet on_press=move || draft.undo() /></p></Notice>
        })
    };
    let transport = move || {
        let transport = draft.transport.get();
        untrack(|| match transport {
            TransportDraft::Remote(fields) => remote(editing, fields),
            TransportDraft::Stdio(fields) => stdio::view(editing, fields),
            TransportDraft::Script(fields) => script::view(editing, fields),
        })
    };
    let typed = move || view! { <Segmented label=common::TRANSPORT choice=transports.clone() /> {undo} {transport} };
    let connection = move || {
        let guide = editing.asking();
        untrack(|| guide.map_or_else(|| typed().into_any(), |guide| guide.view(editing)))
    };
    let slug = Signal::derive(move || {
        if editing.is_new() && !draft.name.read().is_empty() {
            derived_slug.get()
        } else {
            String::new()
        }
    });
    let per_caller = backend::offers(Feature::Endpoints).then(|| {
        view! {
            <div class="switch">
                <Checkbox label=words::PER_CALLER checked=draft.per_caller on_change=move |now| draft.per_caller.set(now) />
                <p class="hint">{t::PER_CALLER_HINT}</p>
            </div>
        }
    });
    let health_check = backend::offers(Feature::HealthChecks).then(|| {
        view! { <TextField label=words::HEALTH_CHECK form field="healthCheckSeconds" value=draft.health_check input=Input::Number placeholder=common::OFF.get() hint=t::HEALTH_CHECK_HINT.get() optional=true /> }
    });
    view! {
        <div class="field-grid">
            <TextField label=common::NAME form field="name" value=draft.name autofocus=editing.is_new() />
            <TextField label=common::SLUG form field="slug" value=draft.slug input=Input::Code placeholder=slug hint=t::SLUG_HINT.get() optional=true />
            <TextField label=common::DESCRIPTION form field="description" value=draft.description input=Input::Lines optional=true />
            <TagInput form tags=draft.tags optional=true />
            <TextField label=words::TIMEOUT form field="timeoutSeconds" value=draft.timeout input=Input::Number />
            {health_check}
            <div class="field-pair">
                <TextField label=common::VERSION form field="version" value=draft.version />
                <Checkbox label=common::ENABLED checked=draft.enabled on_change=move |now| draft.enabled.set(now) />
            </div>
            {per_caller}
        </div>
        <hr />
        {connection}
    }
    .into_any()
}

fn remote(editing: Editing, Remote { url, headers, oauth }: Remote) -> AnyView {
    view! {
        <TextField label=words::URL form=editing.form field="transport.url" value=url input=Input::Code placeholder="https://example.com/mcp" />
        {pairs::headers(editing, headers)}
        {oauth.view(editing.form)}
    }
    .into_any()
}
