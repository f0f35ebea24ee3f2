//! Which page an address shows.

use leptos::prelude::*;

use crate::activity::ActivityPage;
use crate::agents::{AgentFormPage, AgentListPage, AgentPage};
use crate::i18n::common;
use crate::keys::AccessPage;
use crate::oauth::{ConsentPage, GuestPage};
use crate::routes::Route;
use crate::secrets::SecretsPage;
use crate::servers::{Origin, ServerFormPage, ServerPage};
use crate::settings::SettingsPage;
use crate::toolsets::{ToolsetFormPage, ToolsetListPage, ToolsetPage};
use crate::ui::{Empty, LinkButton, PageHeader};
use crate::upstream_account::{self, AccountPage, CallbackPage};

texts! {
    NOT_FOUND = "Page not found", "ページが見つかりません";
    NOT_FOUND_BODY = "There is nothing at this address, or your role cannot open it.", "このアドレスにはページがないか、開く権限がありません。";
}

pub fn in_frame(route: Route) -> AnyView {
    let form = |origin| view! { <ServerFormPage origin /> }.into_any();
    match Some(route).filter(Route::is_open).unwrap_or(Route::NotFound) {
        Route::Server(id) => view! { <ServerPage id /> }.into_any(),
        Route::NewServer => form(Origin::Blank),
        Route::ExampleServer => form(Origin::Example),
        Route::EditServer(id) => form(Origin::Saved(id)),
        Route::DuplicateServer(id) => form(Origin::CopyOf(id)),
        Route::ServerAccount(id) => view! { <AccountPage id /> }.into_any(),
        Route::UpstreamCallback => view! { <CallbackPage /> }.into_any(),
        Route::Toolsets => view! { <ToolsetListPage /> }.into_any(),
        Route::Toolset(id) => view! { <ToolsetPage id /> }.into_any(),
        Route::NewToolset => view! { <ToolsetFormPage id=None /> }.into_any(),
        Route::EditToolset(id) => view! { <ToolsetFormPage id=Some(id) /> }.into_any(),
        Route::Agents => view! { <AgentListPage /> }.into_any(),
        Route::Agent(id) => view! { <AgentPage id /> }.into_any(),
        Route::NewAgent => view! { <AgentFormPage id=None /> }.into_any(),
        Route::EditAgent(id) => view! { <AgentFormPage id=Some(id) /> }.into_any(),
        Route::Secrets => view! { <SecretsPage /> }.into_any(),
        Route::Access => view! { <AccessPage /> }.into_any(),
        Route::Activity => view! { <ActivityPage /> }.into_any(),
        Route::Settings => view! { <SettingsPage /> }.into_any(),
        // `app` shows the last three itself, wherever they are open.
        Route::NotFound | Route::Servers | Route::Setup | Route::Authorize => view! {
            <PageHeader title=t::NOT_FOUND />
            <Empty message=t::NOT_FOUND_BODY>
                <LinkButton label=common::SERVERS href=Route::Servers.href() />
            </Empty>
        }
        .into_any(),
    }
}

/// For someone whose role does not open the console.
pub fn for_guest(route: Route) -> AnyView {
    match route {
        Route::ServerAccount(id) => upstream_account::guest_page(id),
        Route::UpstreamCallback => upstream_account::guest_callback_page(),
        _ => view! { <GuestPage /> }.into_any(),
    }
}

pub fn consent() -> AnyView {
    view! { <ConsentPage /> }.into_any()
}
