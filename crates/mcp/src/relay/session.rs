//! One legacy client's session. Most clients leave without ending theirs, so an idle one is small.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::AbortHandle;
use http::HeaderValue;
use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;
use toolyard_api::RawJson;

use super::dispatch::Client;
use super::line::Level;
use super::listen::Ear;
use super::{Caller, Envelope, Visit};
use crate::connection::Question;
use crate::json::Object;
use crate::pool::Watch;

const QUESTIONS: usize = 256;
/// A subscription keeps its server running, so a session that has any is given up sooner.
const SUBSCRIBED_IDLE: Duration = Duration::from_secs(60 * 60);

pub struct Session {
    pub id: u128,
    pub endpoint: Arc<str>,
    pub caller: Caller,
    conversation: u64,
    takes_requests: bool,
    /// What the client can be asked.
    pub capabilities: RawJson,
    pub ear: Arc<Ear>,
    /// By URI.
    pub subscriptions: Mutex<BTreeMap<String, Watch>>,
    state: Mutex<State>,
}

struct State {
    last_used: Instant,
    /// Numbers calls and questions. A client's own ids may repeat.
    count: i64,
    calls: HashMap<i64, (RawJson, AbortHandle)>,
    questions: BTreeMap<i64, Question>,
    stream: Option<CancellationToken>,
    has_ended: bool,
}

/// A call's place in its session, where a cancellation finds it.
pub struct Entry<'a>(&'a Session, i64);

impl Session {
    pub fn new(visit: &Visit, capabilities: RawJson) -> Arc<Self> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).expect("the system gives random bytes");
        let declared = Object::of(&capabilities);
        let (count, calls, questions, stream, has_ended) = Default::default();
        let last_used = Instant::now();
        Arc::new(Self {
            id: u128::from_ne_bytes(id),
            endpoint: visit.endpoint.id.clone(),
            caller: visit.caller.clone(),
            conversation: visit.relay.new_conversation(),
            takes_requests: declared.get("sampling").or(declared.get("elicitation")).is_some(),
            capabilities,
            ear: Arc::default(),
            subscriptions: Mutex::default(),
            state: Mutex::new(State { last_used, count, calls, questions, stream, has_ended }),
        })
    }

    pub fn token(&self) -> HeaderValue {
        HeaderValue::try_from(format!("{:032x}", self.id)).expect("hex is a header value")
    }

    /// Its client, in one request.
    pub fn client(&self, envelope: &Envelope) -> Client {
        Client::legacy(
            self.caller.clone(),
            envelope.clone(),
            self.conversation,
            self.takes_requests,
        )
    }

    pub fn level(&self) -> Level {
        *self.ear.level.lock()
    }

    pub fn set_level(&self, level: Level) {
        *self.ear.level.lock() = level;
    }

    pub fn enter(&self, id: &RawValue, cancel: AbortHandle) -> Entry<'_> {
        let mut state = self.state.lock();
        state.count += 1;
        let number = state.count;
        state.calls.insert(number, (id.to_owned(), cancel));
        Entry(self, number)
    }

    pub fn cancel(&self, id: &RawValue) {
        let state = self.state.lock();
        let calls = state.calls.values().filter(|(own, _)| own.get() == id.get());
        calls.for_each(|(_, call)| call.abort());
    }

    pub fn cancel_all(&self) {
        self.state.lock().calls.values().for_each(|(_, call)| call.abort());
    }

    /// Keeps a question until it is answered, and gives the id to ask it by.
    pub fn keep_question(&self, question: Question) -> Option<i64> {
        let mut state = self.state.lock();
        if state.questions.len() == QUESTIONS {
            return None;
        }
        state.count += 1;
        let id = state.count;
        state.questions.insert(id, question);
        Some(id)
    }

    pub fn take_question(&self, id: i64) -> Option<Question> {
        self.state.lock().questions.remove(&id)
    }

    /// Gives the signal to end a new stream. A client that reconnects may not have been seen to
    /// leave, so its earlier stream is ended.
    pub fn replace_stream(&self) -> CancellationToken {
        let (end, mut state) = (CancellationToken::new(), self.state.lock());
        let over =
            if state.has_ended { Some(end.clone()) } else { state.stream.replace(end.clone()) };
        over.inspect(|stream| stream.cancel());
        end
    }

    /// Ends its stream, and any that is about to open.
    pub fn end(&self) {
        let mut state = self.state.lock();
        state.has_ended = true;
        state.stream.take().inspect(|stream| stream.cancel());
    }

    pub fn note_use(&self) {
        self.state.lock().last_used = Instant::now();
    }

    pub fn last_used(&self) -> Instant {
        self.state.lock().last_used
    }

    /// Whether a call or a stream holds it, besides the table.
    pub fn is_busy(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1
    }

    /// For a session that is not busy: frees what its calls and its stream have left behind, and
    /// says whether it has been idle for too long.
    pub fn rest(&self, idle: Duration) -> bool {
        let is_subscribed = !self.subscriptions.lock().is_empty();
        self.ear.detach();
        let mut state = self.state.lock();
        state.calls.shrink_to_fit();
        state.stream = None;
        state.last_used.elapsed() > if is_subscribed { idle.min(SUBSCRIBED_IDLE) } else { idle }
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.0.state.lock().calls.remove(&self.1);
    }
}
