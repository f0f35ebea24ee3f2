//! The write transaction. Writers take turns, so what one has checked still holds when it commits.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use tokio::sync::OwnedMutexGuard;
use toolyard_api::ProblemCode;

use crate::bounded::Transaction;
use crate::seal::Key;
use crate::{Error, Place, Result, Store, fold, master_key};

/// How long a writer waits in this process before it leaves the waiting to PostgreSQL.
const LONGEST_QUEUE: Duration = Duration::from_secs(30);

/// The ids of what a change has made, edited or deleted, as far as it bears on serving.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Touched {
    /// Changes were missed, so anything may have been touched.
    pub everything: bool,
    /// Servers, toolsets and agents.
    pub records: HashSet<String>,
    pub keys: HashSet<String>,
    pub users: HashSet<String>,
    pub grants: HashSet<String>,
    pub providers: HashSet<String>,
    /// Servers that were switched off or given another transport.
    pub retired: HashSet<String>,
    /// Servers that were deleted.
    pub deleted: HashSet<String>,
    /// Where an upstream account was connected or disconnected.
    pub accounts: HashSet<Place>,
    /// Whether any secret was edited or deleted.
    pub secrets: bool,
}

/// Keeps copies of what is stored, and so must hear of changes.
pub trait Listener: Send + Sync {
    /// The change is committed, by this process or another. It must not commit one itself.
    fn committed<'a>(&'a self, touched: &'a Touched) -> BoxFuture<'a, ()>;

    /// [`Store::is_current`] has just become false.
    fn fell_behind(&self);
}

/// Writes that take effect together on [`Change::commit`], and not at all when this is dropped.
#[must_use]
pub struct Change<'a> {
    store: &'a Store,
    transaction: Transaction,
    has_replaced_sealed: bool,
    pub(crate) touched: Touched,
    turn: Option<OwnedMutexGuard<()>>,
}

impl Store {
    /// A store has one listener, for good.
    pub fn set_listener(&self, listener: Weak<dyn Listener>) {
        assert!(self.listener.set(listener).is_ok(), "the store already has a listener");
    }

    pub async fn begin(&self) -> Result<Change<'_>> {
        let turn = self.take_turn().await;
        let mut transaction = self.pool().begin().await?;
        // This makes other processes wait too, and nothing is ever sealed under a retired key.
        let locked = sqlx::query("UPDATE master_key SET id = id WHERE fingerprint = $1")
            .bind(&self.key.fingerprint)
            .execute(&mut transaction)
            .await?;
        if locked.rows_affected() == 0 {
            return Err(master_key::rotated());
        }
        let touched = Touched::default();
        Ok(Change { store: self, transaction, has_replaced_sealed: false, touched, turn })
    }

    /// A writer whose connection was cut silently waits out its limit. PostgreSQL has dropped its
    /// lock before that, so later writers form a new queue.
    pub(crate) async fn take_turn(&self) -> Option<OwnedMutexGuard<()>> {
        let queue = || self.write_turn.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = queue().clone().lock_owned();
        if !self.is_shared() {
            return Some(waiting.await);
        }
        let turn = tokio::time::timeout(LONGEST_QUEUE, waiting).await;
        turn.inspect_err(|_| *queue() = Arc::default()).ok()
    }

    pub(crate) fn listener(&self) -> Option<Arc<dyn Listener>> {
        self.listener.get().and_then(Weak::upgrade)
    }

    pub(crate) async fn announce(&self, touched: &Touched) {
        if *touched != Touched::default()
            && let Some(listener) = self.listener()
        {
            listener.committed(touched).await;
        }
    }
}

impl<'a> Change<'a> {
    /// Returns once the change holds in this process.
    pub async fn commit(mut self) -> Result<()> {
        let is_news = self.touched != Touched::default();
        if is_news {
            self.publish(&self.store.feed).await?;
        }
        let Self { store, transaction, has_replaced_sealed, touched, turn } = self;
        let store = store.clone();
        // In a task, since a caller who leaves must not keep the listener from hearing of it.
        let committing = tokio::spawn(async move {
            if let Err(error) = transaction.commit().await {
                if is_news {
                    store.feed.doubt();
                }
                return Err(error.into());
            }
            if has_replaced_sealed && let Err(error) = store.database.erase_log().await {
                tracing::warn!(%error, "replaced values stay in the write-ahead log for now");
            }
            drop(turn);
            store.announce(&touched).await;
            Ok(())
        });
        committing.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }

    pub(crate) fn sql(&mut self) -> &mut Transaction {
        &mut self.transaction
    }

    pub(crate) fn key(&self) -> &'a Key {
        &self.store.key
    }

    /// Notes that a sealed value was replaced or deleted, so that the commit erases its last copy.
    /// A record's save is no such case: its revisions keep what it replaces.
    pub(crate) fn erase_replaced(&mut self) {
        self.has_replaced_sealed = true;
    }

    pub(crate) async fn refuse_if_full(&mut self, table: &'static str, most: usize) -> Result<()> {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")));
        let count: i64 = count.fetch_one(self.sql()).await?;
        if count < most as i64 {
            return Ok(());
        }
        let detail = format!("There are already {most} of these. Delete one first.");
        Err(Error::refused(ProblemCode::InvalidInput, detail))
    }

    /// Whether a row of `table` other than `id` has this name, however it is spelled.
    pub(crate) async fn is_name_taken(
        &mut self,
        table: &'static str,
        name: &str,
        id: &str,
    ) -> Result<bool> {
        let sql = format!("SELECT id FROM {table} WHERE name_key = $1 AND id <> $2");
        let other = sqlx::query(AssertSqlSafe(sql)).bind(fold(name)).bind(id);
        Ok(other.fetch_optional(self.sql()).await?.is_some())
    }
}
