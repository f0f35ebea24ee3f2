//! Serves an [`Endpoint`] to MCP clients of either era over Streamable HTTP.
//!
//! Whoever mounts the relay finds the endpoint, checks `Origin` and `Host`, and authenticates the
//! caller. No header of a caller's request is ever sent upstream.

mod agent;
mod answer;
mod ask;
mod authorize;
mod describe;
mod dispatch;
mod endpoint;
mod eras;
mod hold;
mod legacy;
mod line;
mod listen;
mod modern;
mod post;
mod report;
mod response;
mod session;
mod sessions;
mod toolset;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
pub use toolyard_authorizer::{Auth, Envelope};

pub use self::agent::Agent;
use self::answer::Answer;
pub use self::authorize::Authorizer;
pub use self::endpoint::{Caller, Endpoint, Hold, Serves, Sharing, ToolsetTool, Upstream};
pub use self::report::{FinishedCall, Observer, Outcome};
pub use self::response::Body;
use crate::Upstreams;

/// Questions to agents at once. It also ends an agent that asks itself through a server.
const ASKS: usize = 256;

#[derive(Clone)]
pub struct Limits {
    /// Legacy sessions, of all callers together.
    pub sessions: usize,
    /// How long a session is kept with no request and no open stream.
    pub session_idle: Duration,
    /// Modern subscriptions that one caller has open.
    pub subscriptions: usize,
    /// How long a greeting or a toolset's list waits for one server before going on without it.
    pub patience: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            sessions: 10_000,
            session_idle: Duration::from_secs(24 * 60 * 60),
            subscriptions: 1_000,
            patience: Duration::from_secs(10),
        }
    }
}

#[derive(Clone)]
pub struct Relay(Arc<Shared>);

struct Shared {
    upstreams: Upstreams,
    limits: Limits,
    sessions: sessions::Sessions,
    listeners: listen::Listeners,
    reports: Arc<report::Reports>,
    conversations: AtomicU64,
    asks: Semaphore,
    tasks: TaskTracker,
    stop: CancellationToken,
}

/// One HTTP request, with what its mounting found out.
struct Visit {
    relay: Arc<Shared>,
    endpoint: Arc<Endpoint>,
    caller: Caller,
    headers: Arc<http::HeaderMap>,
    envelope: Envelope,
    mailbox: Arc<response::Mailbox>,
}

impl Relay {
    /// Must be called on a Tokio runtime.
    pub fn new(upstreams: Upstreams, observer: Arc<dyn Observer>, limits: Limits) -> Self {
        let (sessions, listeners, reports, tasks, stop) = Default::default();
        // Conversation 0 is the console's.
        let conversations = AtomicU64::new(1);
        let shared = Arc::new(Shared {
            upstreams,
            limits,
            sessions,
            listeners,
            reports,
            conversations,
            asks: Semaphore::new(ASKS),
            tasks,
            stop,
        });
        shared.tasks.spawn(shared.reports.clone().deliver(observer, shared.stop.clone()));
        let tidying = sessions::keep_tidy(Arc::downgrade(&shared));
        shared.tasks.spawn(shared.stop.clone().run_until_cancelled_owned(tidying));
        Self(shared)
    }

    /// Answers one request. Dropping the future or the response's body is the caller hanging up.
    /// `auth` is what authorizers are told of the caller.
    pub async fn handle<B: http_body::Body<Data = Bytes>>(
        &self,
        endpoint: Arc<Endpoint>,
        caller: Caller,
        auth: Option<Arc<Auth>>,
        request: Request<B>,
    ) -> Response<Body> {
        let (parts, body) = request.into_parts();
        let mailbox = Arc::new(response::Mailbox::default());
        let (relay, headers) = (self.0.clone(), Arc::new(parts.headers));
        let address = parts.uri.into_parts().path_and_query;
        let envelope = Envelope { headers: headers.clone(), address, auth };
        let visit = Visit { relay, endpoint, caller, headers, envelope, mailbox: mailbox.clone() };
        match parts.method {
            Method::POST => match post::read(&visit.headers, body).await {
                Ok(body) => response::respond(mailbox, Box::pin(visit.post(body))).await,
                Err(refusal) => refusal.into_response(),
            },
            Method::GET => response::respond(mailbox, Box::pin(visit.get())).await,
            Method::DELETE => Box::pin(visit.delete()).await.into_response(),
            _ => Answer::empty(StatusCode::METHOD_NOT_ALLOWED).into_response(),
        }
    }

    /// Tells the clients that listen to an edited endpoint to list again, and has their streams
    /// follow the servers that it has now. Calls in flight finish as they began.
    pub fn endpoint_changed(&self, endpoint: &Arc<Endpoint>) {
        self.0.listeners.update(endpoint);
    }

    /// Ends the sessions and streams that `is_out` picks by endpoint id and caller. Call it when a
    /// credential is revoked, or an endpoint is deleted, switched off, closed or shared otherwise.
    pub fn disconnect(&self, is_out: impl Fn(&str, &Caller) -> bool) {
        self.0.sessions.end_all(&is_out);
        self.0.listeners.end_all(&is_out);
    }

    /// Ends every stream, and returns once the observer has every finished call. A web server's
    /// graceful shutdown waits for open streams, so call [`Self::disconnect`] when that begins.
    pub async fn shutdown(&self) {
        self.disconnect(|_, _| true);
        self.0.stop.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }
}

impl Shared {
    fn new_conversation(&self) -> u64 {
        self.conversations.fetch_add(1, Ordering::Relaxed)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}
