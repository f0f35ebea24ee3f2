//! Every address of the console, read and written in one place.

use leptos_router::location::Url;
use serde::Serialize;
use toolyard_api::{Feature, RecordKind, RecordLink, Role};

use crate::i18n::{Text, common};
use crate::{backend, client, page};

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Servers,
    NewServer,
    ExampleServer,
    Server(String),
    EditServer(String),
    DuplicateServer(String),
    ServerAccount(String),
    UpstreamCallback,
    Toolsets,
    NewToolset,
    Toolset(String),
    EditToolset(String),
    Agents,
    NewAgent,
    Agent(String),
    EditAgent(String),
    Secrets,
    Access,
    Activity,
    Settings,
    Setup,
    /// Where MCP clients send a person for their consent.
    Authorize,
    NotFound,
}

impl Route {
    /// Reads a path that starts at the console's base.
    fn parse(path: &str) -> Self {
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match segments[..] {
            [] | ["index.html" | "servers"] => Self::Servers,
            ["servers", "new"] => Self::NewServer,
            ["servers", "new", "example"] => Self::ExampleServer,
            ["servers", id] => Self::Server(unescape(id)),
            ["servers", id, "edit"] => Self::EditServer(unescape(id)),
            ["servers", id, "duplicate"] => Self::DuplicateServer(unescape(id)),
            ["servers", id, "account"] => Self::ServerAccount(unescape(id)),
            ["upstream", "callback"] => Self::UpstreamCallback,
            ["toolsets"] => Self::Toolsets,
            ["toolsets", "new"] => Self::NewToolset,
            ["toolsets", id] => Self::Toolset(unescape(id)),
            ["toolsets", id, "edit"] => Self::EditToolset(unescape(id)),
            ["agents"] => Self::Agents,
            ["agents", "new"] => Self::NewAgent,
            ["agents", id] => Self::Agent(unescape(id)),
            ["agents", id, "edit"] => Self::EditAgent(unescape(id)),
            ["access"] => Self::Access,
            ["activity"] => Self::Activity,
            ["secrets"] => Self::Secrets,
            ["settings"] => Self::Settings,
            ["authorize"] => Self::Authorize,
            ["setup"] => Self::Setup,
            _ => Self::NotFound,
        }
    }

    pub fn at(pathname: &str) -> Self {
        pathname.strip_prefix(page::base_path()).map_or(Self::NotFound, Self::parse)
    }

    /// The one in the address bar. It is not reactive.
    pub fn current() -> Self {
        Self::at(&leptos::prelude::window().location().pathname().unwrap_or_default())
    }

    /// The address, with the console's base.
    pub fn href(&self) -> String {
        let server = |id: &str, rest: &str| format!("servers/{}{rest}", Url::escape(id));
        let path = match self {
            Self::Servers | Self::NotFound => "servers".to_owned(),
            Self::NewServer => "servers/new".to_owned(),
            Self::ExampleServer => "servers/new/example".to_owned(),
            Self::Server(id) => server(id, ""),
            Self::EditServer(id) => server(id, "/edit"),
            Self::DuplicateServer(id) => server(id, "/duplicate"),
            Self::ServerAccount(id) => server(id, "/account"),
            Self::UpstreamCallback => toolyard_api::UPSTREAM_CALLBACK.to_owned(),
            Self::Toolsets => "toolsets".to_owned(),
            Self::NewToolset => "toolsets/new".to_owned(),
            Self::Toolset(id) => format!("toolsets/{}", Url::escape(id)),
            Self::EditToolset(id) => format!("toolsets/{}/edit", Url::escape(id)),
            Self::Agents => "agents".to_owned(),
            Self::NewAgent => "agents/new".to_owned(),
            Self::Agent(id) => format!("agents/{}", Url::escape(id)),
            Self::EditAgent(id) => format!("agents/{}/edit", Url::escape(id)),
            Self::Access => "access".to_owned(),
            Self::Activity => "activity".to_owned(),
            Self::Secrets => "secrets".to_owned(),
            Self::Settings => "settings".to_owned(),
            Self::Authorize => "authorize".to_owned(),
            Self::Setup => "setup".to_owned(),
        };
        format!("{}/{path}", page::base_path())
    }

    /// The address with a query. Empty values are left out.
    pub fn href_with<'a>(&self, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        let pairs = query.into_iter().filter(|(_, value)| !value.is_empty());
        let pairs: Vec<_> =
            pairs.map(|(key, value)| format!("{key}={}", Url::escape(value))).collect();
        if pairs.is_empty() { self.href() } else { format!("{}?{}", self.href(), pairs.join("&")) }
    }

    /// The address with the fields of `query` that are set.
    pub fn href_for(&self, query: &impl Serialize) -> String {
        self.href() + &client::query_string(&serde_json::to_string(query).unwrap_or_default())
    }

    /// The name of the page's section.
    pub fn title(&self) -> Text {
        match self.section() {
            Self::Toolsets => common::TOOLSETS,
            Self::Agents => common::AGENTS,
            Self::Secrets => common::SECRETS,
            Self::Access => common::ACCESS,
            Self::Activity => common::ACTIVITY,
            Self::Settings => common::SETTINGS,
            _ => common::SERVERS,
        }
    }

    /// Whether this backend has the page, and this person may open it.
    pub fn is_open(&self) -> bool {
        let (feature, role) = match self {
            Self::NewServer
            | Self::ExampleServer
            | Self::EditServer(_)
            | Self::DuplicateServer(_) => (None, Role::Developer),
            Self::Toolsets | Self::Toolset(_) => (Some(Feature::Toolsets), Role::Viewer),
            Self::NewToolset | Self::EditToolset(_) => (Some(Feature::Toolsets), Role::Developer),
            Self::ServerAccount(_) | Self::UpstreamCallback => {
                (Some(Feature::UpstreamAccounts), Role::Guest)
            }
            Self::Agents | Self::Agent(_) => (Some(Feature::Agents), Role::Viewer),
            Self::NewAgent | Self::EditAgent(_) => (Some(Feature::Agents), Role::Developer),
            Self::Authorize => (Some(Feature::Oauth), Role::Guest),
            Self::Secrets => (Some(Feature::Secrets), Role::Viewer),
            Self::Access => (Some(Feature::Endpoints), Role::Developer),
            Self::Activity => (Some(Feature::Activity), Role::Viewer),
            Self::Servers | Self::Server(_) | Self::Settings | Self::Setup | Self::NotFound => {
                (None, Role::Viewer)
            }
        };
        feature.is_none_or(backend::offers) && backend::has_role(role)
    }

    /// The sidebar entry that this page is under.
    pub fn section(&self) -> Self {
        match self {
            Self::NewServer
            | Self::ExampleServer
            | Self::Server(_)
            | Self::EditServer(_)
            | Self::ServerAccount(_)
            | Self::UpstreamCallback
            | Self::DuplicateServer(_) => Self::Servers,
            Self::NewToolset | Self::Toolset(_) | Self::EditToolset(_) => Self::Toolsets,
            Self::NewAgent | Self::Agent(_) | Self::EditAgent(_) => Self::Agents,
            other => other.clone(),
        }
    }

    pub fn of(record: &RecordLink) -> Self {
        match record.kind {
            RecordKind::Server => Self::Server(record.id.clone()),
            RecordKind::Toolset => Self::Toolset(record.id.clone()),
            RecordKind::Agent => Self::Agent(record.id.clone()),
        }
    }
}

fn unescape(segment: &str) -> String {
    js_sys::decode_uri_component(segment).map_or_else(|_| segment.to_owned(), String::from)
}
