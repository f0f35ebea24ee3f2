//! OAuth at endpoints: who gets in, why a token does not, and what people have allowed.

use crate::{Denial, RawJson, Role};

/// The `provider` of an endpoint that uses Toolyard's own authorization server.
pub const BUILTIN: &str = "builtin";

/// These ask a provider for claims or a refresh token. They permit nothing at an endpoint, and many
/// providers leave them out of an access token.
const OPENID_SCOPES: [&str; 6] =
    ["openid", "profile", "email", "address", "phone", "offline_access"];

records! {
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct OauthAccess {
        /// `builtin`, or an identity provider's id.
        pub provider: String,
        /// What clients are told to ask for. A token must have each, but for OpenID Connect's own.
        #[serde(default = "default_scopes")]
        pub scopes: Vec<String>,
        /// With a provider: the audience that tokens must name, if not the endpoint's URL.
        #[serde(default)]
        pub audience: Option<String>,
        /// With `builtin`: the roles that may connect.
        #[serde(default = "default_roles")]
        pub roles: Vec<Role>,
        /// With `builtin`, the ids of further users. With a provider, subjects; when there are
        /// none, the authorizer alone decides.
        #[serde(default)]
        pub people: Vec<String>,
        /// With a provider: everyone it knows gets in.
        #[serde(default)]
        pub everyone: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct TokenCheck {
        pub token: String,
    }

    pub struct TokenReport {
        /// The first check that failed; absent when the token passes them all.
        pub fault: Option<TokenFault>,
        /// Why the authorizer would refuse a `tools/list` with it.
        pub denial: Option<Denial>,
        /// What the token says, whether or not that is true.
        pub claims: Option<RawJson>,
        pub expected_issuer: String,
        pub expected_audience: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct ConsentQuery {
        /// The query of the authorization request.
        pub request: String,
    }

    #[derive(PartialEq)]
    pub struct Consent {
        /// As the client names itself.
        pub client_name: String,
        /// The host that publishes the client's description, if one does.
        pub client_host: Option<String>,
        pub redirect_uri: String,
        /// What is asked for, unless the request has a fault.
        pub endpoint: Option<ConsentEndpoint>,
        /// What is wrong with the request, in English. It can only be declined.
        pub fault: Option<String>,
        /// The endpoint is open to this person.
        pub may_connect: bool,
    }

    #[derive(PartialEq)]
    pub struct ConsentEndpoint {
        pub name: String,
        pub url: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct ConsentAnswer {
        /// The query of the authorization request.
        pub request: String,
        pub allow: bool,
    }

    pub struct Destination {
        /// Where the browser goes next.
        pub url: String,
    }

    /// A person's leave for one client to use one endpoint as them.
    #[derive(PartialEq)]
    pub struct Grant {
        pub id: String,
        pub username: String,
        pub client_name: String,
        pub redirect_uri: String,
        /// Its slug.
        pub endpoint: String,
        /// RFC 3339, as are the other times.
        pub created_at: String,
        /// When the client last got a token.
        pub renewed_at: String,
        pub expires_at: String,
    }

    #[derive(PartialEq)]
    pub struct GrantList {
        /// The newest first.
        pub items: Vec<Grant>,
    }
}

words! {
    /// The check that a token failed.
    pub enum TokenFault {
        OauthOff,
        Malformed,
        Unsigned,
        Symmetric,
        WrongIssuer,
        KeysUnavailable,
        UnknownKey,
        BadSignature,
        NoExpiry,
        Expired,
        NotYetValid,
        NoAudience,
        WrongAudience,
        NoSubject,
        Revoked,
        Disabled,
        NotAllowed,
        MissingScope,
    }
}

pub(crate) fn default_scopes() -> Vec<String> {
    ["openid", "profile", "email"].map(String::from).into()
}

fn default_roles() -> Vec<Role> {
    vec![Role::Developer, Role::Admin]
}

impl OauthAccess {
    pub fn new(provider: &str) -> Self {
        Self {
            provider: provider.to_owned(),
            scopes: default_scopes(),
            audience: None,
            roles: default_roles(),
            people: Vec::new(),
            everyone: false,
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.provider == BUILTIN
    }

    /// The scopes that a token must have. `…/.default` is how Microsoft Entra is asked for whichever
    /// a client was given.
    pub fn required_scopes(&self) -> impl Iterator<Item = &str> {
        let scopes = self.scopes.iter().map(String::as_str);
        scopes.filter(|scope| !OPENID_SCOPES.contains(scope) && !scope.ends_with("/.default"))
    }

    /// Whether a token with these scopes, separated by spaces, has the required ones. Entra is
    /// asked for `api://APP/read`, and writes `read`.
    pub fn is_covered_by(&self, granted: &str) -> bool {
        self.required_scopes().all(|scope| {
            let short = scope.strip_prefix("api://").and_then(|rest| rest.rsplit_once('/'));
            granted.split(' ').any(|one| one == scope || short.is_some_and(|(_, name)| name == one))
        })
    }

    /// Whether the built-in server lets this user connect.
    pub fn admits_user(&self, id: &str, role: Role) -> bool {
        self.is_builtin() && (self.roles.contains(&role) || self.people.iter().any(|p| p == id))
    }
}

impl TokenFault {
    /// What the caller, the activity and the English console say.
    pub fn english(self) -> &'static str {
        match self {
            Self::OauthOff => "OAuth is off at this endpoint.",
            Self::Malformed => "The token is not a JWT. An opaque token cannot be verified.",
            Self::Unsigned => "The token is not signed.",
            Self::Symmetric => "The token is signed with a shared secret, not a key pair.",
            Self::WrongIssuer => "The token is not from this endpoint's issuer.",
            Self::KeysUnavailable => "The identity provider's keys could not be read.",
            Self::UnknownKey => "The token's signing key is not among the provider's keys.",
            Self::BadSignature => "The token's signature is wrong.",
            Self::NoExpiry => "The token has no expiry.",
            Self::Expired => "The token has expired.",
            Self::NotYetValid => "The token is not valid yet.",
            Self::NoAudience => "The token names no audience.",
            Self::WrongAudience => "The token's audience is not this endpoint.",
            Self::NoSubject => "The token names no subject.",
            Self::Revoked => "The token is unknown or has been revoked.",
            Self::Disabled => "The token's user is disabled.",
            Self::NotAllowed => "The token is valid, but its person may not use this endpoint.",
            Self::MissingScope => "The token lacks a scope that this endpoint requires.",
        }
    }
}
