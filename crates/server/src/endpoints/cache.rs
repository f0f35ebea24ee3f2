//! Keeps what calls need in memory, by name, from its first use until it changes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::RwLock;
use toolyard_auth::RateLimit;
use toolyard_store::{Result, Store};

const ENTRIES: usize = 20_000;
const LOGGED_A_MINUTE: u32 = 10;

pub trait Source: Send + Sync + 'static {
    type Entry: Send + Sync + 'static;

    fn load(&self, name: &str) -> impl Future<Output = Result<Option<Self::Entry>>> + Send;

    /// Every name that has an entry.
    fn names(&self) -> impl Future<Output = Result<Vec<String>>> + Send;
}

/// The source failed, and the log has the cause.
pub struct Unavailable;

type Found<T> = Result<Option<Arc<T>>, Unavailable>;

pub struct Cache<S: Source> {
    source: S,
    held: RwLock<Held<S::Entry>>,
    /// Loads and renewals take turns, so nothing read before a change is kept after it.
    turn: tokio::sync::Mutex<()>,
    hasher: RandomState,
    complaints: RateLimit,
}

struct Held<T> {
    entries: HashMap<Box<str>, Arc<T>>,
    /// The hash of every name that exists. It is read when the first unknown name is asked for, and
    /// answers all the others, however many a stranger makes up.
    existing: Option<HashSet<u64>>,
}

impl<S: Source> Cache<S> {
    pub fn new(source: S) -> Arc<Self> {
        Arc::new(Self {
            source,
            held: RwLock::new(Held { entries: HashMap::new(), existing: None }),
            turn: Default::default(),
            hasher: RandomState::new(),
            complaints: RateLimit::per_minute(LOGGED_A_MINUTE),
        })
    }

    pub fn source(&self) -> &S {
        &self.source
    }

    pub async fn get(self: &Arc<Self>, name: &str) -> Found<S::Entry> {
        if let Some(found) = self.recall(name) {
            return Ok(found);
        }
        // In a task, since a response that its caller has stopped reading would keep the turn.
        let (cache, name) = (self.clone(), name.to_owned());
        let loading = async move { cache.fetch(&name).await };
        tokio::spawn(loading).await.unwrap_or(Err(Unavailable))
    }

    /// For a name that another replica may have made a moment ago.
    pub async fn find(self: &Arc<Self>, store: &Store, name: &str) -> Found<S::Entry> {
        match self.get(name).await? {
            None if store.is_shared() => {
                Box::pin(store.catch_up()).await.then_some(()).ok_or(Unavailable)?;
                self.get(name).await
            }
            found => Ok(found),
        }
    }

    /// Call this after a change. Gives each stale entry with what has its name now, if anything.
    pub async fn renew(
        &self,
        is_stale: impl Fn(&S::Entry) -> bool,
    ) -> Vec<(Arc<S::Entry>, Option<Arc<S::Entry>>)> {
        let _turn = self.turn.lock().await;
        let stale: Vec<_> = {
            let mut held = self.held.write();
            held.existing = None;
            held.entries.extract_if(|_, entry| is_stale(entry)).collect()
        };
        let mut renewed = Vec::new();
        for (name, before) in stale {
            let after = self.load(&name).await;
            renewed.push((before, after.ok().flatten()));
        }
        renewed
    }

    /// None when only the source can tell.
    fn recall(&self, name: &str) -> Option<Option<Arc<S::Entry>>> {
        let held = self.held.read();
        if let Some(entry) = held.entries.get(name) {
            return Some(Some(entry.clone()));
        }
        (!held.existing.as_ref()?.contains(&self.hasher.hash_one(name))).then_some(None)
    }

    async fn fetch(&self, name: &str) -> Found<S::Entry> {
        let _turn = self.turn.lock().await;
        if let Some(found) = self.recall(name) {
            return Ok(found);
        }
        let entry = self.load(name).await?;
        if entry.is_none() {
            let names = self.read(self.source.names()).await?;
            let hashes = names.iter().map(|name| self.hasher.hash_one(name.as_str())).collect();
            self.held.write().existing = Some(hashes);
        }
        Ok(entry)
    }

    async fn load(&self, name: &str) -> Found<S::Entry> {
        let Some(entry) = self.read(self.source.load(name)).await?.map(Arc::new) else {
            return Ok(None);
        };
        let entries = &mut self.held.write().entries;
        if entries.len() >= ENTRIES {
            entries.retain(|_, entry| Arc::strong_count(entry) > 1);
        }
        entries.insert(name.into(), entry.clone());
        Ok(Some(entry))
    }

    async fn read<T>(&self, reading: impl Future<Output = Result<T>>) -> Result<T, Unavailable> {
        reading.await.map_err(|error| {
            if self.complaints.take(1, Instant::now()).is_ok() {
                tracing::error!(%error, "cannot read an endpoint or a key");
            }
            Unavailable
        })
    }
}
