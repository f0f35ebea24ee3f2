//! The pool: starts an upstream when it is needed, shares it, and stops it when it is not.

mod credentials;
mod link;
mod lookout;
mod open;
mod slots;
mod upkeep;
mod watch;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::dns::Resolve;
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use toolyard_api::{Failure, FailureCode, RawJson, Stage, Transport, TransportKind};
use toolyard_runner::Runner;

use self::link::Link;
pub use self::lookout::Lookout;
pub use self::slots::{Lane, overloaded};
pub use self::watch::Watch;
use crate::connection::{Call, Connection, Fault, timed_out};
use crate::json::Object;
use crate::mask::Masks;
use crate::oauth::Grants;
use crate::{ListKind, Owner, RecentLine, Secrets, Target, Trace};

#[derive(Clone)]
pub struct Settings {
    /// How long an upstream that nobody calls or watches is kept.
    pub idle: Duration,
    /// How long a child has for its handshake, unless its call timeout is longer.
    pub start: Duration,
    /// The same for a command such as `npx`, which may first have to download the server.
    pub first_install: Duration,
    /// How long a remote server may be silent after the probe before it is sent `initialize`.
    pub probe: Duration,
    /// Calls in flight on one upstream.
    pub calls: usize,
    /// Replaces the system's resolver.
    pub resolver: Option<Arc<dyn Resolve>>,
    /// Gives the tokens of remote servers that require OAuth.
    pub grants: Option<Arc<dyn Grants>>,
    /// Is told of the tools that saved servers list.
    pub lookout: Option<Arc<dyn Lookout>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            idle: Duration::from_secs(10 * 60),
            start: Duration::from_secs(20),
            first_install: Duration::from_secs(5 * 60),
            probe: Duration::from_secs(5),
            calls: 1_024,
            resolver: None,
            grants: None,
            lookout: None,
        }
    }
}

/// Every failure that it gives is masked. No result is.
#[derive(Clone)]
pub struct Upstreams(Arc<Pool>);

struct Pool {
    runner: Runner,
    secrets: Arc<dyn Secrets>,
    settings: Settings,
    /// Made on first use, since loading the system's certificates takes time and memory.
    client: OnceLock<Result<reqwest::Client, Failure>>,
    slots: Mutex<slots::Slots>,
    tasks: TaskTracker,
    stop: CancellationToken,
}

impl Upstreams {
    pub fn new(runner: Runner, secrets: Arc<dyn Secrets>) -> Self {
        Self::with_settings(runner, secrets, Settings::default())
    }

    pub fn with_settings(runner: Runner, secrets: Arc<dyn Secrets>, settings: Settings) -> Self {
        let (client, slots, tasks, stop) = Default::default();
        Self(Arc::new(Pool { runner, secrets, settings, client, slots, tasks, stop }))
    }

    /// Every page of a list. It is empty when the server does not offer that kind of thing.
    pub async fn list(
        &self,
        target: &Arc<Target>,
        kind: ListKind,
        trace: &Trace,
    ) -> Result<Vec<RawJson>, Failure> {
        let list = |connection: Arc<Connection>| async move {
            Ok((connection.list(kind, trace).await?, connection))
        };
        let (entries, connection) = self.run(target, &Lane::of(target), trace, list).await?;
        if let Some(post) = self.post(target).filter(|_| kind == ListKind::Tools) {
            post.report(&connection, &entries).await;
        }
        Ok(entries.into_iter().map(|entry| entry.json).collect())
    }

    /// Sends one request, whose `params` are an object. A JSON-RPC error is a failure. Dropping the
    /// future cancels the request upstream.
    pub async fn request(
        &self,
        target: &Arc<Target>,
        method: &str,
        params: &RawValue,
        trace: &Trace,
    ) -> Result<RawJson, Failure> {
        let params = Object::of(params);
        let log_level = trace.is_on().then_some("debug");
        let call = Call { log_level, ..Call::new(method, &params, trace) };
        let send = |connection: Arc<Connection>| async move {
            let reply = connection.call_to_completion(call).await?;
            reply.map_err(|error| connection.rejection(&error).into())
        };
        self.run(target, &Lane::of(target), trace, send).await
    }

    /// For a server that was edited, switched off or deleted. Calls in flight finish.
    pub fn retire(&self, server_id: &str) {
        self.0.retire(Owner::Server(server_id.to_owned()), |_| true);
    }

    /// Makes a person's next test run start anew. Calls in flight finish.
    pub fn retire_test_run(&self, user_id: &str) {
        self.0.retire(Owner::TestRun(user_id.to_owned()), |_| true);
    }

    /// For an account that was connected or disconnected: a person's own, or else the shared one.
    pub fn retire_account(&self, server_id: &str, person: Option<&str>) {
        self.0.retire(Owner::Server(server_id.to_owned()), |lane| lane.person.as_deref() == person);
    }

    /// For a deleted server: retires it, drops its log, and removes its scratch folder once its
    /// calls have finished.
    pub fn forget(&self, server_id: &str) {
        let endings = self.0.retire(Owner::Server(server_id.to_owned()), |_| true);
        self.0.clear(server_id);
        let (runner, owner) = (self.0.runner.clone(), server_id.to_owned());
        self.0.tasks.spawn(async move {
            futures::future::join_all(endings.iter().map(TaskTracker::wait)).await;
            runner.forget(&owner).await;
        });
    }

    /// A server's latest log lines, oldest first.
    pub fn recent_log(&self, server_id: &str) -> Vec<RecentLine> {
        let log = self.0.slots.lock().logs.get(server_id).cloned();
        log.map(|log| log.lock().iter().cloned().collect()).unwrap_or_default()
    }

    /// Fails the calls in flight, and returns once every child has ended.
    pub async fn shutdown(&self) {
        self.0.stop.cancel();
        self.0.slots.lock().by_key.clear();
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }

    /// A transport with its placeholders expanded, for a client other than this one.
    pub(crate) async fn expand(&self, target: &Target) -> Result<(Transport, Masks), Failure> {
        crate::expand::expand(target, &self.0.values(target).await?)
    }

    /// The one way to an upstream. Gives `work` a connection and the target's timeout, and a second
    /// connection if the first turns out to have been gone before anything ran.
    pub(crate) async fn run<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        target: &Arc<Target>,
        lane: &Lane,
        trace: &Trace,
        work: impl Fn(Arc<Connection>) -> F,
    ) -> Result<T, Failure> {
        let mut is_retry = false;
        loop {
            let (link, _attachment) = self.0.lease(target, lane, trace).await?;
            let connection = link.connection().await?;
            let deadline = Instant::now() + target.timeout;
            let is_script = target.kind() == TransportKind::Script;
            let mut runaway = Runaway { pool: &self.0, link: is_script.then_some(&link), deadline };
            let failure = match timeout_at(deadline, work(connection.clone())).await {
                Err(_) => {
                    timed_out(Stage::Call, target.timeout).with_output(connection.last_words())
                }
                Ok(outcome) => {
                    runaway.link = None;
                    match outcome {
                        Ok(value) => return Ok(value),
                        Err(Fault::NotRun(_)) if !std::mem::replace(&mut is_retry, true) => {
                            continue;
                        }
                        Err(fault) => fault.into_failure(),
                    }
                }
            };
            // The cause may have passed, but agents must not get a process for every call.
            if failure.code == FailureCode::ScriptLoad && (trace.is_on() || !link.is_young()) {
                self.0.discard(&link);
            }
            return Err(connection.journal().masks.credentials.failure(failure));
        }
    }
}

/// Replaces a script's process at the deadline of a call that never ended, whether or not its
/// caller waited that long. Nothing else stops an endless loop.
struct Runaway<'a> {
    pool: &'a Arc<Pool>,
    link: Option<&'a Arc<Link>>,
    deadline: Instant,
}

impl Drop for Runaway<'_> {
    fn drop(&mut self) {
        match self.link {
            Some(link) if self.deadline <= Instant::now() => self.pool.discard(link),
            Some(link) => link.expire_by(self.deadline),
            None => {}
        }
    }
}
