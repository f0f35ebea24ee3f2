//! What a connection's tools were when they were last read, for as long as that can be trusted.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use toolyard_api::RawJson;

use super::{Connection, Definition, Topic};

/// For a server that changes its tools without saying so.
const TRUSTED: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct LastRead {
    doubts: AtomicU64,
    is_kept: AtomicBool,
    /// By name, and only those that someone has asked to have kept.
    tools: Mutex<HashMap<String, Tool>>,
    /// Calls that find it in doubt take turns, so that one reading serves them all.
    pub turn: tokio::sync::Mutex<()>,
}

struct Tool {
    json: RawJson,
    digest: String,
    began: Began,
}

/// When a reading began. It says nothing of what the server has announced since.
#[derive(Clone, Copy)]
pub struct Began {
    doubts: u64,
    at: Instant,
}

impl LastRead {
    /// The server has said that its tools have changed, or such a notice may have been missed.
    pub(super) fn doubt(&self) {
        self.doubts.fetch_add(1, Ordering::SeqCst);
    }

    pub(super) fn is_kept(&self) -> bool {
        self.is_kept.load(Ordering::SeqCst)
    }

    /// Whether the tool had this digest in a reading that is still to be trusted.
    pub fn shows(&self, name: &str, digest: &str) -> bool {
        self.tools.lock().get(name).is_some_and(|tool| {
            tool.digest == digest
                && tool.began.doubts == self.doubts.load(Ordering::SeqCst)
                && tool.began.at.elapsed() < TRUSTED
        })
    }

    /// Whether the tool is written as it was when it had this digest. If so it counts as read.
    pub fn renew(&self, tool: &Definition, digest: &str, began: Began) -> bool {
        let mut tools = self.tools.lock();
        let known = tools.get_mut(&tool.name);
        let same =
            known.filter(|known| known.digest == digest && known.json.get() == tool.json.get());
        same.map(|known| known.began = began).is_some()
    }

    pub fn keep(&self, tool: &Definition, digest: String, began: Began) {
        self.tools
            .lock()
            .insert(tool.name.clone(), Tool { json: tool.json.clone(), digest, began });
    }

    pub fn forget(&self, name: &str) {
        self.tools.lock().remove(name);
    }
}

impl Connection {
    pub fn last_read(&self) -> &LastRead {
        &self.last_read
    }

    /// Call this before the list is asked for. From then on a modern server is subscribed to,
    /// since it announces changes to no one else.
    pub fn begin_reading(self: &Arc<Self>) -> Began {
        if !self.last_read.is_kept.swap(true, Ordering::SeqCst) {
            drop(self.follow_later(Topic::Tools));
        }
        Began { doubts: self.last_read.doubts.load(Ordering::SeqCst), at: Instant::now() }
    }
}
