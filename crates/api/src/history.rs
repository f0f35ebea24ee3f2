//! Revisions of servers, toolsets and agents, and restoring one.

use crate::{Actor, RecordKind};

words! {
    pub enum RevisionAction {
        Created,
        Edited,
        Imported,
        Restored,
        Deleted,
    }

    /// A way in which a restore would let callers reach more than they do today.
    pub enum Widening {
        SwitchedOn,
        Public,
        ApiKeys,
        Oauth,
        /// Another provider or audience.
        OauthChanged,
        MorePeople,
        AuthorizerDropped,
        AuthorizerChanged,
        /// The script that holds the authorizer's function differs.
        AuthorizerScript,
        /// Callers would share an upstream or an account that is each one's own today.
        Shared,
        MoreFolders,
        /// A toolset gains tools, or an agent gets another toolset.
        MoreTools,
    }

    pub enum MissingKind {
        Server,
        Toolset,
        Provider,
        /// It stays named, so the record works again once the secret is made.
        Secret,
    }
}

records! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct RevisionQuery {
        pub cursor: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct RevisionPage {
        /// The latest first.
        pub items: Vec<Revision>,
        pub next_cursor: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct Revision {
        pub revision: u32,
        /// RFC 3339.
        pub at: String,
        pub actor: Actor,
        pub action: RevisionAction,
        pub restored_from: Option<u32>,
        /// The fields that differ from the revision before; absent when that one is not kept.
        pub changed: Option<Vec<String>>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ComparisonQuery {
        /// Absent to see all of `to` as new.
        #[serde(default)]
        pub from: Option<u32>,
        pub to: u32,
    }

    #[derive(PartialEq)]
    pub struct Comparison {
        pub changes: Vec<FieldChange>,
    }

    /// A value as text, with a line for each item of a list. A side that has none is empty.
    #[derive(PartialEq)]
    pub struct FieldChange {
        /// A dotted path, such as `transport.env.API_KEY`.
        pub field: String,
        pub before: String,
        pub after: String,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct DeletedQuery {
        /// Part of a name or slug.
        pub q: Option<String>,
        pub kind: Option<RecordKind>,
        pub cursor: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct DeletedPage {
        /// The latest first.
        pub items: Vec<DeletedRecord>,
        pub next_cursor: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct DeletedRecord {
        pub kind: RecordKind,
        pub id: String,
        pub name: String,
        pub slug: String,
        /// The revision that its deletion made.
        pub revision: u32,
        /// RFC 3339.
        pub deleted_at: String,
        pub deleted_by: Actor,
    }

    #[serde(deny_unknown_fields)]
    pub struct RestoreQuery {
        pub revision: u32,
        #[serde(default)]
        pub keep_access: bool,
    }

    /// What a restore would do.
    #[derive(PartialEq)]
    pub struct RestorePlan {
        /// The record's latest revision, which this plan holds for.
        pub base: u32,
        pub name: String,
        pub slug: String,
        /// Which of `name` and `slug` another record has by now.
        pub taken: Vec<String>,
        pub widenings: Vec<Widening>,
        /// What the revision names that no longer exists.
        pub missing: Vec<Missing>,
        /// How many of a server's connected accounts are for another URL or kind of account.
        #[serde(default)]
        pub disconnects: u32,
        /// From the latest revision to the result.
        pub changes: Vec<FieldChange>,
    }

    #[derive(PartialEq)]
    pub struct Missing {
        pub kind: MissingKind,
        /// Its last known name, or else its id. For a secret, `name/key`.
        pub name: String,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Restore {
        pub revision: u32,
        /// The record's latest revision. A stale one is refused.
        pub base: u32,
        /// In place of the revision's.
        #[serde(default)]
        pub name: Option<String>,
        #[serde(default)]
        pub slug: Option<String>,
        /// Today's `access` stays, and so does being switched off.
        #[serde(default)]
        pub keep_access: bool,
        /// Without it, a restore that has widenings is refused.
        #[serde(default)]
        pub widen_access: bool,
        /// Leaves out the servers, toolset and provider that have gone. Without it they are refused.
        #[serde(default)]
        pub drop_missing: bool,
        /// Without it, a restore that disconnects accounts is refused.
        #[serde(default)]
        pub disconnect_accounts: bool,
    }
}

impl Widening {
    /// Whether `keepAccess` prevents it.
    pub fn is_access_setting(self) -> bool {
        !matches!(self, Self::AuthorizerScript | Self::Shared | Self::MoreFolders | Self::MoreTools)
    }

    /// What the API and the English console say.
    pub fn english(self) -> &'static str {
        match self {
            Self::SwitchedOn => "It would be switched on again.",
            Self::Public => "It would be public: anyone could call it without a credential.",
            Self::ApiKeys => "API keys would be accepted again.",
            Self::Oauth => "OAuth would be switched on.",
            Self::OauthChanged => "Tokens of another provider or audience would be accepted.",
            Self::MorePeople => "More people could connect through OAuth.",
            Self::AuthorizerDropped => "The authorizer would be dropped.",
            Self::AuthorizerChanged => "The authorizer would be a different one.",
            Self::AuthorizerScript => "The script that holds the authorizer would change.",
            Self::Shared => "Callers would share an upstream or account that is now their own.",
            Self::MoreFolders => "It could read or write folders that it cannot today.",
            Self::MoreTools => "Callers could reach tools that they cannot today.",
        }
    }
}
