//! The account that Toolyard uses at a remote server that requires OAuth, and signing in to it.
//!
//! No token ever appears here.

use crate::{Failure, Transport};

/// The console's page that a provider sends the browser back to, below the public address.
pub const UPSTREAM_CALLBACK: &str = "upstream/callback";

words! {
    #[derive(Default)]
    pub enum AccountMode {
        /// Every call uses one account.
        #[default]
        Shared,
        /// A call uses the account of the person who makes it.
        Personal,
    }

    #[derive(Default)]
    pub enum SignInFlow {
        /// An authorization code, with PKCE.
        #[default]
        Browser,
        Device,
        ClientCredentials,
    }

    #[derive(Default)]
    pub enum AccountState {
        #[default]
        NotConnected,
        Connected,
        /// The grant can no longer be renewed.
        Ended,
        /// The server has demanded scopes that the grant lacks.
        MoreScope,
    }
}

records! {
    /// How to sign in to a remote server that asks for it. Most need none of this.
    #[derive(Default, PartialEq)]
    #[serde(default, deny_unknown_fields)]
    pub struct OAuthSettings {
        pub account: AccountMode,
        /// Of a client that was registered by hand.
        #[serde(skip_serializing_if = "String::is_empty")]
        pub client_id: String,
        /// Masked like a header's value, and may hold placeholders too.
        #[serde(skip_serializing_if = "String::is_empty")]
        pub client_secret: String,
        /// Separated by spaces. They replace those that the server asks for.
        #[serde(skip_serializing_if = "String::is_empty")]
        pub scopes: String,
    }

    /// A saved server or, with `transport`, a form that may have been filled from one.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct AccountOf {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub server_id: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub transport: Option<Transport>,
    }

    /// The shared account or, where each person has one, the caller's own.
    #[derive(Default, PartialEq)]
    pub struct UpstreamAccount {
        pub state: AccountState,
        pub issuer: String,
        pub scopes: Vec<String>,
        /// A username.
        pub connected_by: String,
        /// RFC 3339.
        pub connected_at: Option<String>,
        /// It was connected on a form, and the server gets it when the form is saved.
        pub unsaved: bool,
        /// The saved server's name, which a guest can read nowhere else. Empty for a form.
        #[serde(default)]
        pub server_name: String,
        /// For a form: how many of its saved server's accounts, anyone's, saving it would disconnect.
        #[serde(default)]
        pub disconnects: u32,
    }

    pub struct SignInOptions {
        pub flows: Vec<SignInFlow>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewUpstreamSignIn {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub server_id: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub transport: Option<Transport>,
        #[serde(default)]
        pub flow: SignInFlow,
        /// The console's own origin. If that is on loopback, the browser comes back there.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub origin: Option<String>,
    }

    #[derive(Default, PartialEq)]
    pub struct UpstreamSignIn {
        pub id: String,
        /// Where the person goes. It is always an HTTP or HTTPS address.
        pub url: Option<String>,
        /// What they type there, in the device flow.
        pub user_code: Option<String>,
        pub finished: bool,
        pub failure: Option<Failure>,
    }

    /// The query that the provider sent the browser back with.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct SignInCallback {
        pub state: String,
        pub code: Option<String>,
        pub iss: Option<String>,
        pub error: Option<String>,
        pub error_description: Option<String>,
    }

    pub struct Disconnected {
        /// Whether the provider confirmed that it has revoked the tokens. They are gone either way.
        pub revoked: bool,
    }
}

impl OAuthSettings {
    pub fn is_unused(&self) -> bool {
        *self == Self::default()
    }
}

impl Transport {
    /// A remote server with no headers and no settings.
    pub fn remote(url: impl Into<String>) -> Self {
        Self::StreamableHttp {
            url: url.into(),
            headers: Default::default(),
            oauth: Default::default(),
        }
    }

    pub fn oauth(&self) -> Option<&OAuthSettings> {
        match self {
            Self::StreamableHttp { oauth, .. } => Some(oauth),
            Self::Stdio { .. } | Self::Script { .. } => None,
        }
    }

    /// Whether each person reaches it with their own account.
    pub fn is_personal(&self) -> bool {
        self.oauth().is_some_and(|oauth| oauth.account == AccountMode::Personal)
    }
}
