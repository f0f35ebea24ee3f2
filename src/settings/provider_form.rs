//! The dialog that adds or edits an identity provider.

use leptos::prelude::*;
use toolyard_api::endpoint::{CheckIssuer, CreateProvider, UpdateProvider};
use toolyard_api::{
    IssuerCheck, IssuerReport, Provider, ProviderInput, ProviderSignIn, Role, RoleRule,
};

use super::providers::t as list;
use super::role_name;
use crate::client;
use crate::i18n::{common, yes_or_no};
use crate::ui::{
    self, Button, Checkbox, Code, Dialog, DialogActions, Form, FormState, Handler, Input, Notice,
    TextField, Tone,
};

texts! {
    ISSUER_HINT = "Such as https://example.eu.auth0.com/. It cannot be changed later, since people are known by it.", "例: https://example.eu.auth0.com/ 。ユーザーの識別に使われるため、後から変更できません。";
    CHECK = "Check", "確認";
    WORKS = "This provider can be used.", "このプロバイダーは使用できます。";
    KEYS = "Signing keys", "署名鍵";
    NEW_CLIENTS = "MCP clients can register", "MCP クライアントの登録";
    USE_BUILTIN = "MCP clients cannot sign in with it by themselves. Use it for console sign-in, and give endpoints Toolyard's own tokens.", "MCP クライアントはこのプロバイダーに直接サインインできません。コンソールへのサインインに使い、エンドポイントでは Toolyard 自身のトークンを使用してください。";
    SIGN_IN = "Use it for console sign-in", "コンソールへのサインインに使う";
    REDIRECT = "Callback address", "コールバックアドレス";
    REDIRECT_HINT = "Register a web application at the provider with this callback address.", "プロバイダーに、このコールバックアドレスで Web アプリケーションを登録してください。";
    CLAIM = "Role claim", "ロールのクレーム";
    CLAIM_HINT = "Such as groups. Below, list the values that give each role, one a line. Anyone else has no access until an admin grants it.", "例: groups。各ロールを与える値を、下の欄に 1 行に 1 つ入力します。該当しない人は、管理者が付与するまでアクセスできません。";
}

/// `on_saved` gets what to tell the admin.
pub fn provider_form(
    saved: Option<Provider>,
    redirect_uri: Signal<String>,
    on_saved: Callback<String>,
    on_close: Handler,
) -> AnyView {
    let form = FormState::new();
    let title =
        saved.as_ref().map_or(list::NEW.into(), |saved| common::EDIT_NAMED.with(&saved.name));
    let (id, name, issuer, sign_in) = saved
        .map(|saved| (Some(saved.id), saved.name, saved.issuer, saved.sign_in))
        .unwrap_or_default();
    let (name, issuer, is_new) = (RwSignal::new(name), RwSignal::new(issuer), id.is_none());
    let signs_in = RwSignal::new(sign_in.is_some());
    let sign_in = SignInDraft::new(sign_in.unwrap_or_default());
    let submit = move || {
        let sign_in = signs_in.get().then(|| sign_in.value());
        let (id, input) =
            (id.clone(), ProviderInput { name: name.get(), issuer: issuer.get(), sign_in });
        form.submit(async move {
            let saved = match id {
                Some(id) => client::submit::<UpdateProvider>(&id, input).await?,
                None => client::submit::<CreateProvider>(&(), input).await?,
            };
            on_saved.run(common::SAVED_NAMED.with(saved.name));
            Ok(())
        });
    };
    // With what was checked, so that it is not shown beside another issuer.
    let report = RwSignal::new(None::<IssuerReport>);
    let check = move || {
        let typed = IssuerCheck { issuer: issuer.get() };
        report.set(None);
        form.submit(async move {
            let found = client::submit::<CheckIssuer>(&(), typed).await?;
            issuer.set(found.issuer.clone());
            report.set(Some(found));
            Ok(())
        });
    };
    let issuer_field = match is_new {
        true => view! { <TextField label=list::ISSUER form field="issuer" value=issuer input=Input::Code hint=t::ISSUER_HINT.get().to_owned() /> }.into_any(),
        false => view! { <Code label=list::ISSUER text=issuer.get_untracked() /> }.into_any(),
    };
    let on_cancel = on_close.clone();
    view! {
        <Dialog title class="wide" on_close>
            <Form form on_submit=submit>
                <TextField label=common::NAME form field="name" value=name />
                {issuer_field}
                <div class="line"><Button label=t::CHECK busy=form.busy() on_press=check /></div>
                {move || report.get().filter(|report| report.issuer == *issuer.read()).map(show)}
                <Checkbox label=t::SIGN_IN checked=signs_in on_change=move |is_on| signs_in.set(is_on) />
                {move || signs_in.get().then(|| sign_in.view(form, redirect_uri.get()))}
                <DialogActions form submit=common::SAVE on_cancel />
            </Form>
        </Dialog>
    }
    .into_any()
}

fn show(report: IssuerReport) -> AnyView {
    let facts = vec![
        (t::KEYS.get(), report.signing_keys.to_string().into_any()),
        ("PKCE", yes_or_no(report.supports_pkce).into_any()),
        (t::NEW_CLIENTS.get(), yes_or_no(report.takes_new_clients).into_any()),
    ];
    let advice = (!report.takes_new_clients || !report.supports_pkce)
        .then(|| view! { <p>{t::USE_BUILTIN}</p> });
    view! { <Notice tone=Tone::Healthy><p>{t::WORKS}</p>{ui::facts(facts)}{advice}</Notice> }
        .into_any()
}

#[derive(Clone, Copy)]
struct SignInDraft {
    client_id: RwSignal<String>,
    client_secret: RwSignal<String>,
    scopes: RwSignal<String>,
    role_claim: RwSignal<String>,
    /// Each role's values, one a line.
    rules: [(Role, RwSignal<String>); 3],
}

impl SignInDraft {
    fn new(saved: ProviderSignIn) -> Self {
        let values = |role| {
            let own = saved.role_rules.iter().filter(|rule| rule.role == role);
            (
                role,
                RwSignal::new(own.map(|rule| rule.value.as_str()).collect::<Vec<_>>().join("\n")),
            )
        };
        Self {
            rules: [Role::Viewer, Role::Developer, Role::Admin].map(values),
            client_id: RwSignal::new(saved.client_id),
            client_secret: RwSignal::new(saved.client_secret),
            scopes: RwSignal::new(saved.scopes.join(" ")),
            role_claim: RwSignal::new(saved.role_claim),
        }
    }

    fn value(self) -> ProviderSignIn {
        let mut role_rules = Vec::new();
        for (role, values) in self.rules {
            let values = values.read();
            let values = values.lines().filter(|line| !line.trim().is_empty());
            role_rules.extend(values.map(|value| RoleRule { value: value.to_owned(), role }));
        }
        ProviderSignIn {
            client_id: self.client_id.get(),
            client_secret: self.client_secret.get(),
            scopes: vec![self.scopes.get()],
            role_claim: self.role_claim.get(),
            role_rules,
        }
    }

    fn view(self, form: FormState, redirect_uri: String) -> AnyView {
        let rules = self.rules.map(|(role, value)| view! { <TextField label=role_name(role) form field="signIn.roleRules" value input=Input::Lines /> });
        view! {
            <div class="field"><p class="hint">{t::REDIRECT_HINT}</p><Code label=t::REDIRECT text=redirect_uri /></div>
            <div class="field-row">
                <TextField label=common::CLIENT_ID form field="signIn.clientId" value=self.client_id input=Input::Code />
                <TextField label=common::CLIENT_SECRET form field="signIn.clientSecret" value=self.client_secret input=Input::NewPassword optional=true />
            </div>
            <TextField label=common::SCOPES form field="signIn.scopes" value=self.scopes input=Input::Code />
            <TextField label=t::CLAIM form field="signIn.roleClaim" value=self.role_claim input=Input::Code optional=true hint=t::CLAIM_HINT.get().to_owned() />
            <div class="field-row">{rules}</div>
        }
        .into_any()
    }
}
