//! Why a request was not let in, as its caller and the activity are told.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde_json::json;
use toolyard_api::{CallOutcome, CallerKind, ReasonCode, TokenFault};
use toolyard_store::{CallFacts, RecordedCall};

use super::cache::Unavailable;
use super::directory::Served;
use super::keys::Key;
use super::people::Person;
use crate::web::site::Site;
use crate::web::{FOREIGN_HOST, FOREIGN_ORIGIN};

pub struct Refusal {
    cause: Cause,
    /// The key or person, if the credential was recognised.
    caller: Option<(CallerKind, Arc<str>)>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    ForeignHost,
    ForeignOrigin,
    NoEndpoint,
    Closed,
    NoCredential,
    NoToken,
    Token(TokenFault),
    NotAKey,
    UnknownKey,
    Expired,
    OwnerDisabled,
    OutOfScope,
    /// With how long to wait.
    OverLimit(Duration),
    BadBody,
    /// It was let in as someone that it no longer is.
    Withdrawn,
    Unavailable,
}

impl Cause {
    fn code(self) -> ReasonCode {
        match self {
            Self::Closed => ReasonCode::Closed,
            Self::NoCredential => ReasonCode::NoCredential,
            Self::NoToken => ReasonCode::NoToken,
            Self::Token(fault) => ReasonCode::Token(fault),
            Self::NotAKey => ReasonCode::NotAKey,
            Self::UnknownKey => ReasonCode::UnknownKey,
            Self::Expired => ReasonCode::ExpiredKey,
            Self::OwnerDisabled => ReasonCode::OwnerDisabled,
            Self::OutOfScope => ReasonCode::OutOfScope,
            Self::OverLimit(_) => ReasonCode::OverLimit,
            Self::BadBody => ReasonCode::BadBody,
            Self::Withdrawn => ReasonCode::Withdrawn,
            _ => ReasonCode::Unknown,
        }
    }

    fn explain(self) -> (StatusCode, &'static str) {
        let (unknown, forbidden) = (StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN);
        match self {
            Self::ForeignHost => (forbidden, FOREIGN_HOST),
            Self::ForeignOrigin => (forbidden, FOREIGN_ORIGIN),
            Self::NoEndpoint => {
                (StatusCode::NOT_FOUND, "No endpoint has this address, or it is switched off.")
            }
            Self::Closed => (unknown, "Every way into this endpoint is switched off."),
            Self::NoCredential => {
                (unknown, "An API key is needed, as Authorization: Bearer or as X-API-Key.")
            }
            Self::NoToken => {
                (unknown, "Sign in with OAuth, and send the token as Authorization: Bearer.")
            }
            Self::Token(fault @ (TokenFault::NotAllowed | TokenFault::MissingScope)) => {
                (forbidden, fault.english())
            }
            Self::Token(fault @ TokenFault::KeysUnavailable) => {
                (StatusCode::SERVICE_UNAVAILABLE, fault.english())
            }
            Self::Token(fault) => (unknown, fault.english()),
            Self::NotAKey => (unknown, "The credential is not an API key. Those start with tyk_."),
            Self::UnknownKey => (unknown, "The API key is unknown, revoked or rotated."),
            Self::Expired => (unknown, "The API key has expired."),
            Self::OwnerDisabled => (unknown, "The API key's owner is disabled."),
            Self::OutOfScope => (forbidden, "The API key is not scoped to this endpoint."),
            Self::OverLimit(_) => {
                (StatusCode::TOO_MANY_REQUESTS, "The API key is over its rate limit.")
            }
            Self::BadBody => {
                (StatusCode::BAD_REQUEST, "The body is too large, or did not arrive in time.")
            }
            Self::Withdrawn => (unknown, "The credential no longer opens this endpoint."),
            Self::Unavailable => (
                StatusCode::SERVICE_UNAVAILABLE,
                "Toolyard cannot read its records. Its log has the cause.",
            ),
        }
    }
}

impl Refusal {
    pub fn of_key(key: &Key, cause: Cause) -> Self {
        Self { cause, caller: Some((CallerKind::ApiKey, key.name.clone())) }
    }

    pub fn of_person(person: &Person, fault: TokenFault) -> Self {
        Self { cause: Cause::Token(fault), caller: Some((CallerKind::Oauth, person.name.clone())) }
    }

    pub fn token_fault(&self) -> Option<TokenFault> {
        if let Cause::Token(fault) = self.cause { Some(fault) } else { None }
    }

    /// Where OAuth is on, the challenge also says how to get a token.
    pub fn answer_at(self, served: &Served, site: &Site) -> Response {
        let mut response = self.into_response();
        if let Some(oauth) = &served.access.oauth
            && let Some(challenge) = response.headers_mut().get_mut(header::WWW_AUTHENTICATE)
        {
            let plain = challenge.to_str().unwrap_or_default();
            let comma = if plain.contains('=') { "," } else { "" };
            let metadata = site.resource_metadata_url(&served.slug);
            let mut whole = format!(r#"{plain}{comma} resource_metadata="{metadata}""#);
            if !oauth.scopes.is_empty() {
                whole += &format!(r#", scope="{}""#, oauth.scopes.join(" "));
            }
            *challenge = whole.try_into().expect("addresses and scopes are plain ASCII");
        }
        response
    }

    pub fn entry(&self, served: &Served) -> RecordedCall {
        let (caller_kind, caller) =
            self.caller.clone().unwrap_or((CallerKind::Anonymous, Arc::default()));
        let facts = CallFacts {
            caller_kind,
            caller,
            endpoint: served.slug.clone(),
            server_id: served.sharing().map(|_| served.id().to_owned()),
            method: String::new(),
            tool: None,
            outcome: CallOutcome::Refused,
            stage: None,
            reason: Some((self.cause.code(), self.cause.explain().1)),
            ask_id: None,
        };
        RecordedCall { facts, at: SystemTime::now(), duration: Duration::ZERO, payload: None }
    }
}

impl From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        Self { cause, caller: None }
    }
}

impl From<TokenFault> for Refusal {
    fn from(fault: TokenFault) -> Self {
        Cause::Token(fault).into()
    }
}

impl From<Unavailable> for Refusal {
    fn from(_: Unavailable) -> Self {
        Cause::Unavailable.into()
    }
}

/// A JSON-RPC error whose code is the status, which lies outside the codes that MCP reserves.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, message) = self.cause.explain();
        let error = json!({ "code": status.as_u16(), "message": message });
        let body = Json(json!({ "jsonrpc": "2.0", "id": null, "error": error }));
        let mut response = (status, [(header::CACHE_CONTROL, "no-store")], body).into_response();
        let headers = response.headers_mut();
        if let Cause::OverLimit(wait) = self.cause {
            headers.insert(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).into());
        }
        let challenge = match self.cause {
            Cause::Token(TokenFault::MissingScope) => r#"Bearer error="insufficient_scope""#,
            _ if status != StatusCode::UNAUTHORIZED => return response,
            Cause::Closed | Cause::NoCredential | Cause::NoToken => "Bearer",
            _ => r#"Bearer error="invalid_token""#,
        };
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static(challenge));
        response
    }
}
