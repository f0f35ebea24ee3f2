//! Asking a server what it offers and running it, saved or not.
//!
//! Whatever an MCP server wrote stays raw JSON, so unknown fields and long numbers survive.

use serde_json::value::RawValue;

use crate::{Problem, Transport, server::default_timeout};

/// JSON text that is passed on untouched.
pub type RawJson = Box<RawValue>;

#[cfg(feature = "openapi")]
type JsonObject = serde_json::Map<String, serde_json::Value>;

words! {
    pub enum LogSource {
        /// A package installer's output.
        Install,
        /// A child's stderr, a script's prints, or stray text on stdout.
        Stderr,
        /// An MCP logging notification.
        Server,
        /// Toolyard's own note on what it is doing.
        Toolyard,
        /// What an agent has just done; the text is an `AgentStep` in JSON.
        Step,
        /// A protocol message to the server.
        Sent,
        /// A protocol message from the server.
        Received,
    }
}

records! {
    #[derive(PartialEq)]
    pub struct LogLine {
        pub source: LogSource,
        pub text: String,
        /// Milliseconds since the run began.
        #[serde(default)]
        pub at_ms: u32,
    }

    /// An unsaved server whose tools are wanted.
    #[serde(deny_unknown_fields)]
    pub struct TestTools {
        pub transport: Transport,
        /// With `secrets`: the saved server whose stored values stand in for masked ones.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub server_id: Option<String>,
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = crate::limits::TIMEOUT_SECONDS)))]
        #[serde(default = "default_timeout")]
        pub timeout_seconds: u32,
    }

    /// A real call to a tool of an unsaved server.
    #[serde(deny_unknown_fields)]
    pub struct TestCall {
        pub transport: Transport,
        /// With `secrets`: the saved server whose stored values stand in for masked ones.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub server_id: Option<String>,
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = crate::limits::TIMEOUT_SECONDS)))]
        #[serde(default = "default_timeout")]
        pub timeout_seconds: u32,
        pub tool: String,
        #[cfg_attr(feature = "openapi", schemars(with = "Option<JsonObject>"))]
        #[serde(default)]
        pub arguments: Option<RawJson>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ToolCall {
        pub tool: String,
        #[cfg_attr(feature = "openapi", schemars(with = "Option<JsonObject>"))]
        #[serde(default)]
        pub arguments: Option<RawJson>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ResourceRead {
        pub uri: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct PromptGet {
        pub prompt: String,
        /// Its values are strings.
        #[cfg_attr(feature = "openapi", schemars(with = "Option<JsonObject>"))]
        #[serde(default)]
        pub arguments: Option<RawJson>,
    }

    pub struct ToolList {
        /// The `Tool` objects of MCP's `tools/list`, from all its pages, as the server wrote them.
        pub tools: Vec<RawJson>,
        #[serde(default)]
        pub logs: Vec<LogLine>,
        /// The protocol messages exchanged.
        #[serde(default)]
        pub messages: Vec<LogLine>,
    }

    pub struct ResourceList {
        pub resources: Vec<RawJson>,
        pub resource_templates: Vec<RawJson>,
    }

    pub struct PromptList {
        pub prompts: Vec<RawJson>,
    }

    pub struct RunResult {
        /// The MCP result. A tool's own failure is a result with `isError`.
        pub result: RawJson,
        #[serde(default)]
        pub logs: Vec<LogLine>,
        /// The protocol messages exchanged.
        #[serde(default)]
        pub messages: Vec<LogLine>,
    }

    /// One line of an answer that is streamed: any number of `log`, then one `done` or `problem`.
    /// Empty lines keep the connection alive.
    #[cfg_attr(feature = "openapi", schemars(rename = "{T}Progress"))]
    pub enum Progress<T> {
        Log(LogLine),
        Done(T),
        Problem(Box<Problem>),
    }
}

/// The media type that a client accepts to watch a run's log while it lasts.
pub const NDJSON: &str = "application/x-ndjson";
