//! The audit trail: who changed people, credentials and access, and when.

use crate::{FieldChange, Period};

words! {
    #[derive(Default)]
    pub enum ActorKind {
        /// Signed in to the console.
        Person,
        PersonalToken,
        AdminToken,
        CommandLine,
        /// The one-time link that makes the first admin.
        SetupLink,
        /// An identity provider, at a person's sign-in.
        Provider,
        /// An MCP client that gave up its grant.
        Client,
        /// Toolyard itself.
        #[default]
        System,
    }

    pub enum AuditKind {
        User,
        ApiKey,
        PersonalToken,
        Secret,
        Provider,
        /// A person's leave for an MCP client.
        Grant,
        /// An account at a remote server.
        UpstreamAccount,
        /// Who gets in at an endpoint, and whether its payloads are kept.
        Access,
        Server,
        Toolset,
        Agent,
    }

    pub enum AuditAction {
        Created,
        Changed,
        Rotated,
        Deleted,
        Restored,
        /// Revisions were erased for good.
        Purged,
    }
}

records! {
    /// Who made a change, as they were called then.
    #[derive(Default, PartialEq)]
    pub struct Actor {
        pub kind: ActorKind,
        /// A username, or a provider's issuer. Empty for the other kinds.
        pub name: String,
        /// Tells a person from a later one with the same name.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub user_id: Option<String>,
        /// The name of the personal token.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub token: Option<String>,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct AuditQuery {
        /// Part of the name of what was changed.
        pub q: Option<String>,
        /// Part of the actor's name, token name or kind.
        pub actor: Option<String>,
        pub kind: Option<AuditKind>,
        pub action: Option<AuditAction>,
        pub period: Option<Period>,
        pub cursor: Option<u32>,
        pub limit: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct AuditPage {
        /// The latest first.
        pub items: Vec<AuditEntry>,
        pub next_cursor: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct AuditEntry {
        pub id: u32,
        /// RFC 3339.
        pub at: String,
        pub actor: Actor,
        pub kind: AuditKind,
        pub action: AuditAction,
        /// The id of what was changed, which may have gone since.
        pub subject_id: String,
        /// Its name at the time.
        pub subject: String,
        pub changes: Vec<FieldChange>,
    }
}

impl Actor {
    pub fn new(kind: ActorKind, name: &str) -> Self {
        Self { kind, name: name.to_owned(), user_id: None, token: None }
    }

    /// With the name of their personal token, if they used one.
    pub fn of(user: &crate::User, token: Option<String>) -> Self {
        let kind = if token.is_some() { ActorKind::PersonalToken } else { ActorKind::Person };
        Self { kind, name: user.username.clone(), user_id: Some(user.id.clone()), token }
    }
}
