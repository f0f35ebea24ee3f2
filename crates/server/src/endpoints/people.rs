//! The people whom OAuth tokens stand for. Once a token has been used, it needs neither SQL nor a
//! signature check.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::json;
use sha2::{Digest, Sha256};
use toolyard_api::{BUILTIN, OauthAccess, TokenFault};
use toolyard_auth::issuer::ACCESS_PREFIX;
use toolyard_auth::provider::{Claims, Keys, Verified};
use toolyard_auth::{KeyHash, unix_now};
use toolyard_authorizer::Auth;
use toolyard_oauth::Http;
use toolyard_store::{AccessToken, Error, LinkedUser, Result, Store, Touched, identity_name};

use super::cache::{Cache, Source};
use super::directory::Served;
use super::refusal::{Cause, Refusal};
use crate::activity::{PERSON, Recorder};
use crate::web::site::Site;

/// How long a signature check is remembered, after which the provider must still have the key.
const REMEMBERED_SECONDS: u64 = 60;
/// The text of one provider's remembered tokens.
const REMEMBERED_BYTES: usize = 8 << 20;

/// One token's person.
#[derive(Clone)]
pub struct Person {
    /// As the relay knows the caller. It is the same for all their tokens, so a session outlives one.
    pub id: Arc<str>,
    pub name: Arc<str>,
    /// Absent for someone whom only an outside provider knows.
    pub user_id: Option<Arc<str>>,
    pub auth: Arc<Auth>,
    /// In Unix seconds.
    pub expires_at: u64,
}

pub struct People {
    issued: Arc<Cache<IssuedTokens>>,
    providers: Arc<Cache<Providers>>,
    users: Arc<Cache<LinkedUsers>>,
    activity: Arc<Recorder>,
}

impl People {
    pub fn new(store: &Store, activity: &Arc<Recorder>, http: Http, site: Site) -> Self {
        let issued = IssuedTokens { store: store.clone(), activity: activity.clone(), site };
        Self {
            issued: Cache::new(issued),
            providers: Cache::new(Providers { store: store.clone(), http }),
            users: Cache::new(LinkedUsers(store.clone())),
            activity: activity.clone(),
        }
    }

    /// `now` is in Unix seconds.
    pub async fn check(
        &self,
        served: &Served,
        token: &str,
        now: u64,
    ) -> Result<Arc<Person>, Refusal> {
        match &served.access.oauth {
            None => Err(TokenFault::OauthOff.into()),
            Some(oauth) if oauth.is_builtin() => self.check_issued(served, oauth, token, now).await,
            Some(oauth) => self.check_outside(served, oauth, token, now).await,
        }
    }

    async fn check_issued(
        &self,
        served: &Served,
        oauth: &OauthAccess,
        token: &str,
        now: u64,
    ) -> Result<Arc<Person>, Refusal> {
        if !token.starts_with(ACCESS_PREFIX) {
            return Err(TokenFault::WrongIssuer.into());
        }
        let store = &self.issued.source().store;
        let issued = self.issued.find(store, KeyHash::of_any(token).as_str()).await?;
        let Issued { token, person } = &*issued.ok_or(TokenFault::Revoked)?;
        let fault = if token.user.disabled {
            TokenFault::Disabled
        } else if token.expires_at <= now {
            TokenFault::Expired
        } else if token.record_id != served.id() {
            TokenFault::WrongAudience
        } else if !oauth.admits_user(&token.user.id, token.user.role) {
            TokenFault::NotAllowed
        } else if !oauth.is_covered_by(&token.scope) {
            TokenFault::MissingScope
        } else {
            return Ok(person.clone());
        };
        Err(Refusal::of_person(person, fault))
    }

    async fn check_outside(
        &self,
        served: &Served,
        oauth: &OauthAccess,
        token: &str,
        now: u64,
    ) -> Result<Arc<Person>, Refusal> {
        if token.starts_with(ACCESS_PREFIX) {
            return Err(TokenFault::WrongIssuer.into());
        }
        let provider = self.providers.get(&oauth.provider).await?.ok_or(Cause::Unavailable)?;
        let hash = Sha256::digest(token).into();
        let signed = match provider.recall(&hash, now) {
            Some(signed) => signed,
            None => Box::pin(provider.verify(token, hash, &self.activity)).await?,
        };
        let Signed { verified, person, identity, .. } = &*signed;
        let refusal = |fault| Refusal::of_person(person, fault);
        verified.check(oauth.audience.as_deref().unwrap_or(&served.url), now).map_err(refusal)?;
        let user = self.users.get(identity).await?;
        if user.as_ref().is_some_and(|user| user.is_disabled) {
            return Err(refusal(TokenFault::Disabled));
        }
        let is_left_to_authorizer = oauth.people.is_empty() && served.endpoint.authorizer.is_some();
        if !(oauth.everyone || is_left_to_authorizer || oauth.people.contains(&verified.subject)) {
            return Err(refusal(TokenFault::NotAllowed));
        }
        if !oauth.is_covered_by(&verified.scope) {
            return Err(refusal(TokenFault::MissingScope));
        }
        let Some(user) = user else { return Ok(person.clone()) };
        let user_id = Some(user.id.as_str().into());
        Ok(Arc::new(Person { user_id, ..Person::clone(person) }))
    }

    pub async fn catch_up(&self, touched: &Touched) {
        let &Touched { everything, ref users, ref grants, ref providers, .. } = touched;
        if everything || !users.is_empty() || !grants.is_empty() {
            let is_stale = |Issued { token, .. }: &Issued| {
                everything || grants.contains(&token.grant_id) || users.contains(&token.user.id)
            };
            self.issued.renew(is_stale).await;
        }
        if everything || !users.is_empty() {
            self.users.renew(|user| everything || users.contains(&user.id)).await;
        }
        if everything || !providers.is_empty() {
            self.providers.renew(|provider| everything || providers.contains(&provider.id)).await;
        }
    }
}

fn auth(provider_id: &str, claims: &Claims) -> Arc<Auth> {
    Auth::new(&json!({ "type": "oauth", "providerId": provider_id, "claims": claims }))
}

/// The built-in server's access tokens, by hash.
struct IssuedTokens {
    store: Store,
    activity: Arc<Recorder>,
    site: Site,
}

struct Issued {
    token: AccessToken,
    person: Arc<Person>,
}

impl Source for IssuedTokens {
    type Entry = Issued;

    async fn load(&self, hash: &str) -> Result<Option<Issued>> {
        let Some(token) = self.store.access_token(hash).await? else { return Ok(None) };
        let user = &token.user;
        let claims = [
            ("iss", json!(self.site.to_string())),
            ("sub", json!(user.id)),
            ("aud", json!(self.site.endpoint_url(&token.slug))),
            ("exp", json!(token.expires_at)),
            ("client_id", json!(token.client_id)),
            ("scope", json!(token.scope)),
            ("preferred_username", json!(user.username)),
            ("role", json!(user.role)),
            ("email", json!(user.email)),
        ];
        let known = claims.into_iter().filter(|(_, value)| !value.is_null());
        let name: Arc<str> = user.username.as_str().into();
        let person = Person {
            id: self.activity.labels.give(&format!("{PERSON}{}", user.id), name.clone()),
            name,
            user_id: Some(user.id.as_str().into()),
            auth: auth(BUILTIN, &known.map(|(name, value)| (name.to_owned(), value)).collect()),
            expires_at: token.expires_at,
        };
        Ok(Some(Issued { token, person: Arc::new(person) }))
    }

    async fn names(&self) -> Result<Vec<String>> {
        self.store.access_token_hashes().await
    }
}

/// By id.
struct Providers {
    store: Store,
    http: Http,
}

struct Provider {
    id: String,
    issuer: String,
    keys: Keys,
    remembered: RwLock<Remembered>,
}

#[derive(Default)]
struct Remembered {
    by_hash: HashMap<[u8; 32], Arc<Signed>>,
    bytes: usize,
}

/// A token that the provider has signed.
struct Signed {
    verified: Verified,
    person: Arc<Person>,
    identity: String,
    /// In Unix seconds.
    checked_at: u64,
}

impl Source for Providers {
    type Entry = Provider;

    async fn load(&self, id: &str) -> Result<Option<Provider>> {
        Ok(Error::unless_missing(self.store.provider(id).await)?.map(|record| Provider {
            id: record.id,
            keys: Keys::new(self.http.clone(), record.issuer.clone()),
            issuer: record.issuer,
            remembered: RwLock::default(),
        }))
    }

    async fn names(&self) -> Result<Vec<String>> {
        Ok(self.store.providers().await?.into_iter().map(|provider| provider.id).collect())
    }
}

impl Provider {
    fn recall(&self, hash: &[u8; 32], now: u64) -> Option<Arc<Signed>> {
        let signed = self.remembered.read().by_hash.get(hash).cloned();
        signed.filter(|signed| now < signed.checked_at + REMEMBERED_SECONDS)
    }

    async fn verify(
        &self,
        token: &str,
        hash: [u8; 32],
        activity: &Recorder,
    ) -> Result<Arc<Signed>, TokenFault> {
        let (verified, claims) = self.keys.verify(token).await?;
        let identity = identity_name(&self.issuer, &verified.subject);
        let email = claims.get("email").and_then(|email| email.as_str());
        let name: Arc<str> = email.unwrap_or(&verified.subject).into();
        let id = format!("{PERSON}{}", KeyHash::of_any(&identity).as_str());
        let person = Arc::new(Person {
            id: activity.labels.give(&id, name.clone()),
            name,
            user_id: None,
            auth: auth(&self.id, &claims),
            expires_at: verified.expires_at,
        });
        let signed = Arc::new(Signed { verified, person, identity, checked_at: unix_now() });
        let mut remembered = self.remembered.write();
        if remembered.bytes > REMEMBERED_BYTES {
            *remembered = Remembered::default();
        }
        remembered.bytes += token.len();
        remembered.by_hash.insert(hash, signed.clone());
        Ok(signed)
    }
}

/// The users who have signed in through a provider, by issuer and subject.
struct LinkedUsers(Store);

impl Source for LinkedUsers {
    type Entry = LinkedUser;

    async fn load(&self, identity: &str) -> Result<Option<LinkedUser>> {
        self.0.linked_user(identity).await
    }

    async fn names(&self) -> Result<Vec<String>> {
        self.0.identity_names().await
    }
}
