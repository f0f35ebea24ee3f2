//! The accounts at remote servers that require OAuth: finds the grant for each call, from memory.

mod held;
pub mod sign_in;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::task::TaskTracker;
use toolyard_api::{Failure, FailureCode};
use toolyard_mcp::oauth::{self, Bearer, Grant, Grants};
use toolyard_mcp::{Owner, Target};
use toolyard_store::{Place, Store, StoredGrant, Touched};

use self::held::{Held, Use};
use crate::vault::Vault;
use crate::web::site::Site;

#[derive(Clone)]
pub struct UpstreamAccounts(Arc<Keeper>);

struct Keeper {
    store: Store,
    vault: Arc<Vault>,
    site: Site,
    memory: Mutex<Memory>,
    /// Refreshes, which must be stored even if their caller leaves or the backend is stopping.
    tasks: TaskTracker,
}

#[derive(Default)]
struct Memory {
    /// Counts changes, so that what was read before one is not kept after it.
    generation: u64,
    /// What saved servers have, including nothing.
    by_place: HashMap<Place, Option<Arc<Held>>>,
    /// A grant is held only once, wherever it moves, so it is never refreshed twice.
    by_id: HashMap<String, Weak<Held>>,
}

impl UpstreamAccounts {
    pub fn new(store: Store, vault: Arc<Vault>, site: Site) -> Self {
        let (memory, tasks) = Default::default();
        Self(Arc::new(Keeper { store, vault, site, memory, tasks }))
    }

    /// A save may have dropped a server's grants, or moved one to it from any form.
    pub fn catch_up(&self, Touched { everything, records, users, accounts, .. }: &Touched) {
        let is_stale = |place: &Place| {
            *everything
                || accounts.contains(place)
                || place.server_id.as_ref().is_none_or(|id| records.contains(id))
                || place.person.as_ref().is_some_and(|id| users.contains(id))
        };
        let mut memory = self.0.memory.lock();
        memory.generation += 1;
        memory.by_place.retain(|place, _| !is_stale(place));
        memory.by_id.retain(|_, held| held.strong_count() > 0);
    }

    /// The grant that `person` reaches `target` with, and where it is.
    pub async fn stored(
        &self,
        target: &Target,
        person: &str,
    ) -> toolyard_store::Result<Option<(Place, StoredGrant<Grant>)>> {
        for place in places(target, person) {
            if let Some(stored) = self.0.store.upstream_grant(&place).await? {
                return Ok(Some((place, stored)));
            }
        }
        Ok(None)
    }

    /// Drops the grant, and gives whether its provider has revoked it too.
    pub async fn disconnect(&self, target: &Target, place: &Place) -> Result<bool, Failure> {
        let Some(held) = self.held_at(place).await? else { return Ok(true) };
        let dropped = self.using(held, target).remove(place).await?;
        let revoked = dropped.revoke().await;
        Ok(revoked
            .inspect_err(|failure| tracing::warn!(%failure, "a grant is not revoked"))
            .is_ok())
    }

    pub async fn close(&self) {
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }

    async fn held_at(&self, place: &Place) -> Result<Option<Arc<Held>>, Failure> {
        loop {
            let generation = {
                let memory = self.0.memory.lock();
                if let Some(found) = memory.by_place.get(place) {
                    return Ok(found.clone());
                }
                memory.generation
            };
            let stored = self.0.store.upstream_grant(place).await.map_err(unavailable)?;
            let mut memory = self.0.memory.lock();
            if memory.generation != generation {
                continue;
            }
            let held = stored.map(|stored: StoredGrant<Grant>| {
                let known = memory.by_id.entry(stored.id.clone()).or_default();
                let held = known.upgrade().unwrap_or_else(|| Held::new(stored));
                *known = Arc::downgrade(&held);
                held
            });
            // Any number of forms can be tried, and few get a grant.
            if held.is_some() || place.server_id.is_some() {
                memory.by_place.insert(place.clone(), held.clone());
            }
            return Ok(held);
        }
    }

    fn using(&self, held: Arc<Held>, target: &Target) -> Use {
        let settings = target.transport().oauth().cloned().unwrap_or_default();
        Use { keeper: self.0.clone(), held, settings, advice: self.advice(target) }
    }

    /// What a caller can do when there is no usable grant.
    fn advice(&self, target: &Target) -> String {
        match target.owner() {
            Owner::Server(id) if target.transport().is_personal() => {
                format!("Connect your account at {}/servers/{id}/account", self.0.site)
            }
            Owner::Server(_) => "A developer can connect it in the console.".to_owned(),
            Owner::TestRun(_) => "Connect an account to try it.".to_owned(),
        }
    }
}

impl Grants for UpstreamAccounts {
    fn find<'a>(
        &'a self,
        target: &'a Target,
        person: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Option<Arc<dyn Bearer>>, Failure>> {
        Box::pin(async move {
            for place in places(target, person.unwrap_or_default()) {
                if let Some(held) = self.held_at(&place).await? {
                    return Ok(Some(Arc::new(self.using(held, target)) as Arc<dyn Bearer>));
                }
            }
            let Some(_) = person else { return Ok(None) };
            let message =
                format!("Each person uses their own account here. {}", self.advice(target));
            Err(oauth::failure(FailureCode::SignInRequired, message))
        })
    }
}

/// Where a grant for `target` may be. A new one goes to the first. A form also runs with the grant
/// of the server that it was filled from, for as long as that fits.
pub fn places(target: &Target, person: &str) -> Vec<Place> {
    let transport = target.transport();
    match target.owner() {
        Owner::Server(id) => vec![Place::at_server(id, transport, person)],
        Owner::TestRun(person) => {
            let saved = target.form_of().map(|id| Place::at_server(id, transport, person));
            [Place::on_form(target.form_of(), transport, person)].into_iter().chain(saved).collect()
        }
    }
}

fn unavailable(error: impl std::fmt::Display) -> Failure {
    tracing::error!(%error, "cannot read or store a grant");
    let message = "The grant could not be read or stored. The backend's log has the cause.";
    oauth::failure(FailureCode::Provider, message)
}
