//! A remote server's optional OAuth settings, on its form and as text.

use leptos::prelude::*;
use toolyard_api::{AccountMode, Feature, OAuthSettings, UPSTREAM_CALLBACK};

use crate::i18n::{Text, common};
use crate::ui::{Choice, Disclosure, FormState, Input, Segmented, TextField};
use crate::{backend, page};

texts! {
    TITLE = "OAuth", "OAuth";
    INTRO = "For a server that asks you to sign in. Most need nothing here: load the tools, then connect an account.", "サインインを求めるサーバー向けの設定です。通常は設定不要で、ツールを読み込んでからアカウントを接続します。";
    ACCOUNT = "Account", "アカウント";
    SHARED = "One shared account", "共有アカウント";
    PERSONAL = "Each person's own", "各自のアカウント";
    PERSONAL_HINT = "A call uses the account of the person who makes it. Service keys and anonymous callers are refused.", "呼び出した本人のアカウントが使われます。サービス用のキーと匿名の呼び出しは拒否されます。";
    CLIENT_HINT = "Only for a client that you register at the provider, with the redirect URI {}", "プロバイダーにクライアントを登録する場合のみ入力します。リダイレクト URI: {}";
    SECRET_HINT = "The secret itself, or a placeholder such as ${secret:name/key}.", "シークレットの値、または ${secret:name/key} などのプレースホルダーを入力します。";
    SCOPES_HINT = "Separated by spaces. They replace those that the server asks for.", "スペース区切りで指定します。サーバーが要求するスコープの代わりに使われます。";
}

#[derive(Clone, Copy, PartialEq)]
pub struct OAuthDraft {
    account: RwSignal<AccountMode>,
    client_id: RwSignal<String>,
    pub client_secret: RwSignal<String>,
    scopes: RwSignal<String>,
}

impl OAuthDraft {
    pub fn new(settings: OAuthSettings) -> Self {
        Self {
            account: RwSignal::new(settings.account),
            client_id: RwSignal::new(settings.client_id),
            client_secret: RwSignal::new(settings.client_secret),
            scopes: RwSignal::new(settings.scopes),
        }
    }

    /// Tracked.
    pub fn to_settings(self) -> OAuthSettings {
        OAuthSettings {
            account: self.account.get(),
            client_id: self.client_id.get(),
            client_secret: self.client_secret.get(),
            scopes: self.scopes.get(),
        }
    }

    pub fn view(self, form: FormState) -> AnyView {
        if !backend::offers(Feature::UpstreamAccounts) {
            return ().into_any();
        }
        let open = !untrack(|| self.to_settings()).is_unused();
        let fields = move || {
            let modes =
                [AccountMode::Shared, AccountMode::Personal].map(|mode| (mode, mode_name(mode)));
            let redirect =
                page::resolve(UPSTREAM_CALLBACK).map(|url| url.href()).unwrap_or_default();
            view! {
                <div class="form">
                    <p class="hint">{t::INTRO}</p>
                    <Segmented label=t::ACCOUNT choice=Choice::of(modes, self.account) />
                    {move || (self.account.get() == AccountMode::Personal).then(|| view! { <p class="hint">{t::PERSONAL_HINT}</p> })}
                    <TextField label=common::CLIENT_ID form field="transport.oauth.clientId" value=self.client_id input=Input::Code hint=t::CLIENT_HINT.with(redirect) optional=true />
                    <TextField label=common::CLIENT_SECRET form field="transport.oauth.clientSecret" value=self.client_secret input=Input::Code hint=t::SECRET_HINT.get() optional=true />
                    <TextField label=common::SCOPES form field="transport.oauth.scopes" value=self.scopes input=Input::Code hint=t::SCOPES_HINT.get() optional=true />
                </div>
            }
        };
        view! { <Disclosure label=t::TITLE open>{fields()}</Disclosure> }.into_any()
    }
}

pub fn mode_name(mode: AccountMode) -> Text {
    match mode {
        AccountMode::Shared => t::SHARED,
        AccountMode::Personal => t::PERSONAL,
    }
}

/// The settings as labelled text, which is empty when they are unused.
pub fn describe(settings: &OAuthSettings) -> [(Text, String); 4] {
    let mode = (!settings.is_unused()).then(|| mode_name(settings.account).into());
    [
        (t::ACCOUNT, mode.unwrap_or_default()),
        (common::CLIENT_ID, settings.client_id.clone()),
        (common::CLIENT_SECRET, settings.client_secret.clone()),
        (common::SCOPES, settings.scopes.clone()),
    ]
}
