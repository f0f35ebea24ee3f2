//! Tells an observer of every finished call, in batches and away from the call's own path.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use toolyard_api::{Denial, Failure, FailureCode, Stage};

use super::ask::Ask;
use super::{Caller, Endpoint};
use crate::connection::Call;
use crate::mask::{Masks, clip};
use crate::rpc::{self, Reply, RpcError};
use crate::{Owner, Target, json};

const BATCH_EVERY: Duration = Duration::from_millis(100);
/// What may wait for a slow observer.
const WAITING_CALLS: usize = 50_000;
const WAITING_BYTES: usize = 64 << 20;
const NAME_BYTES: usize = 256;
const PAYLOAD_BYTES: usize = 64 << 10;

pub trait Observer: Send + Sync {
    /// Takes the calls that have finished since the last batch, and the number that were dropped
    /// because too many were waiting. The next batch waits for the future; no call does.
    fn observe(&self, calls: Vec<FinishedCall>, dropped: u64) -> BoxFuture<'_, ()>;
}

#[derive(Clone, Debug)]
pub struct FinishedCall {
    /// When it began.
    pub at: SystemTime,
    pub duration: Duration,
    pub caller: Caller,
    /// The endpoint's id.
    pub endpoint: Arc<str>,
    /// None for a toolset's list, and for a call that was refused before it had a server.
    pub server_id: Option<String>,
    pub method: String,
    /// The tool or prompt as the caller named it. A resource's URI is an argument.
    pub tool: Option<String>,
    pub outcome: Outcome,
    /// The same for an agent's `ask` and for each call that it made.
    pub ask_id: Option<Arc<str>>,
    /// Masked JSON, cut at 64 KiB. Only for an endpoint that keeps payloads, and only if the call
    /// reached its server, whose secrets are otherwise unknown.
    pub arguments: Option<String>,
    /// The result or the error, on the same terms.
    pub result: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ok,
    /// A result with `isError`.
    ToolError,
    /// The caller is to repeat the call with more input.
    InputRequired,
    /// The server's JSON-RPC error.
    RpcError,
    /// The relay's own refusal, such as of a tool that a toolset does not have.
    Refused,
    /// The toolset holds the tool back.
    Held,
    /// By an authorizer.
    Denied(Denial),
    Failed(Stage, FailureCode),
    Cancelled,
}

impl Outcome {
    pub(super) fn of(reply: &Reply) -> Self {
        let Ok(result) = reply else { return Self::RpcError };
        if json::mentioning(result, "isError").is_some_and(|result| result.is_true("isError")) {
            Self::ToolError
        } else if rpc::wants_input(result) {
            Self::InputRequired
        } else {
            Self::Ok
        }
    }
}

/// A call in flight. It is reported when dropped, as cancelled unless it has finished.
pub struct Report<'a> {
    reports: &'a Reports,
    endpoint: &'a Endpoint,
    caller: &'a Caller,
    call: Call<'a>,
    began: Instant,
    outcome: Outcome,
    result: Option<String>,
    owner: OnceLock<Arc<Owner>>,
    masks: Mutex<Option<Arc<Masks>>>,
    ask: OnceLock<Arc<Ask>>,
    failed: OnceLock<Outcome>,
}

impl<'a> Report<'a> {
    pub fn begin(
        reports: &'a Reports,
        endpoint: &'a Endpoint,
        caller: &'a Caller,
        call: Call<'a>,
    ) -> Self {
        let (result, owner, masks, ask, failed) = Default::default();
        let (began, outcome) = (Instant::now(), Outcome::Cancelled);
        Self { reports, endpoint, caller, call, began, outcome, result, owner, masks, ask, failed }
    }

    pub fn tool(&self) -> Option<String> {
        let key = rpc::subject_key(self.call.method).filter(|key| *key == "name")?;
        Some(clip(&self.call.params.text(key)?, NAME_BYTES))
    }

    pub fn goes_to(&self, target: &Target) {
        self.owner.get_or_init(|| target.owner.clone());
    }

    pub fn belongs_to(&self, ask: &Arc<Ask>) {
        self.ask.get_or_init(|| ask.clone());
    }

    /// For a failure that the caller gets as a result with `isError`.
    pub fn has_failed(&self, failure: &Failure) {
        self.failed.get_or_init(|| Outcome::Failed(failure.stage, failure.code));
    }

    pub fn masks_with(&self, masks: &Arc<Masks>) {
        if self.endpoint.keeps_payloads {
            *self.masks.lock() = Some(masks.clone());
        }
    }

    pub fn finish(&mut self, outcome: Outcome, reply: &Reply) {
        self.outcome = self.failed.take().unwrap_or(outcome);
        let (Ok(json) | Err(RpcError(json))) = reply;
        self.result = self.masks.get_mut().as_ref().map(|_| json.get().to_owned());
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        if self.ask.get().is_some_and(|ask| ask.is_personal()) {
            (*self.masks.get_mut(), self.result) = (None, None);
        }
        let (duration, masks) = (self.began.elapsed(), self.masks.get_mut().take());
        let params = self.call.params;
        let arguments = masks.as_ref().and_then(|_| params.get("arguments").or(params.get("uri")));
        let ask = self.ask.take();
        // A model can carry a secret from one server to another.
        let keep = |json: String| match &ask {
            Some(ask) => ask.mask_json(&json),
            None => json,
        };
        let call = FinishedCall {
            at: SystemTime::now() - duration,
            duration,
            caller: self.caller.clone(),
            endpoint: self.endpoint.id.clone(),
            server_id: self.owner.get().and_then(|owner| match &**owner {
                Owner::Server(id) => Some(id.clone()),
                Owner::TestRun(_) => None,
            }),
            method: clip(self.call.method, NAME_BYTES),
            tool: self.tool(),
            outcome: self.outcome,
            ask_id: ask.as_ref().map(|ask| ask.id.clone()),
            arguments: arguments.map(|arguments| keep(arguments.get().to_owned())),
            result: self.result.take().map(keep),
        };
        self.reports.add(call, masks);
    }
}

#[derive(Default)]
pub struct Reports {
    waiting: Mutex<Batch>,
    wake: Notify,
}

#[derive(Default)]
struct Batch {
    calls: Vec<FinishedCall>,
    /// For each call that has payloads, its index and what to mask them with.
    unmasked: Vec<(usize, Arc<Masks>)>,
    bytes: usize,
    dropped: u64,
}

impl Reports {
    fn add(&self, mut call: FinishedCall, masks: Option<Arc<Masks>>) {
        let mut batch = self.waiting.lock();
        let index = batch.calls.len();
        if index == WAITING_CALLS {
            batch.dropped += 1;
            return;
        }
        if let Some(masks) = masks {
            let bytes: usize = call.arguments.iter().chain(&call.result).map(String::len).sum();
            if batch.bytes + bytes > WAITING_BYTES {
                (call.arguments, call.result) = (None, None);
            } else {
                batch.bytes += bytes;
                batch.unmasked.push((index, masks));
            }
        }
        batch.calls.push(call);
        drop(batch);
        if index == 0 {
            self.wake.notify_one();
        }
    }

    pub async fn deliver(self: Arc<Self>, observer: Arc<dyn Observer>, stop: CancellationToken) {
        loop {
            let gathering = async {
                self.wake.notified().await;
                tokio::time::sleep(BATCH_EVERY).await;
            };
            let is_last = stop.run_until_cancelled(gathering).await.is_none();
            let mut batch = std::mem::take(&mut *self.waiting.lock());
            if !batch.unmasked.is_empty() {
                batch = tokio::task::spawn_blocking(|| batch.masked()).await.unwrap_or_default();
            }
            if !batch.calls.is_empty() {
                observer.observe(batch.calls, batch.dropped).await;
            }
            if is_last {
                return;
            }
        }
    }
}

impl Batch {
    fn masked(mut self) -> Self {
        for (index, masks) in self.unmasked.drain(..) {
            let call = &mut self.calls[index];
            for payload in call.arguments.iter_mut().chain(&mut call.result) {
                *payload = clip(&masks.credentials.json(payload), PAYLOAD_BYTES);
            }
        }
        self
    }
}
