//! One upstream from its start to its end. It ends when the pool and the last call let go of it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::select;
use parking_lot::Mutex;
use tokio::sync::SetOnce;
use tokio::time::Instant;
use tokio_util::sync::DropGuard;
use tokio_util::task::TaskTracker;
use toolyard_api::Failure;

use super::Pool;
use super::credentials::Credentials;
use super::lookout::Post;
use super::open::Opener;
use super::slots::{Key, Lane};
use crate::Target;
use crate::connection::{Connection, stopping};
use crate::journal::Journal;

const YOUTH: Duration = Duration::from_secs(10);

type Opened = Result<Arc<Connection>, (Failure, Instant)>;

pub struct Link {
    pub key: Key,
    pub target: Arc<Target>,
    pub journal: Arc<Journal>,
    /// Waiting on it ends when the child has.
    pub tasks: TaskTracker,
    credentials: Credentials,
    opened: Arc<SetOnce<Opened>>,
    born: Instant,
    expiry: Mutex<Option<Instant>>,
    _release: DropGuard,
}

impl Link {
    /// The start goes on if its callers give up, so that a slow install is done for the next one.
    pub fn start(
        pool: &Arc<Pool>,
        key: Key,
        credentials: Credentials,
        opener: Opener,
    ) -> Arc<Self> {
        let released = pool.stop.child_token();
        let speaks_for_server = key.1 == Lane::of(&opener.target);
        let link = Arc::new(Self {
            key,
            target: opener.target.clone(),
            journal: opener.context.journal.clone(),
            tasks: opener.context.tasks.clone(),
            credentials,
            opened: Arc::default(),
            born: Instant::now(),
            expiry: Mutex::default(),
            _release: released.clone().drop_guard(),
        });
        let opened = link.opened.clone();
        pool.tasks.spawn(async move {
            let mut begun = None;
            let outcome = released.run_until_cancelled(opener.open(&mut begun)).await;
            let outcome = outcome.unwrap_or_else(|| Err(stopping()));
            let mask = &opener.context.journal.masks.credentials;
            let outcome = outcome.map_err(|failure| (mask.failure(failure), Instant::now()));
            let _ = opened.set(outcome);
            if let Some(Ok(connection)) = opened.get() {
                connection.follow_all();
                if opener.follows_failure {
                    connection.hub().announce_lists();
                }
                let post = Post::at(&opener.settings.lookout, &opener.target);
                let following = async {
                    match post.filter(|_| speaks_for_server) {
                        Some(post) => post.follow(connection).await,
                        None => std::future::pending().await,
                    }
                };
                let (closed, following) = (pin!(connection.closed()), pin!(following));
                released.run_until_cancelled(select(closed, following)).await;
            }
            if let Some(connection) = begun {
                connection.close(stopping());
                connection.say_goodbye().await;
            }
            opener.context.tasks.close();
            opener.context.tasks.wait().await;
        });
        link
    }

    pub async fn connection(&self) -> Result<&Arc<Connection>, Failure> {
        self.opened.wait().await.as_ref().map_err(|(failure, _)| failure.clone())
    }

    pub fn open_connection(&self) -> Option<&Arc<Connection>> {
        self.opened.get()?.as_ref().ok()
    }

    pub fn failed_to_open(&self) -> bool {
        self.opened.get().is_some_and(Result::is_err)
    }

    pub fn is_for(&self, target: &Target, credentials: &Credentials) -> bool {
        self.target.fingerprint == target.fingerprint && self.credentials == *credentials
    }

    pub fn is_young(&self) -> bool {
        self.born.elapsed() < YOUTH
    }

    /// When it failed to start or stopped taking calls.
    pub fn ended_at(&self) -> Option<Instant> {
        match self.opened.get()? {
            Ok(connection) => connection.spent_at(),
            Err((_, at)) => Some(*at),
        }
    }

    /// Why it ended, masked, if it was through a fault of its own.
    pub fn failure(&self) -> Option<Failure> {
        match self.opened.get()? {
            Ok(connection) => Some(self.journal.masks.credentials.failure(connection.failure()?)),
            Err((failure, _)) => Some(failure.clone()),
        }
    }

    pub fn expire_by(&self, deadline: Instant) {
        self.expiry.lock().get_or_insert(deadline);
    }

    pub fn has_expired(&self, now: Instant) -> bool {
        self.expiry.lock().is_some_and(|expiry| expiry <= now)
    }

    /// Whether anyone but the pool holds it.
    pub fn is_busy(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1
    }
}
