//! The Settings page: this browser's preferences, one's own account, users, and the backend.

mod account;
mod preferences;
pub mod provider_form;
pub mod providers;
mod system;
mod tokens;
pub mod users;

use leptos::prelude::*;
use toolyard_api::{Feature, Role};

use crate::i18n::common;
use crate::oauth::Grants;
use crate::routes::Route;
use crate::ui::{PageHeader, Tabs};
use crate::{backend, navigation};
pub use preferences::LanguagePicker;
pub use system::isolation_summary;
pub use users::{ROLES, role_name};

texts! {
    PREFERENCES = "Preferences", "表示設定";
    ACCOUNT = "Account", "アカウント";
    USERS = "Users", "ユーザー";
    PROVIDERS = "Identity providers", "ID プロバイダー";
    SYSTEM = "System", "システム";
}

#[component]
pub fn SettingsPage() -> impl IntoView {
    let has_oauth = backend::offers(Feature::Oauth);
    let has_password = backend::user().is_some_and(|user| user.issuer.is_none());
    let all = [
        (true, "", t::PREFERENCES),
        (backend::user().is_some(), "account", t::ACCOUNT),
        (backend::has_role(Role::Admin), "users", t::USERS),
        (has_oauth && backend::has_role(Role::Admin), "providers", t::PROVIDERS),
        (true, "system", t::SYSTEM),
    ];
    let tabs =
        all.into_iter().filter(|(is_shown, ..)| *is_shown).map(|(_, key, label)| (key, label));
    let (tab, choice) = navigation::tabs(Route::Settings, tabs.collect());
    let panel = move || match tab.get() {
        "account" => view! {
            {has_password.then(|| view! { <account::Password /> })}
            <tokens::Tokens />
            {has_oauth.then(|| view! { <Grants endpoint=None /> })}
        }
        .into_any(),
        "providers" => view! { <providers::Providers /> }.into_any(),
        "users" => view! { <users::Users /> }.into_any(),
        "system" => view! { <system::System /> }.into_any(),
        _ => view! { <preferences::Preferences /> }.into_any(),
    };
    view! {
        <PageHeader title=common::SETTINGS />
        <Tabs label=common::SETTINGS choice>{panel}</Tabs>
    }
}
