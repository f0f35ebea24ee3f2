//! The one access check. It has no effects, so it is also run again while a request is open.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::extract::Request;
use http::Method;
use toolyard_api::TokenFault;
use toolyard_auth::{KeyHash, unix_now};
use toolyard_authorizer::Auth;
use toolyard_mcp::relay::Caller;

use super::Endpoints;
use super::directory::Served;
use super::keys::Key;
use super::people::Person;
use super::refusal::{Cause, Refusal};
use crate::rest::bearer;

/// What a request presents. A cookie is never one.
#[derive(Default)]
pub struct Credential {
    key: Option<KeyHash>,
    token: Option<Token>,
    /// Something was presented, even if it is neither of those.
    is_given: bool,
}

struct Token {
    text: Box<str>,
    /// When a call arrived, in Unix seconds. Cutting it off as its token expires would have the
    /// client run it again. None for a stream of changes, which does end then.
    arrived: Option<u64>,
}

impl Credential {
    /// `Authorization` may belong to a proxy in front, so a key in either header is taken.
    pub fn of(request: &Request, served: &Served) -> Self {
        let headers = request.headers();
        let own = headers.get("x-api-key").map(|value| value.to_str().unwrap_or_default().trim());
        let given = [own, bearer(headers)];
        let key = given.into_iter().flatten().find_map(KeyHash::of);
        let token =
            given[1].filter(|text| served.access.oauth.is_some() && KeyHash::of(text).is_none());
        let token = token.map(|text| {
            let listens = request.method() == Method::GET
                || headers.get("mcp-method").is_some_and(|method| method == "subscriptions/listen");
            Token { text: text.into(), arrived: (!listens).then(unix_now) }
        });
        Self { key, token, is_given: given != [None, None] }
    }

    /// Whether a request that was let in with it ends when its pass expires.
    pub fn lapses(&self, pass: &Pass) -> bool {
        !matches!((pass, &self.token), (Pass::Person(_), Some(Token { arrived: Some(_), .. })))
    }
}

/// Who was let in, and how.
pub enum Pass {
    Public,
    Key(Arc<Key>),
    Person(Arc<Person>),
}

impl Pass {
    pub fn caller(&self) -> Caller {
        match self {
            Self::Public => Caller::Anonymous,
            Self::Key(key) => match key.grant.user_id.as_deref() {
                Some(person) => Caller::Person { id: key.id.clone(), person: person.into() },
                None => Caller::Known(key.id.clone()),
            },
            // Someone with no user yet has no account at any server, and is told where to connect.
            Self::Person(person) => Caller::Person {
                id: person.id.clone(),
                person: person.user_id.clone().unwrap_or_else(|| person.id.clone()),
            },
        }
    }

    pub fn auth(&self) -> Option<Arc<Auth>> {
        match self {
            Self::Public => None,
            Self::Key(key) => Some(key.auth.clone()),
            Self::Person(person) => Some(person.auth.clone()),
        }
    }

    pub fn expires_at(&self) -> Option<SystemTime> {
        match self {
            Self::Public => None,
            Self::Key(key) => key.grant.expires_at,
            Self::Person(person) => UNIX_EPOCH.checked_add(Duration::from_secs(person.expires_at)),
        }
    }
}

impl Endpoints {
    /// At a public endpoint, a caller whose credential opens nothing is anonymous. A bad OAuth
    /// token is still refused, since only that makes a client renew it.
    pub(super) async fn check(
        &self,
        served: &Served,
        credential: &Credential,
    ) -> Result<Pass, Refusal> {
        let (takes_keys, takes_tokens) = (served.access.api_key, served.access.oauth.is_some());
        let mut identified = match &credential.key {
            Some(hash) if takes_keys => {
                check_key(self.keys.find(self.store(), hash.as_str()).await?, served)
            }
            _ if takes_tokens => Err(Cause::NoToken.into()),
            _ if !takes_keys => Err(Cause::Closed.into()),
            _ if credential.is_given => Err(Cause::NotAKey.into()),
            _ => Err(Cause::NoCredential.into()),
        };
        if let (Err(_), Some(Token { text, arrived })) = (&identified, &credential.token) {
            let now = arrived.unwrap_or_else(unix_now);
            identified = self.people.check(served, text, now).await.map(Pass::Person);
        }
        identified.or_else(|refusal| {
            let is_anonymous = match refusal.token_fault() {
                None | Some(TokenFault::NotAllowed | TokenFault::MissingScope) => true,
                // It may be a shared token that the authorizer checks.
                Some(TokenFault::Malformed | TokenFault::WrongIssuer) => {
                    served.access.authorizer.is_some()
                }
                Some(_) => false,
            };
            (served.access.public && is_anonymous).then_some(Pass::Public).ok_or(refusal)
        })
    }
}

fn check_key(key: Option<Arc<Key>>, served: &Served) -> Result<Pass, Refusal> {
    let key = key.ok_or(Cause::UnknownKey)?;
    let cause = if key.grant.is_owner_disabled {
        Cause::OwnerDisabled
    } else if key.grant.expires_at.is_some_and(|at| at <= SystemTime::now()) {
        Cause::Expired
    } else if !key.grant.endpoints.contains(served.id()) {
        Cause::OutOfScope
    } else {
        return Ok(Pass::Key(key));
    };
    Err(Refusal::of_key(&key, cause))
}
