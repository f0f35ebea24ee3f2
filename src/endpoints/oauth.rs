//! An endpoint's OAuth settings: whose tokens it takes, and who gets in with one.

use leptos::prelude::*;
use toolyard_api::endpoint::{ListPeople, ListProviders};
use toolyard_api::{BUILTIN, FieldCode, FieldError, OauthAccess, PersonLink, ProviderList, Role};

use crate::i18n::common;
use crate::load::Load;
use crate::settings::{ROLES, role_name};
use crate::ui::{
    self, Checkbox, Choice, Control, Field, FormState, Input, Notice, Select, TextField, Tone,
};
use crate::{backend, client};

texts! {
    PROVIDER = "Tokens from", "トークンの発行元";
    BUILTIN = "Toolyard (built in)", "Toolyard（組み込み）";
    BUILTIN_HINT = "People sign in as they do to this console, and allow each client once.", "このコンソールと同じ方法でサインインし、クライアントごとに一度許可します。";
    OUTSIDE_HINT = "Clients get their tokens from the provider, which must let them register.", "クライアントはプロバイダーからトークンを取得します。プロバイダーがクライアント登録を許可している必要があります。";
    ROLES = "Roles that may connect", "接続できるロール";
    GUESTS = "Anyone with no role", "ロールのない人";
    USERS = "People who may connect", "接続できるユーザー";
    WHO = "Who gets in", "許可する対象";
    PEOPLE = "Named people", "指定した人";
    AUTHORIZER = "Whoever the authorizer allows", "オーソライザーが許可した人";
    EVERYONE = "Everyone the provider knows", "プロバイダーの全員";
    EVERYONE_WARNING = "If the provider lets anyone sign up, anyone can call these tools.", "プロバイダーで誰でも登録できる場合、誰でもツールを呼び出せます。";
    SUBJECTS = "Subjects", "サブジェクト";
    SUBJECTS_HINT = "Each person's sub claim, one a line. An email address is never matched.", "各人の sub クレームを 1 行に 1 つ入力します。メールアドレスでは照合しません。";
    AUDIENCE = "Audience", "オーディエンス";
    AUDIENCE_HINT = "What a token's aud must hold, if not this endpoint's URL. With Auth0, your API's identifier.", "トークンの aud に必要な値（このエンドポイントの URL 以外の場合）。Auth0 では API の識別子です。";
    SCOPES_HINT = "What clients are told to ask for. A token must have each, apart from OpenID's own such as profile.", "クライアントに要求させるスコープです。profile など OpenID のスコープ以外は、すべてトークンに必要です。";
}

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Unchosen,
    People,
    Authorizer,
    Everyone,
}

/// The settings as the screen holds them.
#[derive(Clone, Copy)]
pub struct OauthDraft {
    pub is_on: RwSignal<bool>,
    provider: RwSignal<String>,
    scopes: RwSignal<String>,
    audience: RwSignal<String>,
    roles: RwSignal<Vec<Role>>,
    /// One a line.
    people: RwSignal<String>,
    who: RwSignal<Who>,
}

impl OauthDraft {
    pub fn new(saved: Option<OauthAccess>) -> Self {
        let is_on = RwSignal::new(saved.is_some());
        let oauth = saved.unwrap_or_else(|| OauthAccess::new(BUILTIN));
        let who = match (oauth.everyone, oauth.people.is_empty()) {
            (true, _) => Who::Everyone,
            (false, true) => Who::Authorizer,
            (false, false) => Who::People,
        };
        Self {
            is_on,
            provider: RwSignal::new(oauth.provider),
            scopes: RwSignal::new(oauth.scopes.join(" ")),
            audience: RwSignal::new(oauth.audience.unwrap_or_default()),
            roles: RwSignal::new(oauth.roles),
            people: RwSignal::new(oauth.people.join("\n")),
            who: RwSignal::new(who),
        }
    }

    fn is_builtin(self) -> bool {
        *self.provider.read() == BUILTIN
    }

    fn people(self) -> Vec<String> {
        let lines = self.people.read();
        lines.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
    }

    pub fn value(self) -> Option<OauthAccess> {
        let who = if self.is_builtin() { Who::People } else { self.who.get() };
        self.is_on.get().then(|| OauthAccess {
            provider: self.provider.get(),
            scopes: vec![self.scopes.get()],
            audience: (!self.is_builtin()).then(|| self.audience.get()),
            roles: self.roles.get(),
            people: if who == Who::People { self.people() } else { Vec::new() },
            everyone: who == Who::Everyone,
        })
    }

    /// An empty list of people would leave the choice to any authorizer, which was not what was picked.
    pub fn check(self) -> Result<(), Vec<FieldError>> {
        let is_open = match self.who.get() {
            Who::Unchosen => true,
            Who::People => self.people().is_empty(),
            Who::Authorizer | Who::Everyone => false,
        };
        if is_open && self.is_on.get() && !self.is_builtin() {
            return Err(vec![FieldError::new("oauth.people", FieldCode::NobodyChosen)]);
        }
        Ok(())
    }

    pub fn view(self, form: FormState) -> AnyView {
        let providers = Load::new(|| client::send::<ListProviders>(&(), &()));
        let people = Load::new(|| async {
            if !backend::can_write() {
                return Ok(Vec::new());
            }
            Ok(client::send::<ListPeople>(&(), &()).await?.items)
        });
        let people = Signal::derive(move || people.value.get().unwrap_or_default());
        ui::loaded(providers, move |list| self.fields(form, list, people))
    }

    fn fields(
        self,
        form: FormState,
        list: ProviderList,
        people: Signal<Vec<PersonLink>>,
    ) -> AnyView {
        let outside =
            list.items.iter().map(|provider| (provider.id.clone(), provider.name.clone()));
        let options = [(BUILTIN.to_owned(), String::from(t::BUILTIN))].into_iter().chain(outside);
        let choice = Choice::new(
            options,
            move || self.provider.get(),
            move |id| {
                // One provider's ids mean nothing at another.
                self.people.set(String::new());
                self.who.set(Who::Unchosen);
                self.provider.set(id);
            },
        );
        let control = Control::of(form, "oauth.provider");
        let hint = Signal::derive(move || {
            String::from(if self.is_builtin() { t::BUILTIN_HINT } else { t::OUTSIDE_HINT })
        });
        let rest =
            move || match list.items.iter().find(|provider| provider.id == *self.provider.read()) {
                Some(provider) => self.outside(form, provider.issuer.clone(), people),
                None => self.builtin(people),
            };
        view! {
            <div class="form nested">
                <Field label=t::PROVIDER control hint><Select choice control /></Field>
                {rest}
                <TextField label=common::SCOPES form field="oauth.scopes" value=self.scopes input=Input::Code hint=t::SCOPES_HINT.get().to_owned() />
            </div>
        }
        .into_any()
    }

    fn builtin(self, people: Signal<Vec<PersonLink>>) -> AnyView {
        let role = |role: Role| {
            let toggle = move |is_on: bool| {
                let mut roles = self.roles.write();
                roles.retain(|other| *other != role);
                roles.extend(is_on.then_some(role));
            };
            let label = if role == Role::Guest { t::GUESTS } else { role_name(role) };
            view! { <Checkbox label checked=Signal::derive(move || self.roles.read().contains(&role)) on_change=toggle /> }
        };
        let roles = ROLES.map(role);
        view! {
            <fieldset class="field"><legend>{t::ROLES}</legend><div class="line">{roles}</div></fieldset>
            {move || self.picker(people.get().into_iter().map(|user| (user.id, user.username)).collect())}
        }
        .into_any()
    }

    fn outside(self, form: FormState, issuer: String, people: Signal<Vec<PersonLink>>) -> AnyView {
        let options = [
            (Who::Unchosen, common::CHOOSE),
            (Who::People, t::PEOPLE),
            (Who::Authorizer, t::AUTHORIZER),
            (Who::Everyone, t::EVERYONE),
        ];
        let choice = Choice::new(
            options,
            move || self.who.get(),
            move |who| {
                self.who.set(who);
                form.clear("oauth.people");
            },
        );
        let control = Control::new(Signal::derive(move || {
            form.error("oauth.people").filter(|_| self.who.get() != Who::People)
        }));
        let detail = move || match self.who.get() {
            Who::People => {
                let known =
                    people.get().into_iter().filter(|user| user.issuer.as_ref() == Some(&issuer));
                let known = known.filter_map(|user| Some((user.subject?, user.username))).collect();
                view! {
                    {self.picker(known)}
                    <TextField label=t::SUBJECTS form field="oauth.people" value=self.people input=Input::Lines hint=t::SUBJECTS_HINT.get().to_owned() />
                }
                .into_any()
            }
            Who::Everyone => {
                view! { <Notice tone=Tone::Warning><p>{t::EVERYONE_WARNING}</p></Notice> }
                    .into_any()
            }
            Who::Unchosen | Who::Authorizer => ().into_any(),
        };
        view! {
            <Field label=t::WHO control><Select choice control /></Field>
            {detail}
            <TextField label=t::AUDIENCE form field="oauth.audience" value=self.audience input=Input::Code optional=true hint=t::AUDIENCE_HINT.get().to_owned() />
        }
        .into_any()
    }

    /// A checkbox for each id, labelled with its name.
    fn picker(self, known: Vec<(String, String)>) -> AnyView {
        let person = |(id, label): (String, String)| {
            let own = id.clone();
            let checked =
                Signal::derive(move || self.people.read().lines().any(|line| line.trim() == own));
            let toggle = move |is_on: bool| {
                let mut people = self.people();
                people.retain(|other| *other != id);
                people.extend(is_on.then(|| id.clone()));
                self.people.set(people.join("\n"));
            };
            view! { <div><Checkbox label checked on_change=toggle /></div> }
        };
        let boxes = (!known.is_empty()).then(|| known.into_iter().map(person).collect_view());
        boxes.map(|boxes| view! { <fieldset class="field"><legend>{t::USERS}</legend><div class="options">{boxes}</div></fieldset> }).into_any()
    }
}
