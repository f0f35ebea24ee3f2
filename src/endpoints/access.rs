//! An endpoint's Access tab: who gets in, and whether arguments and results are kept.

use leptos::prelude::*;
use toolyard_api::endpoint::{GetEndpoint, SetAccess, SetRecording};
use toolyard_api::{Access, Feature, McpEndpoint, Problem, Recording, Role, Validate};

use super::authorizer::AuthorizerDraft;
use super::oauth::OauthDraft;
use super::token_check::token_check;
use crate::i18n::{Text, common};
use crate::keys::KeyList;
use crate::load::Load;
use crate::oauth::Grants;
use crate::ui::{self, Button, Checkbox, Code, Form, FormState, Look, Notice, Tone, toast};
use crate::{backend, client, navigation};

texts! {
    ADDRESS = "Address for clients", "クライアント用のアドレス";
    WAYS_IN = "Ways in", "アクセス方法";
    API_KEYS_HINT = "A key that is scoped to this endpoint, sent as a Bearer token or as X-API-Key.", "このエンドポイント用のキーを、Bearer トークンまたは X-API-Key として送信します。";
    OAUTH = "OAuth", "OAuth";
    OAUTH_HINT = "People add this address to their client, and sign in as themselves in the browser.", "このアドレスをクライアントに追加し、ブラウザーで本人としてサインインします。";
    PUBLIC_HINT = "No credential is needed.", "認証情報は不要です。";
    PUBLIC_WARNING = "Anyone who can reach this address can call these tools, with the credentials that their servers hold.", "このアドレスに到達できれば誰でも、サーバーが持つ認証情報を使ってツールを呼び出せます。";
    CLOSED = "With every way in off, every request is refused.", "すべてのアクセス方法がオフの間、リクエストはすべて拒否されます。";
    KEEP = "Keep arguments and results", "引数と結果を保存する";
    KEEP_HINT = "Activity then holds them, encrypted, for developers and admins to read. Only an admin can change this.", "アクティビティに暗号化して保存され、開発者と管理者が閲覧できます。変更できるのは管理者のみです。";
    SAVE = "Save access", "アクセス設定を保存";
    SAVED = "Access saved.", "アクセス設定を保存しました。";
}

#[component]
pub fn AccessTab(
    /// The id of a server or toolset.
    id: String,
    /// Kept in step with what is saved.
    is_public: RwSignal<bool>,
) -> impl IntoView {
    let id = StoredValue::new(id);
    let endpoint =
        Load::new(move || async move { client::send::<GetEndpoint>(&id.get_value(), &()).await });
    ui::loaded(endpoint, move |endpoint| {
        let keys = backend::can_write().then(|| view! { <KeyList only=endpoint.slug.clone() /> });
        (settings(endpoint, is_public), keys).into_any()
    })
}

/// A checkbox with a line on what it means.
fn switch(
    label: Text,
    hint: Text,
    checked: Signal<bool>,
    set: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    view! { <div class="switch"><Checkbox label checked on_change=set /><p class="hint">{hint}</p></div> }.into_any()
}

fn settings(endpoint: McpEndpoint, is_public: RwSignal<bool>) -> AnyView {
    let form = FormState::new();
    let (id, kind) = (StoredValue::new(endpoint.id.clone()), endpoint.kind);
    let switches = RwSignal::new(endpoint.access.clone());
    let oauth = OauthDraft::new(endpoint.access.oauth.clone());
    let authorizer = AuthorizerDraft::new(endpoint.access.authorizer.clone());
    let access = Memo::new(move |_| {
        let mut access =
            Access { oauth: oauth.value(), authorizer: authorizer.value(), ..switches.get() };
        // Checking also tidies it, so that it equals what is saved of it.
        _ = access.validate();
        access
    });
    let keeps = RwSignal::new(endpoint.keeps_payloads);
    let url = endpoint.url.clone();
    let saved = RwSignal::new(endpoint);
    navigation::guard(Signal::derive(move || {
        access.get() != saved.read().access || keeps.get() != saved.read().keeps_payloads
    }));
    let submit = move || {
        let (id, access, keeps_payloads) = (id.get_value(), access.get(), keeps.get());
        let chosen = oauth.check();
        form.submit(async move {
            chosen.map_err(Problem::from)?;
            if access != saved.read_untracked().access {
                saved.set(client::submit::<SetAccess>(&id, access).await?);
                is_public.set(saved.read_untracked().access.public);
            }
            if keeps_payloads != saved.read_untracked().keeps_payloads {
                saved.set(client::send::<SetRecording>(&id, &Recording { keeps_payloads }).await?);
            }
            toast(t::SAVED);
            Ok(())
        });
    };
    let way = |label, hint, field: fn(&mut Access) -> &mut bool| {
        switch(label, hint, Signal::derive(move || *field(&mut switches.get())), move |is_on| {
            *field(&mut switches.write()) = is_on
        })
    };
    let warning = Memo::new(move |_| match access.get() {
        access if access.public && access.authorizer.is_none() => Some(t::PUBLIC_WARNING),
        access => super::is_closed(&access).then_some(t::CLOSED),
    });
    let has_oauth = backend::offers(Feature::Oauth);
    let oauth_way = has_oauth.then(|| {
        let switch = switch(t::OAUTH, t::OAUTH_HINT, oauth.is_on.into(), move |is_on| {
            oauth.is_on.set(is_on)
        });
        (switch, move || oauth.is_on.get().then(|| oauth.view(form)))
    });
    let rule = has_oauth.then(|| view! { <fieldset class="form" disabled=!backend::can_write()>{authorizer.view(form, kind)}</fieldset> });
    // Whether the saved endpoint takes tokens, and if so whether they are Toolyard's own.
    let is_builtin =
        Memo::new(move |_| saved.read().access.oauth.as_ref().map(|oauth| oauth.is_builtin()));
    let is_shown = has_oauth && backend::can_write();
    let checks = is_shown
        .then(|| (authorizer.tester(id), move || is_builtin.get().map(|_| token_check(id))));
    let grants = move || {
        (is_shown && is_builtin.get() == Some(true))
            .then(|| view! { <Grants endpoint=Some(id.get_value()) /> })
    };
    let ways = (
        way(common::API_KEYS, t::API_KEYS_HINT, |access| &mut access.api_key),
        oauth_way,
        way(super::t::PUBLIC, t::PUBLIC_HINT, |access| &mut access.public),
    );
    let recording = backend::offers(Feature::Activity).then(|| {
        view! {
            <fieldset class="field" disabled=!backend::has_role(Role::Admin)>
                <legend>{common::ACTIVITY}</legend>
                {switch(t::KEEP, t::KEEP_HINT, keeps.into(), move |is_on| keeps.set(is_on))}
            </fieldset>
        }
    });
    view! {
        <section class="section readable">
            <Form form on_submit=submit>
                <fieldset class="field"><legend>{t::ADDRESS}</legend><Code label=common::ENDPOINT text=url /></fieldset>
                <fieldset class="field" disabled=!backend::can_write()><legend>{t::WAYS_IN}</legend>{ways}</fieldset>
                {move || warning.get().map(|text| view! { <Notice tone=Tone::Warning><p>{text}</p></Notice> })}
                {rule}
                {recording}
                {backend::can_write().then(|| view! { <div class="line"><Button label=t::SAVE look=Look::Primary busy=form.busy() /></div> })}
            </Form>
            {checks}
        </section>
        {grants}
    }
    .into_any()
}
