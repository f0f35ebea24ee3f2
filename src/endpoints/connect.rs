//! The Connect dialog: a key, a snippet for the client, and word of the first call.

use std::time::Duration;

use leptos::prelude::*;
use toolyard_api::endpoint::{CreateApiKey, GetApiKey, GetEndpoint};
use toolyard_api::{ApiKey, McpEndpoint, NewApiKey, limits};

use super::snippets::Client;
use crate::i18n::common;
use crate::keys::OwnerField;
use crate::load::{self, Load};
use crate::ui::credential::{ExpiryField, ShownOnce};
use crate::ui::{
    self, Button, Choice, Code, Dialog, Form, FormState, Icon, Look, Notice, Segmented, Spinner,
    Tabs, TextField, Tone,
};
use crate::{backend, client};

const POLL: Duration = Duration::from_secs(1);
const KEY_STAND_IN: &str = "YOUR_API_KEY";

texts! {
    CONNECT = "Connect", "接続";
    TITLE = "Connect a client", "クライアントを接続";
    SNIPPET = "Snippet", "スニペット";
    KEY_NAME = "Key name", "キーの名前";
    ASK_FOR_KEY = "Ask a developer for a key to this endpoint.", "このエンドポイントのキーは開発者に依頼してください。";
    OFF = "This is switched off, so clients are refused until it is switched on.", "オフになっているため、オンにするまでクライアントは接続できません。";
    CLOSED = "Every way in is off, so every request is refused. Turn one on under Access.", "すべてのアクセス方法がオフのため、リクエストはすべて拒否されます。「アクセス」でオンにしてください。";
    PUBLIC = "This endpoint is public: anyone who can reach this address can call it, with no key.", "このエンドポイントは公開されています。このアドレスに到達できれば誰でもキーなしで呼び出せます。";
    SHARED = "Callers share one connection to each server, and so any state that it keeps. A server that keeps state can be set to one upstream per caller.", "呼び出し元はサーバーへの接続を共有するため、サーバーが保持する状態も共有されます。状態を持つサーバーは、呼び出し元ごとに接続を分けられます。";
    METHOD = "Connect with", "接続方法";
    OAUTH = "OAuth", "OAuth";
    KEY = "API key", "API キー";
    OAUTH_HINT = "No key is needed. On first use, the client opens a browser to sign in.", "キーは不要です。初回の利用時に、クライアントがサインイン用のブラウザーを開きます。";
    WAITING = "Waiting for the first call with this key…", "このキーでの最初の呼び出しを待っています…";
    ARRIVED = "The first call has arrived. The client is connected.", "最初の呼び出しが届きました。クライアントは接続されています。";
}

/// `id` is that of a server or toolset.
#[component]
pub fn ConnectButton(id: String) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let close = move || is_open.set(false);
    let id = StoredValue::new(id);
    let dialog = move || {
        let endpoint =
            Load::new(
                move || async move { client::send::<GetEndpoint>(&id.get_value(), &()).await },
            );
        view! {
            <Dialog title=t::TITLE class="wide" on_close=close>
                {ui::loaded(endpoint, steps)}
                <div class="dialog-actions"><Button label=common::CLOSE on_press=close /></div>
            </Dialog>
        }
    };
    view! {
        <Button label=t::CONNECT look=Look::Primary icon=Icon::PLUG on_press=move || is_open.set(true) />
        {move || is_open.get().then(dialog)}
    }
}

fn steps(endpoint: McpEndpoint) -> AnyView {
    let McpEndpoint { slug, url, access, .. } = endpoint;
    let takes_keys = access.api_key && !access.public;
    let takes_tokens = access.oauth.is_some() && !access.public;
    let needs_key = RwSignal::new(takes_keys && !takes_tokens);
    let method = (takes_keys && takes_tokens).then(|| view! { <Segmented label=t::METHOD choice=Choice::of([(false, t::OAUTH), (true, t::KEY)], needs_key) /> });
    let warnings = [
        (!endpoint.enabled, t::OFF),
        (super::is_closed(&access), t::CLOSED),
        (access.public, t::PUBLIC),
    ];
    let warnings = warnings.map(|(holds, text)| {
        holds.then(|| view! { <Notice tone=Tone::Warning><p>{text}</p></Notice> })
    });

    let key = RwSignal::new(None::<ApiKey>);
    let secret = Memo::new(move |_| key.get().and_then(|key| key.key));
    let (own_slug, key_name) = (slug.clone(), endpoint.name);
    let key_step = move || match secret.get() {
        _ if !needs_key.get() => {
            takes_tokens.then(|| view! { <p class="hint">{t::OAUTH_HINT}</p> }).into_any()
        }
        Some(secret) => view! { <ShownOnce secret /> }.into_any(),
        None if backend::can_write() => key_form(own_slug.clone(), &key_name, key),
        None => view! { <p class="hint">{t::ASK_FOR_KEY}</p> }.into_any(),
    };
    let picked = RwSignal::new(Client::ClaudeCode);
    let address = url.clone();
    let snippet = move || {
        let key = needs_key.get().then(|| secret.get().unwrap_or_else(|| KEY_STAND_IN.to_owned()));
        let text = picked.get().snippet(&slug, &url, key.as_deref());
        view! { <p class="hint">{picked.get().place()}</p> <Code label=t::SNIPPET text /> }
    };
    view! {
        {warnings}
        <Code label=common::ENDPOINT text=address />
        {method}
        {key_step}
        <Tabs label=common::CLIENT choice=Choice::of(Client::ALL, picked)>{snippet}</Tabs>
        {move || key.get().filter(|_| needs_key.get()).map(|key| first_call(key.id))}
        {endpoint.shares_state.then(|| view! { <p class="hint">{t::SHARED}</p> })}
    }
    .into_any()
}

fn key_form(slug: String, name: &str, key: RwSignal<Option<ApiKey>>) -> AnyView {
    let form = FormState::new();
    let name = RwSignal::new(name.chars().take(limits::NAME).collect());
    let owner = RwSignal::new(backend::user().map(|user| user.id));
    let days = RwSignal::new(Some(90));
    let submit = move || {
        let new = NewApiKey {
            name: name.get(),
            endpoints: vec![slug.clone()],
            user_id: owner.get(),
            expires_in_days: days.get(),
            calls_per_minute: None,
        };
        form.submit(async move {
            key.set(Some(client::submit::<CreateApiKey>(&(), new).await?));
            Ok(())
        });
    };
    view! {
        <Form form on_submit=submit>
            <div class="field-row">
                <TextField label=t::KEY_NAME form field="name" value=name />
                <OwnerField owner />
                <ExpiryField days />
                <Button label=common::MAKE_KEY look=Look::Primary busy=form.busy() />
            </div>
        </Form>
    }
    .into_any()
}

fn first_call(key_id: String) -> AnyView {
    let has_arrived = RwSignal::new(false);
    load::poll(POLL, move || {
        let id = key_id.clone();
        (!has_arrived.get_untracked()).then_some(async move {
            if client::send::<GetApiKey>(&id, &()).await.is_ok_and(|key| key.last_used_at.is_some())
            {
                has_arrived.set(true);
            }
        })
    });
    let state = move || match has_arrived.get() {
        true => view! { <Notice tone=Tone::Healthy><p>{t::ARRIVED}</p></Notice> }.into_any(),
        false => view! { <Spinner label=t::WAITING /> }.into_any(),
    };
    state.into_any()
}
