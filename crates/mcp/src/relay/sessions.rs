//! The table of legacy sessions: each bound to its endpoint and caller, and bounded in number.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use http::HeaderValue;
use parking_lot::Mutex;

use super::session::Session;
use super::{Caller, Shared};

const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// A full table frees this part of its places at once, since finding them looks at every session.
const FREED_PART: usize = 32;

type Table = HashMap<u128, Arc<Session>>;

#[derive(Default)]
pub struct Sessions(Mutex<Table>);

impl Sessions {
    pub fn find(
        &self,
        token: &HeaderValue,
        endpoint: &str,
        caller: &Caller,
    ) -> Option<Arc<Session>> {
        let id = u128::from_str_radix(token.to_str().ok()?, 16).ok()?;
        let session = self.0.lock().get(&id).cloned();
        let session = session.filter(|own| *own.endpoint == *endpoint && own.caller == *caller)?;
        session.note_use();
        Some(session)
    }

    /// Says whether there was room, or could be made.
    pub fn add(&self, session: &Arc<Session>, most: usize) -> bool {
        let (mut sessions, mut spared) = (self.0.lock(), Vec::new());
        if sessions.len() >= most {
            let ids = spare(&sessions, &session.caller, most.div_ceil(FREED_PART));
            spared.extend(ids.iter().filter_map(|id| sessions.remove(id)));
        }
        let has_room = sessions.len() < most;
        sessions.extend(has_room.then(|| (session.id, session.clone())));
        drop(sessions);
        spared.iter().for_each(|session| session.end());
        has_room
    }

    pub fn end(&self, session: &Session) {
        self.0.lock().remove(&session.id);
        session.end();
    }

    pub fn end_all(&self, is_out: &impl Fn(&str, &Caller) -> bool) {
        self.end_where(|session| is_out(&session.endpoint, &session.caller));
    }

    fn end_where(&self, is_over: impl Fn(&Arc<Session>) -> bool) {
        let ended: Vec<_> = self.0.lock().extract_if(|_, session| is_over(session)).collect();
        ended.iter().for_each(|(_, session)| session.end());
    }
}

/// Up to `wanted` sessions to give up. The callers who have the most lose the ones that they used
/// longest ago, so that no caller can push out the others. A busy one goes only alone, and only
/// for a newcomer who has fewer.
fn spare(sessions: &Table, newcomer: &Caller, wanted: usize) -> Vec<u128> {
    let mut by_worth: Vec<_> = sessions.values().map(|s| (s.is_busy(), s.last_used(), s)).collect();
    by_worth.sort_unstable_by_key(|&(is_busy, last_used, _)| Reverse((is_busy, last_used)));
    let mut counts = HashMap::from([(newcomer, 1_usize)]);
    let ranked = by_worth.into_iter().map(|(is_busy, _, session)| {
        let count = counts.entry(&session.caller).or_default();
        *count += 1;
        (*count, is_busy, session.id)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|&(rank, ..)| rank);
    if let Some(&(rank, true, id)) = ranked.last() {
        return Vec::from_iter((counts[newcomer] < rank).then_some(id));
    }
    let idle = ranked.into_iter().rev().take_while(|(_, is_busy, _)| !is_busy);
    idle.take(wanted).map(|(.., id)| id).collect()
}

pub async fn keep_tidy(relay: Weak<Shared>) {
    while let Some(relay) = relay.upgrade() {
        let idle = relay.limits.session_idle;
        relay.sessions.end_where(|session| {
            if session.is_busy() {
                session.note_use();
                return false;
            }
            session.rest(idle)
        });
        drop(relay);
        tokio::time::sleep(SWEEP_EVERY.min(idle)).await;
    }
}
