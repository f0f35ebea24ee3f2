//! Keeps watch on servers: stores the tool lists that the pool sees, and runs health checks.

mod checks;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};
use tokio_util::sync::CancellationToken;
use toolyard_api::SeenTool;
use toolyard_mcp::{Lookout, Target};
use toolyard_store::{Error, Result, Sighting, Store, Touched};

use crate::app::App;
use crate::endpoints::target_of;

/// How long a list is taken to be known. Another replica may have stored a different one meanwhile.
const MEMORY: Duration = Duration::from_secs(60);
/// Lists and pages remembered for one server.
const HASHES: usize = 64;
/// Lists that are read again at once.
const READINGS: usize = 8;
/// Between two readings of one server's list.
const PAUSE: Duration = Duration::from_secs(2);

pub struct Watch {
    store: Store,
    app: OnceLock<Weak<App>>,
    /// By server id: since when, and the hashes of what it has listed.
    recent: Mutex<HashMap<String, (Instant, HashSet<u64>)>>,
    /// The servers whose lists are being read again, and whether that must be done once more.
    doubted: Mutex<HashMap<String, bool>>,
    readings: Semaphore,
    /// A record was saved, so a check may be due sooner.
    edited: Notify,
    stop: CancellationToken,
}

impl Watch {
    pub fn new(store: Store) -> Self {
        let (app, recent, doubted, edited, stop) = Default::default();
        Self { store, app, recent, doubted, readings: Semaphore::new(READINGS), edited, stop }
    }

    pub fn start(app: &Arc<App>) {
        app.watch.app.get_or_init(|| Arc::downgrade(app));
        app.watch.spawn(checks::run(app.clone()));
    }

    /// Call this before the upstreams are stopped, whose end would count as failed checks.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn catch_up(&self, touched: &Touched) {
        if touched.everything || !touched.records.is_empty() {
            self.recent.lock().retain(|id, _| !touched.everything && !touched.records.contains(id));
            self.edited.notify_one();
        }
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(work));
    }

    /// Gives whether there is one. When there is none, the next doubt starts a new reader.
    fn take_doubt(&self, id: &str) -> bool {
        let mut doubted = self.doubted.lock();
        let is_doubted = doubted.get_mut(id).is_some_and(std::mem::take);
        if !is_doubted {
            doubted.remove(id);
        }
        is_doubted
    }

    async fn keep(&self, id: &str, target: &Target, tools: &[SeenTool]) -> Result<()> {
        if self.store.knows_tools(id, tools).await? {
            return Ok(());
        }
        let server = self.store.server(id).await?;
        // A list from before an edit says nothing of the server as it is now.
        if server.record.transport == *target.transport() {
            let mut change = self.store.begin().await?;
            change.record_sighting(&server, Sighting::Listed(tools)).await?;
            change.commit().await?;
            // A list that was known before this one is news again.
            self.recent.lock().remove(id);
        }
        Ok(())
    }
}

impl Lookout for Watch {
    fn is_news(&self, id: &str, hash: u64) -> bool {
        let mut recent = self.recent.lock();
        match recent.get_mut(id) {
            Some((since, hashes)) if since.elapsed() < MEMORY && hashes.len() < HASHES => {
                hashes.insert(hash)
            }
            _ => {
                recent.insert(id.to_owned(), (Instant::now(), HashSet::from([hash])));
                true
            }
        }
    }

    /// In a task, since a caller who hangs up must not keep a change from being noticed.
    fn listed<'a>(
        &'a self,
        id: &'a str,
        target: &'a Arc<Target>,
        tools: Vec<SeenTool>,
    ) -> BoxFuture<'a, ()> {
        let (app, id, target) =
            (self.app.get().and_then(Weak::upgrade), id.to_owned(), target.clone());
        let keeping = tokio::spawn(async move {
            let Some(app) = app else { return };
            if let Err(error) = Error::unless_missing(app.watch.keep(&id, &target, &tools).await) {
                app.watch.recent.lock().remove(&id);
                tracing::error!(%error, "cannot store a server's tools");
            }
        });
        Box::pin(async { drop(keeping.await) })
    }

    fn doubt(&self, id: &str) {
        let is_first = self.doubted.lock().insert(id.to_owned(), true).is_none();
        if let Some(app) = self.app.get().and_then(Weak::upgrade).filter(|_| is_first) {
            self.spawn(read_again(app, id.to_owned()));
        }
    }

    fn accepted<'a>(&'a self, id: &'a str) -> BoxFuture<'a, HashMap<String, String>> {
        Box::pin(async move {
            let read = self.store.standing(id).await;
            let read = read.inspect_err(|error| tracing::error!(%error, "cannot read tools"));
            read.ok().and_then(|standing| standing.accepted).unwrap_or_default()
        })
    }
}

/// Reads a server's list until no doubt is left.
async fn read_again(app: Arc<App>, id: String) {
    let watch = &app.watch;
    loop {
        let turn = watch.readings.acquire().await;
        if !watch.take_doubt(&id) {
            return;
        }
        if let Ok(server) = app.store.server(&id).await
            && server.record.enabled
            && app.upstreams.inspect(&target_of(&server.record)).await.is_err()
        {
            // The next client that lists has it tried again.
            watch.recent.lock().remove(&id);
        }
        drop(turn);
        tokio::time::sleep(PAUSE).await;
    }
}
