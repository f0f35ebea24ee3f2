//! Takes upstreams out of service: idle ones, edited ones, and one to make room for another.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::task::TaskTracker;
use toolyard_api::TransportKind;

use super::Pool;
use super::link::Link;
use super::slots::{Lane, Slots, lanes_of, release};
use crate::{Owner, Trace};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
/// After this many failures in a row, only a call starts a watched server again.
const REVIVALS: u32 = 8;

impl Pool {
    /// Gives what to wait on for the upstreams' end.
    pub fn retire(&self, owner: Owner, is_meant: impl Fn(&Lane) -> bool) -> Vec<TaskTracker> {
        let (owner, mut endings, mut hubs) = (Arc::new(owner), Vec::new(), Vec::new());
        let mut slots = self.slots.lock();
        let Slots { by_key, ending, .. } = &mut *slots;
        for (_, slot) in lanes_of(by_key, &owner).filter(|(key, _)| is_meant(&key.1)) {
            endings.extend(release(&mut slot.link, ending));
            hubs.push(slot.hub.clone());
        }
        drop(slots);
        hubs.iter().for_each(|hub| hub.announce_lists());
        endings
    }

    /// Drops what is kept of a deleted server. No call will come for its slots, so only those that
    /// are still watched wait out their idle time.
    pub fn clear(&self, server_id: &str) {
        let deleted = Arc::new(Owner::Server(server_id.to_owned()));
        let Slots { by_key, logs, .. } = &mut *self.slots.lock();
        logs.remove(server_id);
        let unwatched = lanes_of(by_key, &deleted).filter(|(_, slot)| !slot.hub.is_watched());
        for key in unwatched.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            by_key.remove(&key);
        }
    }

    pub fn discard(&self, link: &Arc<Link>) {
        let Slots { by_key, ending, .. } = &mut *self.slots.lock();
        if let Some(slot) = by_key.get_mut(&link.key)
            && slot.link.as_ref().is_some_and(|current| Arc::ptr_eq(current, link))
        {
            release(&mut slot.link, ending);
        }
    }

    /// Gives a child that is ending: one already on its way out, or else the idle one that was
    /// used longest ago.
    pub fn make_room_for_child(&self) -> Option<TaskTracker> {
        let Slots { by_key, ending, .. } = &mut *self.slots.lock();
        ending.retain(is_running);
        if ending.is_empty() {
            let is_idle_child = |link: &Arc<Link>| {
                link.target.kind() != TransportKind::StreamableHttp
                    && link.open_connection().is_some()
                    && is_running(&link.tasks)
                    && !link.is_busy()
            };
            let idle =
                by_key.values_mut().filter(|slot| slot.link.as_ref().is_some_and(is_idle_child));
            release(&mut idle.min_by_key(|slot| slot.last_used)?.link, ending);
        }
        ending.pop()
    }

    pub fn keep_tidy(self: &Arc<Self>) {
        let (pool, every) = (Arc::downgrade(self), SWEEP_EVERY.min(self.settings.idle));
        self.tasks.spawn(self.stop.clone().run_until_cancelled_owned(async move {
            loop {
                tokio::time::sleep(every).await;
                let Some(pool) = pool.upgrade() else { return };
                pool.sweep();
            }
        }));
    }

    fn sweep(self: &Arc<Self>) {
        let now = Instant::now();
        let Slots { by_key, ending, .. } = &mut *self.slots.lock();
        ending.retain(is_running);
        by_key.retain(|(_, lane), slot| {
            let is_watched = slot.hub.is_watched();
            if let Some(link) = &slot.link {
                let is_starting = link.open_connection().is_none() && link.ended_at().is_none();
                let is_followed =
                    is_watched && link.open_connection().is_none_or(|open| open.is_followed());
                if link.is_busy() || is_starting || is_followed {
                    slot.last_used = now;
                }
                // Watchers make no call that would bring it back.
                if is_followed && link.ended_at().is_some() && slot.failures < REVIVALS {
                    let (pool, target, lane) = (self.clone(), link.target.clone(), lane.clone());
                    let revival =
                        async move { pool.lease(&target, &lane, Trace::OFF).await.is_ok() };
                    self.tasks.spawn(self.stop.clone().run_until_cancelled_owned(revival));
                }
                if link.has_expired(now) {
                    release(&mut slot.link, ending);
                }
            }
            let is_idle = now.saturating_duration_since(slot.last_used) > self.settings.idle;
            if is_idle {
                release(&mut slot.link, ending);
            }
            !is_idle || is_watched
        });
    }
}

fn is_running(tasks: &TaskTracker) -> bool {
    !(tasks.is_closed() && tasks.is_empty())
}
