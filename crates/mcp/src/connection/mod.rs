//! One conversation with one upstream, whatever carries it and whichever era it speaks.

mod changes;
mod diagnose;
mod handshake;
mod inbound;
mod last_read;
mod listing;
mod mirror;
mod pending;
mod pipe;
mod remote;
mod request;
mod rounds;
mod sign_in;
mod streams;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{Notify, OnceCell, Semaphore};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use toolyard_api::{Failure, LogSource, Stage};

pub use changes::{Hub, Topic, Watcher};
pub use diagnose::{stopping, timed_out};
pub use handshake::{Hello, Opening};
pub use inbound::{Audience, Question};
pub use last_read::Began;
pub use listing::{Definition, ListKind};
pub use pending::Party;
pub use remote::Remote;
pub use request::Call;
pub use sign_in::Account;

use crate::Trace;
use crate::journal::Journal;

/// Notices and answers on their way to a remote server. More means that it is not taking them.
const POSTS: usize = 2_048;
const POST_TIMEOUT: Duration = Duration::from_secs(10);

/// Why a request got no response.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The server certainly did not act on it, so a new connection may send it again.
    NotRun(Failure),
    Failed(Failure),
}

impl Fault {
    pub fn into_failure(self) -> Failure {
        let (Self::NotRun(failure) | Self::Failed(failure)) = self;
        failure
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// What a connection is given by whoever opens it.
#[derive(Clone)]
pub struct Context {
    pub journal: Arc<Journal>,
    pub hub: Arc<Hub>,
    pub tasks: TaskTracker,
    /// Whether all calls are one caller's, so that nothing can reach the wrong one.
    pub is_exclusive: bool,
    pub is_script: bool,
}

enum Wire {
    Pipe(pipe::Pipe),
    Remote(Box<Remote>),
}

pub struct Connection {
    context: Context,
    wire: Wire,
    hello: OnceLock<Hello>,
    pending: Mutex<pending::Pending>,
    /// When it stopped taking new calls.
    spent: OnceLock<Instant>,
    closed: CancellationToken,
    has_served: AtomicBool,
    posts: Semaphore,
    mirrors: mirror::Mirrors,
    following: changes::Following,
    tools_changed: Notify,
    last_read: last_read::LastRead,
    logging: OnceCell<()>,
}

impl Connection {
    pub fn remote(context: Context, remote: Remote) -> Arc<Self> {
        Self::new(context, Wire::Remote(Box::new(remote)))
    }

    fn new(context: Context, wire: Wire) -> Arc<Self> {
        Arc::new(Self {
            context,
            wire,
            hello: OnceLock::new(),
            pending: Mutex::default(),
            spent: OnceLock::new(),
            closed: CancellationToken::new(),
            has_served: AtomicBool::new(false),
            posts: Semaphore::new(POSTS),
            mirrors: Default::default(),
            following: Default::default(),
            tools_changed: Notify::new(),
            last_read: Default::default(),
            logging: OnceCell::new(),
        })
    }

    pub fn hello(&self) -> &Hello {
        self.hello.get().expect("a connection is handed out after its handshake")
    }

    pub fn journal(&self) -> &Journal {
        &self.context.journal
    }

    /// Whether a remote server remembers this connection between requests.
    pub fn has_session(&self) -> bool {
        matches!(&self.wire, Wire::Remote(remote) if remote.has_session())
    }

    /// Whether the server has answered anything beyond the handshake.
    pub fn has_served(&self) -> bool {
        self.has_served.load(Ordering::Relaxed)
    }

    /// Why it is closed.
    pub fn failure(&self) -> Option<Failure> {
        self.pending.lock().closed.clone()
    }

    pub fn spent_at(&self) -> Option<Instant> {
        self.spent.get().copied()
    }

    /// Has the pool replace this connection. Calls in flight go on.
    pub fn spend(&self) {
        self.spent.get_or_init(Instant::now);
    }

    /// Fails every call in flight, and stops the child or the streams.
    pub fn close(&self, failure: Failure) {
        self.spend();
        let waiters = self.pending.lock().close(&failure);
        for waiter in waiters {
            let _ = waiter.reply.send(Err(failure.clone()));
        }
        self.closed.cancel();
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    /// Returns once the server has said that its tools have changed, at once if it has since the
    /// last return.
    pub async fn tools_changed(&self) {
        self.tools_changed.notified().await;
    }

    fn stage(&self) -> Stage {
        if self.hello.get().is_some() { Stage::Call } else { Stage::Handshake }
    }

    /// Runs `work` in the background for as long as the connection is open.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        if let Ok(runtime) = Handle::try_current() {
            let work = self.closed.clone().run_until_cancelled_owned(work);
            self.context.tasks.spawn_on(work, &runtime);
        }
    }

    /// Sends a notification or a response without waiting, so that it can be done while dropping.
    /// It outlives the connection, since the last thing said is often a cancellation.
    fn post(self: &Arc<Self>, message: String, trace: Option<&Trace>) {
        self.journal().message(LogSource::Sent, &message, trace);
        if let Wire::Pipe(pipe) = &self.wire {
            let _ = pipe.send(&message);
        } else if let Ok(runtime) = Handle::try_current() {
            let connection = self.clone();
            let deliver = async move {
                if let (Wire::Remote(remote), Ok(_room)) =
                    (&connection.wire, connection.posts.try_acquire())
                {
                    let _ = tokio::time::timeout(POST_TIMEOUT, remote.notify(message)).await;
                }
            };
            self.context.tasks.spawn_on(deliver, &runtime);
        }
    }

    /// Tells a remote server that its session is over.
    pub async fn say_goodbye(&self) {
        if let Wire::Remote(remote) = &self.wire {
            remote.end_session().await;
        }
    }
}
