//! Decides which upstream a call gets: the running one, a new one, or for now none.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::task::TaskTracker;
use toolyard_api::{Failure, FailureCode, Stage, TransportKind};
use toolyard_runner::Runner;

use super::Pool;
use super::credentials::Credentials;
use super::link::Link;
use super::open::Opener;
use crate::connection::{Context, Hub, stopping};
use crate::expand::expand;
use crate::journal::{Attachment, Journal, RecentLog};
use crate::{Owner, Target, Trace};

/// Remote and local together. The runner has its own, lower limit on children.
const UPSTREAMS: usize = 20_000;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A call waits out this much of a pause, and is refused at once if more is left.
const BEARABLE_PAUSE: Duration = Duration::from_secs(1);

/// Which of a server's upstreams is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    /// Whose own upstream it is, for a server that has one for each caller.
    pub caller: Option<Arc<str>>,
    /// Whose account it is reached with, for a server where each person has their own.
    pub person: Option<Arc<str>>,
    /// Whether to begin with `initialize`, even if the server also speaks the modern era.
    pub prefers_legacy: bool,
}

impl Lane {
    /// The one that the console uses.
    pub fn of(target: &Target) -> Self {
        Self { caller: None, person: target.person.clone(), prefers_legacy: false }
    }
}

pub type Key = (Arc<Owner>, Lane);

#[derive(Default)]
pub struct Slots {
    /// In order, so that an edit finds one owner's lanes without looking at the others.
    pub by_key: BTreeMap<Key, Slot>,
    pub logs: HashMap<String, RecentLog>,
    /// The children that were let go and may not have ended yet.
    pub ending: Vec<TaskTracker>,
    made: u64,
}

pub struct Slot {
    pub link: Option<Arc<Link>>,
    pub hub: Arc<Hub>,
    pub last_used: Instant,
    /// The same, leaving out inspections and being watched.
    pub last_called: Option<Instant>,
    /// How many links in a row ended before they had answered a call.
    pub failures: u32,
    scratch: Arc<Scratch>,
    dislikes_probe: Arc<AtomicBool>,
}

/// Names a child's scratch folder. One caller's own folder is removed with their upstream.
pub struct Scratch {
    pub owner: String,
    remover: Option<(Runner, TaskTracker)>,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some((runner, tasks)) = self.remover.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let owner = std::mem::take(&mut self.owner);
            tasks.spawn_on(async move { runner.forget(&owner).await }, &runtime);
        }
    }
}

pub fn lanes_of<'s>(
    by_key: &'s mut BTreeMap<Key, Slot>,
    owner: &'s Arc<Owner>,
) -> impl Iterator<Item = (&'s Key, &'s mut Slot)> {
    by_key.range_mut((owner.clone(), Lane::default())..).take_while(move |(key, _)| key.0 == *owner)
}

/// Takes a link out of service. It ends when its last call has.
pub fn release(link: &mut Option<Arc<Link>>, ending: &mut Vec<TaskTracker>) -> Option<TaskTracker> {
    let link = link.take()?;
    if link.target.kind() != TransportKind::StreamableHttp && !link.is_busy() {
        ending.push(link.tasks.clone());
    }
    Some(link.tasks.clone())
}

enum Choice {
    Reuse(Arc<Link>),
    StartAt(Instant, u32),
}

impl Pool {
    pub async fn lease(
        self: &Arc<Self>,
        target: &Arc<Target>,
        lane: &Lane,
        trace: &Trace,
    ) -> Result<(Arc<Link>, Option<Attachment>), Failure> {
        let given = self.credentials(target, lane).await?;
        let key = (target.owner.clone(), lane.clone());
        let choose =
            |slots: &mut Slots| self.choose(slots.by_key.get_mut(&key), target, &given, trace);
        let choice = choose(&mut self.slots.lock())?;
        let link = match choice {
            Choice::Reuse(link) => link,
            Choice::StartAt(..) => {
                // Too slow to do while every other call waits for the lock.
                let (transport, masks) = expand(target, &given.values)?;
                let mut slots = self.slots.lock();
                match choose(&mut slots)? {
                    Choice::Reuse(link) => link,
                    Choice::StartAt(not_before, failures) => {
                        let journal = Journal::new(masks, log_of(&mut slots, &key));
                        let attachment = journal.attach(trace);
                        let slot = self.slot(&mut slots, &key, target)?;
                        let opener =
                            self.opener(slot, lane, target, transport, journal, not_before);
                        let opener = Opener { bearer: given.bearer.clone(), ..opener };
                        let link = Link::start(self, key, given, opener);
                        slot.failures = failures;
                        let mut earlier = slot.link.replace(link.clone());
                        release(&mut earlier, &mut slots.ending);
                        return Ok((link, attachment));
                    }
                }
            }
        };
        let attachment = link.journal.attach(trace);
        Ok((link, attachment))
    }

    fn choose(
        &self,
        slot: Option<&mut Slot>,
        target: &Target,
        given: &Credentials,
        trace: &Trace,
    ) -> Result<Choice, Failure> {
        let now = Instant::now();
        let Some(slot) = slot else { return Ok(Choice::StartAt(now, 0)) };
        slot.last_used = now;
        if !target.is_inspection {
            slot.last_called = Some(now);
        }
        let Some(link) = slot.link.as_ref().filter(|link| link.is_for(target, given)) else {
            return Ok(Choice::StartAt(now, 0));
        };
        let Some(ended_at) = link.ended_at() else {
            if Arc::strong_count(link) > self.settings.calls {
                let most = self.settings.calls;
                return Err(overloaded(format!("The server already has {most} calls in flight.")));
            }
            let is_usable = !link.has_expired(now);
            return Ok(if is_usable {
                Choice::Reuse(link.clone())
            } else {
                Choice::StartAt(now, 0)
            });
        };
        let has_served = link.open_connection().is_some_and(|connection| connection.has_served());
        let failures = if has_served { 1 } else { slot.failures.saturating_add(1) };
        // Trying a remote server again costs little, and so does finding the runner full.
        let failure = link.failure().filter(|failure| failure.code != FailureCode::Overloaded);
        let is_spared = trace.is_on() || target.kind() == TransportKind::StreamableHttp;
        match failure.filter(|_| !is_spared) {
            None => Ok(Choice::StartAt(now, failures)),
            Some(failure) => match ended_at + pause(failures) {
                at if at > now + BEARABLE_PAUSE => Err(failure),
                at => Ok(Choice::StartAt(at, failures)),
            },
        }
    }

    pub fn slot<'s>(
        self: &Arc<Self>,
        slots: &'s mut Slots,
        key: &Key,
        target: &Target,
    ) -> Result<&'s mut Slot, Failure> {
        if self.stop.is_cancelled() {
            return Err(stopping());
        }
        if slots.by_key.len() >= UPSTREAMS && !slots.by_key.contains_key(key) {
            return Err(overloaded(format!("There are already {UPSTREAMS} upstreams.")));
        }
        if slots.made == 0 {
            self.keep_tidy();
        }
        Ok(slots.by_key.entry(key.clone()).or_insert_with(|| {
            slots.made += 1;
            let owner = match (&*key.0, &key.1.caller) {
                (Owner::TestRun(user), _) => format!("test-{user}"),
                (Owner::Server(id), None) => id.clone(),
                (Owner::Server(id), Some(caller)) => format!("{id}/{caller}/{}", slots.made),
            };
            let is_own = key.1.caller.is_some() && target.kind() != TransportKind::StreamableHttp;
            let remover = is_own.then(|| (self.runner.clone(), self.tasks.clone()));
            Slot {
                link: None,
                hub: Arc::default(),
                last_used: Instant::now(),
                last_called: (!target.is_inspection).then(Instant::now),
                failures: 0,
                scratch: Arc::new(Scratch { owner, remover }),
                dislikes_probe: Arc::default(),
            }
        }))
    }

    fn opener(
        self: &Arc<Self>,
        slot: &mut Slot,
        lane: &Lane,
        target: &Arc<Target>,
        transport: toolyard_api::Transport,
        journal: Arc<Journal>,
        not_before: Instant,
    ) -> Opener {
        let is_same = |link: &Arc<Link>| link.target.fingerprint == target.fingerprint;
        let is_known = slot.link.as_ref().is_some_and(is_same);
        let dislikes_probe = is_known && slot.dislikes_probe.load(Ordering::Relaxed);
        slot.dislikes_probe = Arc::new(dislikes_probe.into());
        let context = Context {
            journal,
            hub: slot.hub.clone(),
            tasks: TaskTracker::new(),
            is_exclusive: lane.caller.is_some(),
            is_script: target.kind() == TransportKind::Script,
        };
        Opener {
            pool: Arc::downgrade(self),
            runner: self.runner.clone(),
            settings: self.settings.clone(),
            target: target.clone(),
            transport,
            bearer: None,
            context,
            scratch: slot.scratch.clone(),
            dislikes_probe: slot.dislikes_probe.clone(),
            prefers_legacy: lane.prefers_legacy,
            follows_failure: slot.link.as_ref().is_some_and(|link| link.failed_to_open()),
            not_before,
        }
    }
}

/// Every developer reads a server's log, so what it says to one person stays out of it.
fn log_of(slots: &mut Slots, (owner, lane): &Key) -> Option<RecentLog> {
    let (Owner::Server(id), None) = (&**owner, &lane.person) else { return None };
    Some(slots.logs.entry(id.clone()).or_default().clone())
}

/// None after one crash, then twice as long each time.
fn pause(failures: u32) -> Duration {
    let Some(doublings) = failures.checked_sub(2) else { return Duration::ZERO };
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE)
}

pub fn overloaded(message: String) -> Failure {
    Failure::new(Stage::Call, FailureCode::Overloaded, message)
}
