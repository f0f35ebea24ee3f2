//! Takes note of calls. They wait in a bounded queue, and one task writes them in batches.

mod health;
mod labels;
mod outcome;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use futures::future::BoxFuture;
pub use outcome::explain;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use toolyard_api::CallerKind;
use toolyard_auth::RateLimit;
use toolyard_mcp::relay::{FinishedCall, Observer, Outcome};
use toolyard_store::{CallFacts, Payload, RecordedCall, Retention};

use self::health::Health;
use self::labels::Labels;
use crate::app::App;
use crate::metrics::Metrics;

/// What the relay's id of a caller with an OAuth token starts with.
pub const PERSON: &str = "person-";
/// The same for someone who tries an agent in the console.
pub const CONSOLE: &str = "console-";

const WAITING_CALLS: usize = 100_000;
const WAITING_BYTES: usize = 64 << 20;
/// Anyone can be refused, so without a limit anyone could push the real calls out of the record.
const STRANGERS_REFUSALS_A_MINUTE: u32 = 60;
const KEYS_REFUSALS_A_MINUTE: u32 = 600;

pub struct Recorder {
    pub labels: Labels,
    pub health: Health,
    retention: Retention,
    metrics: Arc<Metrics>,
    queue: Mutex<Queue>,
    wake: Notify,
    strangers_refusals: RateLimit,
    keys_refusals: RateLimit,
    stop: CancellationToken,
    tasks: TaskTracker,
}

#[derive(Default)]
struct Queue {
    calls: Vec<RecordedCall>,
    payload_bytes: usize,
    dropped: u64,
    /// By the key's hash.
    key_uses: HashMap<Arc<str>, SystemTime>,
}

impl Queue {
    fn push(&mut self, mut call: RecordedCall) {
        if self.calls.len() >= WAITING_CALLS {
            self.dropped += 1;
            return;
        }
        if self.payload_bytes > WAITING_BYTES {
            call.payload = None;
        }
        self.payload_bytes += call.payload_bytes();
        self.calls.push(call);
    }
}

impl Recorder {
    pub fn new(retention: Retention, metrics: Arc<Metrics>) -> Self {
        let (labels, health, queue, wake, stop, tasks) = Default::default();
        let strangers_refusals = RateLimit::per_minute(STRANGERS_REFUSALS_A_MINUTE);
        let keys_refusals = RateLimit::per_minute(KEYS_REFUSALS_A_MINUTE);
        Self {
            labels,
            health,
            retention,
            metrics,
            queue,
            wake,
            strangers_refusals,
            keys_refusals,
            stop,
            tasks,
        }
    }

    pub fn start(app: &Arc<App>) {
        app.activity.tasks.spawn(writer::run(app.clone()));
    }

    /// Returns once all that waits has been written.
    pub async fn finish(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub fn record(&self, call: RecordedCall) {
        self.metrics.count_call(&call);
        self.enqueue(|queue| queue.push(call));
    }

    pub fn record_refusal(&self, call: RecordedCall) {
        let limit = match call.facts.caller_kind {
            CallerKind::Anonymous => &self.strangers_refusals,
            CallerKind::ApiKey | CallerKind::Oauth | CallerKind::User => &self.keys_refusals,
        };
        match limit.take(1, Instant::now()) {
            Ok(()) => self.record(call),
            Err(_) => {
                self.metrics.count_call(&call);
                self.enqueue(|queue| queue.dropped += 1);
            }
        }
    }

    pub fn note_key_use(&self, hash: Arc<str>, at: SystemTime) {
        self.enqueue(|queue| queue.key_uses.extend([(hash, at)]));
    }

    fn enqueue(&self, add: impl FnOnce(&mut Queue)) {
        add(&mut self.queue.lock());
        self.wake.notify_one();
    }

    fn entry(&self, call: FinishedCall) -> RecordedCall {
        let FinishedCall { at, duration, server_id, method, tool, arguments, result, .. } = call;
        let (outcome, stage, reason) = explain(call.outcome);
        let (caller_kind, caller) = match call.caller.id() {
            Some(id) if id.starts_with(PERSON) => (CallerKind::Oauth, self.labels.of(id)),
            Some(id) if id.starts_with(CONSOLE) => (CallerKind::User, self.labels.of(id)),
            Some(id) => (CallerKind::ApiKey, self.labels.of(id)),
            None => (CallerKind::Anonymous, Arc::default()),
        };
        let endpoint = self.labels.of(&call.endpoint);
        let facts = CallFacts {
            caller_kind,
            caller,
            endpoint,
            server_id,
            method,
            tool,
            outcome,
            stage,
            reason,
            ask_id: call.ask_id,
        };
        let has_payload = arguments.is_some() || result.is_some();
        let payload = has_payload.then(|| Box::new(Payload { arguments, result }));
        RecordedCall { facts, at, duration, payload }
    }
}

impl Observer for Recorder {
    fn observe(&self, mut calls: Vec<FinishedCall>, dropped: u64) -> BoxFuture<'_, ()> {
        self.health.observe(&calls);
        for denied in calls.extract_if(.., |call| matches!(call.outcome, Outcome::Denied(_))) {
            self.record_refusal(self.entry(denied));
        }
        let calls: Vec<_> = calls.into_iter().map(|call| self.entry(call)).collect();
        calls.iter().for_each(|call| self.metrics.count_call(call));
        self.enqueue(|queue| {
            queue.dropped += dropped;
            calls.into_iter().for_each(|call| queue.push(call));
        });
        Box::pin(async {})
    }
}
