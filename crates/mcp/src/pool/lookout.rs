//! Tells whoever keeps track of servers' tools what is seen of them.
//!
//! Only the lane that the console uses speaks for a server. A caller's own upstream may have other
//! tools for its state, and a legacy session may write them otherwise, so a list from those, like a
//! page that is passed on to a client, is only a reason to look.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};
use toolyard_api::{Failure, SeenTool};

use super::slots::{Slots, release};
use super::{Lane, Upstreams};
use crate::connection::{Connection, Definition};
use crate::json::Object;
use crate::{ListKind, Owner, Target, Trace, definition};

/// Between two readings, for a server that keeps saying that its list has changed.
const PAUSE: Duration = Duration::from_secs(1);

/// Each call names a saved server by its id. None is made for one where each person has their own
/// account, since what they are shown is theirs alone.
pub trait Lookout: Send + Sync {
    /// Whether no list or page with this hash has come from the server lately. Must not wait.
    fn is_news(&self, id: &str, hash: u64) -> bool;

    /// The server's whole list. Whoever asked for it waits for this.
    fn listed<'a>(
        &'a self,
        id: &'a str,
        target: &'a Arc<Target>,
        tools: Vec<SeenTool>,
    ) -> BoxFuture<'a, ()>;

    /// The server's list should be read again. Must not wait.
    fn doubt(&self, id: &str);

    /// The digest of each accepted tool, by name. It is empty when they cannot be read.
    fn accepted<'a>(&'a self, id: &'a str) -> BoxFuture<'a, HashMap<String, String>>;
}

/// The lookout, for one server.
pub struct Post<'a> {
    lookout: &'a dyn Lookout,
    id: &'a str,
    target: &'a Arc<Target>,
}

impl<'a> Post<'a> {
    pub fn at(lookout: &'a Option<Arc<dyn Lookout>>, target: &'a Arc<Target>) -> Option<Self> {
        let Owner::Server(id) = target.owner() else { return None };
        let lookout = lookout.as_deref().filter(|_| !target.transport.is_personal())?;
        Some(Self { lookout, id, target })
    }

    pub async fn report(&self, connection: &Connection, tools: &[Definition]) {
        let mask = &connection.journal().masks.credentials;
        let seen = tools.iter().map(|tool| definition::seen(tool, mask)).collect();
        self.lookout.listed(self.id, self.target, seen).await;
    }

    /// For a list that a client is waiting for: one that is known costs only its hash.
    pub async fn report_news(&self, lane: &Lane, connection: &Connection, tools: &[Definition]) {
        match self.is_news(tools.iter().map(|tool| &*tool.json)) {
            true if *lane == Lane::of(self.target) => self.report(connection, tools).await,
            true => self.lookout.doubt(self.id),
            false => {}
        }
    }

    /// For the result of a client's own `tools/list`.
    pub fn glimpse(&self, page: &RawValue) {
        let tools: Vec<&RawValue> = Object::of(page).read("tools").unwrap_or_default();
        if self.is_news(tools.into_iter()) {
            self.lookout.doubt(self.id);
        }
    }

    pub async fn accepted(&self) -> HashMap<String, String> {
        self.lookout.accepted(self.id).await
    }

    /// Reads the list whenever the server says that it has changed. It never returns, and it does
    /// not count as use of the upstream.
    pub async fn follow(&self, connection: &Arc<Connection>) {
        loop {
            connection.tools_changed().await;
            let listing =
                timeout(self.target.timeout, connection.list(ListKind::Tools, Trace::OFF));
            if let Ok(Ok(tools)) = listing.await {
                self.report(connection, &tools).await;
            }
            sleep(PAUSE).await;
        }
    }

    fn is_news<'t>(&self, tools: impl Iterator<Item = &'t RawValue>) -> bool {
        let mut hasher = DefaultHasher::new();
        self.target.fingerprint.hash(&mut hasher);
        tools.for_each(|tool| tool.get().hash(&mut hasher));
        self.lookout.is_news(self.id, hasher.finish())
    }
}

impl Upstreams {
    pub(crate) fn post<'a>(&'a self, target: &'a Arc<Target>) -> Option<Post<'a>> {
        Post::at(&self.0.settings.lookout, target)
    }

    /// Reads a server's tools for the lookout, and leaves the pool as it was: an upstream that was
    /// started for this is stopped, and one that was running is kept no longer for it.
    pub async fn inspect(&self, target: &Target) -> Result<(), Failure> {
        let (key, began) = ((target.owner.clone(), Lane::of(target)), Instant::now());
        let running_since_use = self.0.slots.lock().by_key.get(&key).and_then(|slot| {
            slot.link.as_ref().filter(|link| link.ended_at().is_none()).map(|_| slot.last_used)
        });
        let outcome = self.list(&target.for_inspection(), ListKind::Tools, Trace::OFF).await;
        let Slots { by_key, ending, .. } = &mut *self.0.slots.lock();
        if let Some(slot) = by_key.get_mut(&key)
            && slot.last_called.is_none_or(|called| called < began)
        {
            match (running_since_use, &slot.link) {
                (Some(last_used), _) => slot.last_used = last_used,
                // One that failed to start stays, since it keeps the next start from coming at once.
                (None, Some(link)) if link.open_connection().is_some() => {
                    release(&mut slot.link, ending);
                }
                (None, _) => {}
            }
        }
        outcome.map(drop)
    }
}
