//! Watching servers: changes to their tools, health checks, and status as it changes.

use crate::{Failure, RawJson, Status, Validate, limits, validate::Checks};

words! {
    /// Why a toolset's tool needs attention.
    pub enum ToolState {
        /// Its server no longer lists it.
        Gone,
        /// Its definition is not the accepted one.
        Changed,
        /// Each person has their own account at its server, so no definition is ever accepted.
        Personal,
    }
}

records! {
    /// How a server's tools differ from the accepted ones.
    #[derive(Default)]
    #[serde(default)]
    pub struct ToolReview {
        /// Absent until the server has listed its tools.
        pub accepted: Option<Acceptance>,
        /// Absent while the tools are the accepted ones.
        pub pending: Option<PendingTools>,
    }

    pub struct Acceptance {
        /// A username. Absent for a first list, which is the baseline.
        pub by: Option<String>,
        /// RFC 3339.
        pub at: String,
        /// The server's revision at that time.
        pub revision: u32,
    }

    pub struct PendingTools {
        /// Names this exact list.
        pub digest: String,
        /// When this list was first seen. RFC 3339.
        pub noticed_at: String,
        /// By name.
        pub changes: Vec<ToolChange>,
    }

    /// Both definitions are masked, and have their keys sorted.
    pub struct ToolChange {
        pub name: String,
        /// Absent for a tool that was added.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub before: Option<RawJson>,
        /// Absent for a tool that was removed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub after: Option<RawJson>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ToolAcceptance {
        /// That of the pending list which was reviewed.
        pub digest: String,
    }

    /// A tool as its server listed it, with credentials masked.
    pub struct SeenTool {
        pub name: String,
        /// The same for two definitions that differ only in how they are written.
        pub digest: String,
        pub definition: RawJson,
        /// Absent when nothing in it is masked.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub unmasked: Option<UnmaskedTool>,
    }

    /// For comparing, never for showing. A password such as `postgres` is an ordinary word too.
    pub struct UnmaskedTool {
        pub name: String,
        pub digest: String,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct HealthChecks {
        /// Absent until a check has run with the transport as it is now.
        pub last: Option<HealthCheck>,
    }

    #[derive(PartialEq)]
    pub struct HealthCheck {
        /// RFC 3339.
        pub at: String,
        pub duration_ms: u32,
        /// Absent when it passed. A viewer gets nothing in it that came from the server.
        pub failure: Option<Failure>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct StatusQuery {
        /// The `statusStamp` of a page of servers, or the `stamp` of the answer before.
        pub since: u64,
    }

    pub struct StatusChanges {
        /// The servers whose status has changed, at most a full page of them.
        pub items: Vec<ServerStatus>,
        /// Where the next call goes on.
        pub stamp: u64,
    }

    #[derive(PartialEq)]
    pub struct ServerStatus {
        pub id: String,
        pub enabled: bool,
        pub status: Status,
        /// When the record was last saved. RFC 3339.
        pub updated_at: String,
    }
}

impl Validate for StatusQuery {}

impl Validate for ToolAcceptance {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("digest", &mut self.digest, limits::KEY);
    }
}
