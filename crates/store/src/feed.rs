//! Tells this process's listener of the changes that other processes make.
//!
//! Each change is a row, which is polled for. Unlike a notification, a row is still there after an
//! outage, and every answer proves that nothing was missed until then.

use std::ops::DerefMut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sqlx::AnyConnection;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, timeout, timeout_at};

use crate::bounded::within;
use crate::column::{json, new_id};
use crate::database::postgres;
use crate::{Change, Result, Store, Touched, master_key};

const POLL: Duration = Duration::from_millis(200);
/// On SQLite the only other process is a command such as `reset-password`.
const POLL_ALONE: Duration = Duration::from_millis(750);
/// How long after it was asked for an answer vouches for what is kept in memory.
const TRUSTED: Duration = Duration::from_secs(1);
/// How long a request waits for the database, which bridges a restart.
const PATIENCE: Duration = Duration::from_secs(5);
/// A process that is further behind reloads everything.
const KEPT_CHANGES: i64 = 1_000;

pub(crate) struct Feed {
    /// Begins the marks of this process's own changes, which its listener has heard of already.
    origin: Mutex<String>,
    progress: watch::Sender<Progress>,
    wake: Notify,
    is_in_doubt: AtomicBool,
}

#[derive(Clone, Copy)]
struct Progress {
    /// Every change that was committed before this holds here.
    heard_until: Instant,
    is_failing: bool,
}

/// The place of a process in the feed.
struct Follower {
    store: Store,
    /// The number and the mark of the last change that was read.
    last: (i64, String),
    /// A busy pool cannot delay it, and one that hangs can be dropped. Polls that went round the
    /// pool would also keep all its connections from ever being idle.
    connection: Option<Connection>,
    /// Of PostgreSQL, when it was last connected to.
    incarnation: Option<String>,
}

type Connection = Box<dyn DerefMut<Target = AnyConnection> + Send>;

impl Default for Feed {
    fn default() -> Self {
        let progress = Progress { heard_until: Instant::now(), is_failing: false };
        let (wake, is_in_doubt) = Default::default();
        Self {
            origin: Mutex::new(new_id()),
            progress: watch::Sender::new(progress),
            wake,
            is_in_doubt,
        }
    }
}

impl Feed {
    /// Has the listener reload everything. A commit that failed may have had an effect, or have
    /// one yet, so from now on this process's earlier rows are taken for another's.
    pub fn doubt(&self) {
        *self.origin() = new_id();
        self.is_in_doubt.store(true, Relaxed);
    }

    fn origin(&self) -> MutexGuard<'_, String> {
        self.origin.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    /// Follows other processes' changes until the store is closed. Call it before anything that
    /// was read is kept.
    pub async fn follow(&self) -> Result<()> {
        let latest =
            sqlx::query_as("SELECT number, mark FROM changes ORDER BY number DESC LIMIT 1");
        let last = latest.fetch_optional(self.pool()).await?.unwrap_or_default();
        let mut follower =
            Follower { store: self.clone(), last, connection: None, incarnation: None };
        follower.poll().await?;
        let (store, closed) = (self.clone(), self.database.pool.close_event());
        tokio::spawn(async move {
            tokio::select! {
                () = closed => {}
                () = follower.run() => {}
                () = store.report_lapses(), if store.is_shared() => {}
            }
        });
        Ok(())
    }

    /// Whether what is kept in memory is at most a second behind the other replicas.
    pub fn is_current(&self) -> bool {
        !self.is_shared() || self.feed.progress.borrow().heard_until.elapsed() < TRUSTED
    }

    /// Waits until every change that other replicas have made so far holds here. Gives false when
    /// the database cannot be reached.
    pub async fn catch_up(&self) -> bool {
        if !self.is_shared() {
            return true;
        }
        let (asked, mut progress) = (Instant::now(), self.feed.progress.subscribe());
        if !progress.borrow().is_failing {
            self.feed.wake.notify_one();
        }
        let is_settled = |progress: &Progress| {
            progress.heard_until >= asked
                || (progress.is_failing && progress.heard_until.elapsed() > PATIENCE)
        };
        let settled = timeout(PATIENCE, progress.wait_for(is_settled)).await;
        matches!(settled, Ok(Ok(progress)) if progress.heard_until >= asked)
    }

    async fn report_lapses(&self) {
        let mut progress = self.feed.progress.subscribe();
        loop {
            let heard_until = progress.borrow().heard_until;
            let mut news = async || drop(progress.wait_for(|p| p.heard_until > heard_until).await);
            if timeout_at(heard_until + TRUSTED, news()).await.is_err() {
                self.listener().inspect(|listener| listener.fell_behind());
                news().await;
            }
        }
    }
}

impl Follower {
    async fn run(&mut self) {
        let feed = self.store.feed.clone();
        let pause = if self.store.is_shared() { POLL } else { POLL_ALONE };
        loop {
            let _ = timeout(pause, feed.wake.notified()).await;
            let was_failing = feed.progress.borrow().is_failing;
            match self.poll().await {
                Ok(()) if was_failing => tracing::info!("the database is back"),
                Ok(()) => {}
                Err(error) => {
                    if !was_failing {
                        tracing::error!(%error, "cannot follow the changes in the database");
                    }
                    feed.progress.send_modify(|progress| progress.is_failing = true);
                }
            }
        }
    }

    async fn poll(&mut self) -> Result<()> {
        let asked = Instant::now();
        let rows = self.read().await?;
        for touched in self.advance(rows) {
            self.store.announce(&touched).await;
        }
        self.store.feed.progress.send_replace(Progress { heard_until: asked, is_failing: false });
        Ok(())
    }

    /// The last change that was read, and those after it.
    async fn read(&mut self) -> Result<Vec<(i64, String, String)>> {
        let select = sqlx::query_as(
            "SELECT number, mark, CASE WHEN number > $1 THEN touched ELSE '{}' END FROM changes
             WHERE number >= $1 OR number = (SELECT MAX(number) FROM changes) ORDER BY number",
        );
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.attend().await?,
        };
        let rows = within(PATIENCE, select.bind(self.last.0).fetch_all(&mut **connection)).await?;
        self.connection = Some(connection);
        Ok(rows)
    }

    async fn attend(&mut self) -> Result<Connection> {
        let (store, pool) = (&self.store, &self.store.database.pool);
        if !store.is_shared() {
            return Ok(Box::new(pool.acquire().await?));
        }
        let attending = async {
            let mut connection = Box::new(postgres::attend(pool).await?);
            // The key can be rotated only while no such connection is open.
            let fingerprint = master_key::stored_fingerprint(&mut *connection).await?;
            if fingerprint.as_ref() != Some(&store.key.fingerprint) {
                return Err(master_key::rotated());
            }
            Ok((postgres::incarnation(&mut connection).await?, connection))
        };
        let (now, connection) = within(PATIENCE, async { Ok(attending.await) }).await??;
        // It may have lost a change that holds here already, and whose row was not yet read.
        if self.incarnation.as_ref().is_some_and(|before| *before != now) {
            store.feed.doubt();
        }
        self.incarnation = Some(now);
        Ok(Box::new(connection))
    }

    /// Gives what the listener has yet to hear.
    fn advance(&mut self, rows: Vec<(i64, String, String)>) -> Vec<Touched> {
        let feed = &self.store.feed;
        let is_unbroken = match rows.first() {
            None => self.last.0 == 0,
            Some((number, ..)) if self.last.0 == 0 => *number == 1,
            Some((_, mark, _)) => *mark == self.last.1,
        };
        let everything = || Touched { everything: true, ..Touched::default() };
        let mut news = Vec::new();
        if feed.is_in_doubt.swap(false, Relaxed) || !is_unbroken {
            news.push(everything());
        }
        self.last = Default::default();
        for (number, mark, touched) in rows {
            if !mark.starts_with(&*feed.origin()) {
                news.push(serde_json::from_str(&touched).unwrap_or_else(|_| everything()));
            }
            self.last = (number, mark);
        }
        news
    }
}

impl Change<'_> {
    pub(crate) async fn publish(&mut self, feed: &Feed) -> Result<()> {
        let insert = sqlx::query_scalar(
            "INSERT INTO changes (number, mark, touched)
             VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM changes), $1, $2) RETURNING number",
        );
        let mark = format!("{}{}", feed.origin(), new_id());
        let insert = insert.bind(mark).bind(json(&self.touched));
        let number: i64 = insert.fetch_one(self.sql()).await?;
        let prune = sqlx::query("DELETE FROM changes WHERE number <= $1");
        prune.bind(number - KEPT_CHANGES).execute(self.sql()).await?;
        Ok(())
    }
}
