//! A server's own page: its workbench and its overview.

mod changes;
mod health;
mod overview;

pub use changes::TAB as CHANGES_TAB;
use leptos::prelude::*;
use toolyard_api::endpoint::{DeleteServer, GetServer};
use toolyard_api::{Feature, Health, Server, Status};

use super::labels::{list_crumb, status_badge, transport_name};
use crate::activity::ServerActivity;
use crate::endpoints::{AccessTab, ConnectButton, public_badge};
use crate::history::{self, HistoryTab};
use crate::i18n::common;
use crate::load::Task;
use crate::routes::Route;
use crate::test_run::{Kind, Via, Workbench};
use crate::ui::{self, LinkButton, Look, Notice, PageHeader, Tabs};
use crate::upstream_account::saved_panel;
use crate::{backend, client, navigation};

texts! {
    RESOURCES = "Resources", "リソース";
    PROMPTS = "Prompts", "プロンプト";
    DUPLICATE = "Duplicate", "複製";
    DELETE_BODY = "Secrets stay as they are.", "シークレットはそのまま残ります。";
    LAST_KNOWN = "These are the tools last seen. Running them takes the developer role.", "最後に確認されたツールの一覧です。実行するには開発者ロールが必要です。";
    OWN_TOOLS = "Its tools may differ from person to person, so none are kept. Your MCP client lists yours.", "ツールは人によって異なる場合があるため、保存されません。お使いの MCP クライアントで確認してください。";
    NEVER_SEEN = "No tools are known yet. They appear once a developer has reached this server.", "ツールはまだ確認されていません。開発者がこのサーバーに接続すると表示されます。";
}

#[component]
pub fn ServerPage(id: String) -> impl IntoView {
    ui::record_page::<GetServer>(common::SERVERS, id, page)
}

fn page(server: Server) -> AnyView {
    let can_run = backend::can_write() && backend::offers(Feature::Workbench);
    let all = [
        (true, "", common::TOOLS),
        (can_run, "resources", t::RESOURCES),
        (can_run, "prompts", t::PROMPTS),
        (backend::offers(Feature::ToolChanges), CHANGES_TAB, changes::t::TITLE),
        (backend::offers(Feature::Endpoints), "access", common::ACCESS),
        (backend::offers(Feature::Activity), "activity", common::ACTIVITY),
        (ui::has_history(), "history", history::t::HISTORY),
        (true, "overview", common::OVERVIEW),
    ];
    let tabs =
        all.into_iter().filter(|(is_shown, ..)| *is_shown).map(|(_, key, label)| (key, label));
    let (tab, choice) = navigation::tabs(Route::Server(server.id.clone()), tabs.collect());

    let status = RwSignal::new(server.status.clone());
    let enabled = RwSignal::new(server.enabled);
    health::follow(server.id.clone(), enabled, status);
    let last_check = health::last_check(&server, enabled, status);
    let is_changed = Memo::new(move |_| status.read().tools_changed);
    let on_accepted = Callback::new(move |()| status.write().tools_changed = false);
    let wants_review = Memo::new(move |_| is_changed.get() && tab.get() != CHANGES_TAB);
    let is_public = RwSignal::new(server.access.public);
    let badge = (
        move || status_badge(enabled.get(), &status.read()),
        move || public_badge(is_public.get()),
    )
        .into_any();
    let (title, description) = (server.name.clone(), server.description.clone());
    let summary = server.transport.clone().summary(toolyard_api::Role::Developer);
    let actions = actions(&server);
    let account_changed = Trigger::new();
    let account = saved_panel(&server, (move || account_changed.notify()).into());
    let server = StoredValue::new(server);
    let panel = move || {
        account_changed.track();
        let server = server.get_value();
        match tab.get() {
            "access" => view! { <AccessTab id=server.id is_public /> }.into_any(),
            "activity" => view! { <ServerActivity id=server.id /> }.into_any(),
            "history" => view! { <HistoryTab id=server.id /> }.into_any(),
            CHANGES_TAB => changes::view(server, is_changed, on_accepted),
            "overview" => overview::view(server, status),
            "resources" => workbench(Kind::Resource, server, status),
            "prompts" => workbench(Kind::Prompt, server, status),
            _ => workbench(Kind::Tool, server, status),
        }
    };
    view! {
        <PageHeader title crumbs=vec![list_crumb()] status=badge>{actions}</PageHeader>
        <p class="subtitle">
            <span class="chip">{transport_name(summary.r#type)}</span> <code>{summary.target}</code> <span>{description}</span>
        </p>
        {account}
        {last_check}
        {move || wants_review.get().then(|| changes::notice(&server.read_value().id))}
        <Tabs label=common::SECTIONS choice>{panel}</Tabs>
    }
    .into_any()
}

fn workbench(kind: Kind, server: Server, status: RwSignal<Status>) -> AnyView {
    let is_viewer = !backend::can_write();
    if is_viewer && server.transport.is_personal() {
        return view! { <Notice><p>{t::OWN_TOOLS}</p></Notice> }.into_any();
    }
    if is_viewer && server.status.tool_count.is_none() && server.status.health != Health::Healthy {
        return view! { <Notice><p>{t::NEVER_SEEN}</p></Notice> }.into_any();
    }
    let refresh = Task::new();
    let id = server.id.clone();
    let on_answer = move || {
        let id = id.clone();
        refresh.run(async move {
            if let Ok(server) = client::send::<GetServer>(&id, &()).await {
                status.set(server.status);
            }
        });
    };
    // A server that is switched off is only started when someone asks.
    let connect = server.enabled || is_viewer;
    let via = Via::saved(&server);
    view! {
        {is_viewer.then(|| view! { <p class="hint">{t::LAST_KNOWN}</p> })}
        <Workbench kind via connect on_answer />
    }
    .into_any()
}

fn actions(server: &Server) -> AnyView {
    let is_served = backend::offers(Feature::Endpoints);
    let changes = backend::can_write().then(|| {
        let look = if is_served { Look::Plain } else { Look::Primary };
        view! {
            {ui::delete_button::<DeleteServer>(&server.id, &server.name, t::DELETE_BODY, Route::Servers)}
            <LinkButton label=t::DUPLICATE href=Route::DuplicateServer(server.id.clone()).href() />
            <LinkButton label=common::EDIT href=Route::EditServer(server.id.clone()).href() look />
        }
    });
    (changes, is_served.then(|| view! { <ConnectButton id=server.id.clone() /> })).into_any()
}
