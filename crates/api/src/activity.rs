//! The record of calls.

use crate::{LogSource, RawJson, ReasonCode, Stage};

words! {
    pub enum CallOutcome {
        Ok,
        /// The tool ran and reported its own failure.
        ToolError,
        /// The server or the relay failed the call; `stage` and `reason` say more.
        Failed,
        /// The caller was not let in; `reason` says why.
        Refused,
        Cancelled,
    }

    pub enum CallerKind {
        ApiKey,
        /// Someone in the console, or with a personal token.
        User,
        /// A person with an OAuth token.
        Oauth,
        Anonymous,
    }

    #[derive(Default)]
    pub enum Period {
        Hour,
        #[default]
        Day,
        Week,
    }
}

records! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct ActivityQuery {
        /// An endpoint's slug.
        pub endpoint: Option<String>,
        /// The server that answered, at whichever endpoint.
        pub server_id: Option<String>,
        /// A caller's whole name.
        pub caller: Option<String>,
        /// A tool's whole name.
        pub tool: Option<String>,
        pub outcome: Option<CallOutcome>,
        /// An `ask` of an agent, with the calls that it made.
        pub ask_id: Option<String>,
        /// Only the last hour, day or week.
        pub period: Option<Period>,
        /// Only entries recorded after the one with this id, for a live tail.
        pub after: Option<String>,
        pub limit: Option<u32>,
        /// The `nextCursor` of the page before.
        pub cursor: Option<String>,
    }

    #[derive(PartialEq)]
    pub struct ActivityPage {
        /// The latest first.
        pub items: Vec<ActivityEntry>,
        pub next_cursor: Option<String>,
        /// Calls that were not recorded because they came faster than they could be written.
        pub dropped: u64,
    }

    #[derive(PartialEq)]
    pub struct ActivityEntry {
        pub id: String,
        /// RFC 3339.
        pub at: String,
        pub caller_kind: CallerKind,
        /// The key's or user's name at the time; empty for an anonymous caller.
        pub caller: String,
        /// The endpoint's slug at the time.
        pub endpoint: String,
        pub server_id: Option<String>,
        /// The JSON-RPC method; empty when the request was refused unread.
        pub method: String,
        /// The tool or prompt, by the name the caller used.
        pub tool: Option<String>,
        pub outcome: CallOutcome,
        pub stage: Option<Stage>,
        /// In English. Never what an upstream wrote, since viewers read it.
        pub reason: Option<String>,
        pub reason_code: Option<ReasonCode>,
        pub duration_ms: f64,
        /// The same for an `ask` of an agent and for each call that it made.
        pub ask_id: Option<String>,
        /// Its arguments and result were kept.
        pub has_payload: bool,
    }

    /// With secrets masked. One that was too large to keep whole is a JSON string of its start.
    pub struct ActivityPayload {
        pub arguments: Option<RawJson>,
        pub result: Option<RawJson>,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct UsageQuery {
        pub period: Period,
    }

    #[derive(PartialEq)]
    pub struct Usage {
        /// Equal spans that cover the period, the oldest first, empty ones included.
        pub buckets: Vec<UsageBucket>,
    }

    #[derive(PartialEq)]
    pub struct UsageBucket {
        /// Its start, in RFC 3339.
        pub at: String,
        pub calls: u32,
        /// Tool errors and failed calls.
        pub errors: u32,
        pub mean_ms: f64,
        pub max_ms: f64,
    }

    /// What a server has written lately, with secrets masked. It is kept in memory only.
    #[derive(PartialEq)]
    pub struct RecentLog {
        /// The oldest first.
        pub lines: Vec<RecentLine>,
    }

    #[derive(PartialEq)]
    pub struct RecentLine {
        /// RFC 3339.
        pub at: String,
        pub source: LogSource,
        pub text: String,
    }
}
