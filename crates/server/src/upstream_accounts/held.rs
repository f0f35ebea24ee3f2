//! A grant in use: renewed by one task of one replica at a time, and stored before its new token is sent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;
use toolyard_api::{Failure, FailureCode, OAuthSettings};
use toolyard_mcp::oauth::{self, Bearer, Challenge, Grant};
use toolyard_store::{Lease, Place, StoredGrant};

use super::{Keeper, unavailable};

/// How long a provider that failed is left alone, so that waiting calls do not each wait for it.
const PAUSE: Duration = Duration::from_secs(3);
/// Far longer than a refresh takes, so that it also covers a restart of the database.
const LEASE: Duration = Duration::from_secs(60);
/// How long a call with no usable token waits for another replica's refresh.
const LEASE_WAIT: Duration = Duration::from_secs(15);
const LEASE_POLL: Duration = Duration::from_millis(50);
const SAVE_AGAIN: Duration = Duration::from_secs(2);

pub struct Held {
    id: String,
    live: Arc<Mutex<Live>>,
}

struct Live {
    grant: Grant,
    token: Arc<SecretString>,
    has_ended: bool,
    /// Whether the store is behind. A refresh token that was rotated exists nowhere else then.
    is_unsaved: bool,
    setback: Option<(Instant, Failure)>,
    /// Keeps other replicas from the grant, from before it is changed until that is stored.
    lease: Option<Lease>,
}

impl Live {
    fn set(&mut self, grant: Grant) {
        (self.token, self.grant) = (Arc::new(grant.access_token().into()), grant);
    }
}

/// A grant as one server's settings use it.
#[derive(Clone)]
pub(super) struct Use {
    pub keeper: Arc<Keeper>,
    pub held: Arc<Held>,
    pub settings: OAuthSettings,
    pub advice: String,
}

impl Held {
    pub fn new(StoredGrant { id, grant, has_ended, .. }: StoredGrant<Grant>) -> Arc<Self> {
        let token = Arc::new(grant.access_token().into());
        let live = Live { grant, token, has_ended, is_unsaved: false, setback: None, lease: None };
        Arc::new(Self { id, live: Arc::new(Mutex::new(live)) })
    }
}

impl Use {
    /// Deletes the grant once no refresh is under way, and gives its last tokens.
    pub async fn remove(&self, place: &Place) -> Result<Grant, Failure> {
        let mut live = self.held.live.lock().await;
        self.take_over(&mut live, LEASE_WAIT).await?;
        let mut change = self.keeper.store.begin().await.map_err(unavailable)?;
        change.delete_upstream_grant(&self.held.id, place).await.map_err(unavailable)?;
        change.commit().await.map_err(unavailable)?;
        (live.has_ended, live.is_unsaved) = (true, false);
        self.hand_back(&mut live).await;
        // The tokens are revoked with the secret that they came with, if the new one is unusable.
        let _ = self.update_client(&mut live.grant).await;
        Ok(live.grant.clone())
    }

    async fn fresh_token(
        &self,
        refused: Option<&SecretString>,
    ) -> Result<Arc<SecretString>, Failure> {
        let mut live = self.held.live.clone().lock_owned().await;
        let is_refused = refused.is_some_and(|t| t.expose_secret() == live.token.expose_secret());
        if live.has_ended {
            return Err(self.ended());
        }
        if !is_refused && !live.is_unsaved && !live.grant.is_due() {
            return Ok(live.token.clone());
        }
        let this = self.clone();
        let renewal = async move {
            let renewed = this.renew(&mut live, is_refused).await;
            this.hand_back(&mut live).await;
            match renewed {
                _ if live.has_ended => Err(this.ended()),
                Err(failure) if is_refused || live.is_unsaved || live.grant.has_expired() => {
                    Err(failure)
                }
                _ => Ok(live.token.clone()),
            }
        };
        self.keeper.tasks.spawn(renewal).await.map_err(unavailable)?
    }

    async fn renew(&self, live: &mut Live, is_refused: bool) -> Result<(), Failure> {
        if let Some((_, failure)) = live.setback.as_ref().filter(|(at, _)| at.elapsed() < PAUSE) {
            return Err(failure.clone());
        }
        if !live.is_unsaved {
            let before = live.token.clone();
            let wait =
                if is_refused || live.grant.has_expired() { LEASE_WAIT } else { Duration::ZERO };
            if let Err(failure) = self.take_over(live, wait).await {
                live.setback = (!wait.is_zero()).then(|| (Instant::now(), failure.clone()));
                return Err(failure);
            }
            let is_new = before.expose_secret() != live.token.expose_secret();
            if live.has_ended || ((is_new || !is_refused) && !live.grant.is_due()) {
                return Ok(());
            }
            self.update_client(&mut live.grant).await?;
            match live.grant.renewed().await {
                Ok(grant) => live.set(grant),
                Err(failure) if failure.code == FailureCode::SignInAgain => {
                    tracing::info!(%failure, issuer = live.grant.issuer(), "a grant has ended");
                    live.has_ended = true;
                }
                Err(failure) => {
                    live.setback = Some((Instant::now(), failure.clone()));
                    return Err(failure);
                }
            }
        }
        self.save(live).await
    }

    /// Takes the lease, and then the grant as the last replica to change it has left it.
    async fn take_over(&self, live: &mut Live, wait: Duration) -> Result<(), Failure> {
        let (store, id, began) = (&self.keeper.store, &self.held.id, Instant::now());
        if !store.is_shared() || live.is_unsaved {
            return Ok(());
        }
        // One that a failure left here may have lapsed.
        self.hand_back(live).await;
        let name = format!("grant/{id}");
        loop {
            live.lease = store.lease(&name, LEASE).await.map_err(unavailable)?;
            if live.lease.is_some() {
                break;
            }
            if began.elapsed() >= wait {
                let message = "Another replica is renewing the sign-in. Try again shortly.";
                return Err(oauth::failure(FailureCode::Provider, message));
            }
            tokio::time::sleep(LEASE_POLL).await;
        }
        let stored = store.upstream_grant_by_id(id).await.map_err(unavailable)?;
        live.has_ended = stored.as_ref().is_none_or(|stored| stored.has_ended);
        if let Some(stored) = stored {
            live.set(stored.grant);
        }
        Ok(())
    }

    async fn hand_back(&self, live: &mut Live) {
        if let Some(lease) = live.lease.take_if(|_| !live.is_unsaved) {
            self.keeper.store.release(lease).await;
        }
    }

    /// What cannot be stored now is tried again unasked, before another replica takes over.
    async fn save(&self, live: &mut Live) -> Result<(), Failure> {
        let was_unsaved = std::mem::replace(&mut live.is_unsaved, true);
        let saved = self.write(live).await;
        if saved.is_err() && !was_unsaved {
            self.keeper.tasks.spawn(self.clone().keep_saving());
        }
        saved
    }

    async fn keep_saving(self) {
        loop {
            tokio::time::sleep(SAVE_AGAIN).await;
            let mut live = self.held.live.lock().await;
            if !live.is_unsaved || self.write(&mut live).await.is_ok() {
                return self.hand_back(&mut live).await;
            }
        }
    }

    async fn note_lacking(&self, live: &mut Live, scopes: &[String]) -> Result<(), Failure> {
        if live.grant.clone().note_lacking(scopes) {
            self.take_over(live, LEASE_WAIT).await?;
            live.grant.note_lacking(scopes);
            self.save(live).await?;
        }
        Ok(())
    }

    async fn write(&self, live: &mut Live) -> Result<(), Failure> {
        let mut change = self.keeper.store.begin().await.map_err(unavailable)?;
        let update = change.update_upstream_grant(&self.held.id, &live.grant, live.has_ended);
        let exists = update.await.map_err(unavailable)?;
        change.commit().await.map_err(unavailable)?;
        live.is_unsaved = false;
        live.has_ended |= !exists;
        Ok(())
    }

    /// The secret of a client that was entered may have been replaced since the sign-in.
    async fn update_client(&self, grant: &mut Grant) -> Result<(), Failure> {
        let client = &mut grant.request.client;
        if client.is_entered && client.id == self.settings.client_id {
            client.secret =
                super::sign_in::client_secret(&self.keeper.vault, &self.settings).await?;
        }
        Ok(())
    }

    fn ended(&self) -> Failure {
        let message = format!("Sign in again: its sign-in has ended. {}", self.advice);
        oauth::failure(FailureCode::SignInAgain, message)
    }
}

impl Bearer for Use {
    fn id(&self) -> &str {
        &self.held.id
    }

    fn token<'a>(
        &'a self,
        refused: Option<&'a SecretString>,
    ) -> BoxFuture<'a, Result<Arc<SecretString>, Failure>> {
        Box::pin(self.fresh_token(refused))
    }

    /// A grant that its provider still renews is kept: the server's refusal may pass.
    fn challenged<'a>(&'a self, challenge: &'a Challenge) -> BoxFuture<'a, Failure> {
        Box::pin(async move {
            if !challenge.wants_more_scope {
                let message = format!("Sign in again: it refuses a new token. {}", self.advice);
                return oauth::failure(FailureCode::SignInAgain, message);
            }
            let mut live = self.held.live.lock().await;
            let noted = self.note_lacking(&mut live, &challenge.scopes).await;
            self.hand_back(&mut live).await;
            if let Err(failure) = noted {
                return failure;
            }
            let message = format!("It needs consent to more than was granted. {}", self.advice);
            oauth::failure(FailureCode::MoreScope, message).about(challenge.scopes.join(" "))
        })
    }
}
