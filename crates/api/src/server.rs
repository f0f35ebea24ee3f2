//! The record of an MCP server, as it is sent and as it is answered.

use serde::de::IgnoredAny;

use crate::{Access, Stage, Transport, limits};

words! {
    #[derive(Default)]
    pub enum Health {
        /// Not reached since its transport last changed.
        #[default]
        Unknown,
        Healthy,
        Failing,
    }
}

records! {
    /// A server to create or save. A save replaces the whole record, so absent fields go back to
    /// their defaults. A record that was read can be sent back as it is.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct ServerInput {
        /// Unique, whatever the letter case: one that is `taken` gets `already_exists`. A blank
        /// one is `required`.
        #[cfg_attr(feature = "openapi", schemars(length(min = 1, max = limits::NAME)))]
        pub name: String,
        /// Unique. It has a-z, 0-9 and hyphens, with no hyphen at either end. When absent or empty
        /// it is kept on a save, and on a create derived from the name, with `-2`, `-3`… if taken.
        #[cfg_attr(feature = "openapi", schemars(length(max = limits::SLUG)))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub slug: Option<String>,
        #[cfg_attr(feature = "openapi", schemars(length(max = limits::DESCRIPTION)))]
        #[serde(default)]
        pub description: String,
        /// Empty and repeated ones are dropped.
        #[cfg_attr(feature = "openapi", schemars(inner(length(max = limits::TAG))))]
        #[serde(default)]
        pub tags: Vec<String>,
        #[serde(default = "enabled")]
        pub enabled: bool,
        /// The version that MCP clients see.
        #[cfg_attr(feature = "openapi", schemars(length(min = 1, max = limits::VERSION)))]
        #[serde(default = "first_version")]
        pub version: String,
        /// How long one call may take.
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = limits::TIMEOUT_SECONDS)))]
        #[serde(default = "default_timeout")]
        pub timeout_seconds: u32,
        pub transport: Transport,
        /// With `endpoints`: each caller gets an upstream of its own, for a server with state.
        #[serde(default)]
        pub per_caller: bool,
        /// With `health_checks`: how often it is checked. Absent for never.
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = limits::HEALTH_CHECK_SECONDS)))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub health_check_seconds: Option<u32>,
        /// With `endpoints`. When absent it is the default on a create, and kept on a save.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub access: Option<Access>,
        /// The revision that this edit started from. A save with a stale one gets
        /// `stale_revision`, and a save with none overwrites.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<u32>,
        #[serde(default, skip_serializing)]
        id: ReadOnly,
        #[serde(default, skip_serializing)]
        status: ReadOnly,
        #[serde(default, skip_serializing)]
        created_at: ReadOnly,
        #[serde(default, skip_serializing)]
        updated_at: ReadOnly,
    }

    #[derive(PartialEq)]
    pub struct Server {
        pub id: String,
        pub name: String,
        pub slug: String,
        #[serde(default)]
        pub description: String,
        #[serde(default)]
        pub tags: Vec<String>,
        #[serde(default = "enabled")]
        pub enabled: bool,
        #[serde(default = "first_version")]
        pub version: String,
        #[serde(default = "default_timeout")]
        pub timeout_seconds: u32,
        /// With `secrets`, literal header and variable values come as `********`, which keeps the
        /// stored value when it is sent back. Viewers also get no arguments, source, packages,
        /// folders, or URL credentials and query.
        pub transport: Transport,
        #[serde(default)]
        pub per_caller: bool,
        /// With `health_checks`: how often it is checked. Absent for never.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub health_check_seconds: Option<u32>,
        #[serde(default)]
        pub access: Access,
        /// Counts saves, from 1.
        pub revision: u32,
        #[serde(default)]
        pub status: Status,
        /// RFC 3339.
        pub created_at: String,
        /// RFC 3339.
        pub updated_at: String,
    }

    /// What the last attempt to reach the saved server found. A new transport resets it, and test
    /// runs leave it alone. It changes neither `revision` nor `updatedAt`.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Status {
        pub health: Health,
        /// Where a failing server failed.
        pub stage: Option<Stage>,
        pub tool_count: Option<u32>,
        /// RFC 3339.
        pub checked_at: Option<String>,
        /// The grant of its shared account, or of the reader's own, has ended.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub sign_in_again: bool,
        /// Its tools are not the accepted ones.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub tools_changed: bool,
    }
}

/// A field that the backend sets: accepted on input, and ignored.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadOnly;

impl<'de> serde::Deserialize<'de> for ReadOnly {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

#[cfg(feature = "openapi")]
impl schemars::JsonSchema for ReadOnly {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Ignored".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "Set by the backend; ignored when sent." })
    }
}

pub(crate) fn enabled() -> bool {
    true
}

pub(crate) fn first_version() -> String {
    "1.0.0".to_owned()
}

pub(crate) fn default_timeout() -> u32 {
    limits::DEFAULT_TIMEOUT_SECONDS
}

impl ServerInput {
    /// A server with every optional field at its default.
    pub fn new(name: impl Into<String>, transport: Transport) -> Self {
        Self {
            name: name.into(),
            slug: None,
            description: String::new(),
            tags: Vec::new(),
            enabled: enabled(),
            version: first_version(),
            timeout_seconds: default_timeout(),
            transport,
            per_caller: false,
            health_check_seconds: None,
            access: None,
            revision: None,
            id: ReadOnly,
            status: ReadOnly,
            created_at: ReadOnly,
            updated_at: ReadOnly,
        }
    }
}

impl From<Server> for ServerInput {
    fn from(server: Server) -> Self {
        Self {
            slug: Some(server.slug),
            description: server.description,
            tags: server.tags,
            enabled: server.enabled,
            version: server.version,
            timeout_seconds: server.timeout_seconds,
            per_caller: server.per_caller,
            health_check_seconds: server.health_check_seconds,
            revision: Some(server.revision),
            ..Self::new(server.name, server.transport)
        }
    }
}
