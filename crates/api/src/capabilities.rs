//! What a backend offers, which decides what the console shows.

use crate::limits;

words! {
    /// A group of calls beyond the minimal ones.
    pub enum Feature {
        /// Sessions, users and personal tokens. Without it everyone acts as a developer.
        SignIn,
        /// Servers whose transport is `stdio`.
        Stdio,
        /// Servers whose transport is `script`.
        Scripts,
        /// Filters, sorting and the tag list.
        Filters,
        /// Changing many servers at once.
        Bulk,
        /// Calls, resources and prompts of a saved server.
        Workbench,
        /// Secrets, placeholders and masked values.
        Secrets,
        /// Searching the MCP registry.
        Registry,
        /// Importing MCP clients' configuration files, and exporting servers.
        Imports,
        /// MCP endpoints, their access settings and API keys.
        Endpoints,
        /// Endpoints that serve a choice of several servers' tools.
        Toolsets,
        /// Endpoints that put a model in front of a toolset.
        Agents,
        /// The record of calls, and each server's chart and recent log.
        Activity,
        /// Identity providers, OAuth at endpoints, and authorizers.
        Oauth,
        /// Signing in to remote servers that require OAuth.
        UpstreamAccounts,
        /// Reviewing and accepting changes to a server's tools, and toolsets that hold them back.
        ToolChanges,
        HealthChecks,
        /// Following servers' status without reading them again.
        LiveStatus,
        /// Revisions of records, and restoring them.
        History,
        Audit,
        /// A feature that this version does not know.
        #[serde(other)]
        Unknown,
    }
}

records! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Capabilities {
        /// The backend's own version.
        pub version: String,
        pub features: Vec<Feature>,
        pub limits: Limits,
        /// How child processes are confined; absent when the backend does not say.
        pub isolation: Option<Isolation>,
    }

    /// The most that the backend accepts.
    #[derive(PartialEq)]
    #[serde(default)]
    pub struct Limits {
        pub source_characters: usize,
        pub packages: usize,
        pub page_size: u32,
        pub request_bytes: usize,
        pub timeout_seconds: u32,
    }

    /// The confinement that is really in force for stdio servers, scripts and installers.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Isolation {
        /// Children reach only system folders, their own files and the folders on their record.
        pub files: bool,
        /// The host's Unix sockets are closed to them unless listed.
        pub sockets: bool,
        /// They cannot signal other processes.
        pub signals: bool,
        /// They never hold root's powers.
        pub unprivileged: bool,
        /// They end with the backend, even when it is killed.
        pub die_with_backend: bool,
        /// The memory each may use; absent when there is no limit.
        pub memory_mib: Option<u32>,
        /// How many may run at once.
        pub live_servers: Option<u32>,
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            source_characters: limits::SOURCE,
            packages: limits::PACKAGES,
            page_size: limits::PAGE,
            request_bytes: limits::REQUEST_BYTES,
            timeout_seconds: limits::TIMEOUT_SECONDS,
        }
    }
}
