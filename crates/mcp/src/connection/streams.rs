//! Reads a remote server's event streams: a response's, the server's own, and the old transport's.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use reqwest::Response;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use toolyard_api::{Failure, FailureCode, Stage, limits};

use super::{Connection, Remote, Wire, diagnose};
use crate::framing::{Event, Events};
use crate::headers::{self, EVENT_STREAM};

const DEFAULT_RETRY: Duration = Duration::from_millis(500);
const SHORTEST_RETRY: Duration = Duration::from_millis(20);
pub(super) const LONGEST_RETRY: Duration = Duration::from_secs(30);
const RESUME_ATTEMPTS: usize = 3;
/// A socket is used again only if its stream was read to the end, which follows the response.
const DRAIN: Duration = Duration::from_millis(10);
/// Some servers hold back the headers of a stream until its first event.
const OPENING: Duration = Duration::from_millis(250);

struct Stream {
    response: Response,
    events: Events,
}

impl Stream {
    fn new(response: Response) -> Self {
        Self { response, events: Events::new(limits::MESSAGE_BYTES) }
    }

    /// The end of the stream is a failure too: whoever reads one is waiting for something.
    async fn next(&mut self, stage: Stage) -> Result<Event, Failure> {
        loop {
            if let Some(event) = self.events.pop() {
                return Ok(event);
            }
            let chunk = self.response.chunk().await;
            let chunk = chunk.map_err(|error| diagnose::network(stage, self.response.url(), error));
            let chunk = chunk?.ok_or_else(|| {
                let message = "The server closed the stream before it answered.";
                Failure::new(stage, FailureCode::Network, message)
            })?;
            self.events.feed(&chunk).map_err(|_| diagnose::too_large(stage))?;
        }
    }

    fn pause(&self) -> Duration {
        self.events.retry.unwrap_or(DEFAULT_RETRY).max(SHORTEST_RETRY)
    }

    /// Asks for the events after the last whole one.
    async fn resume(&mut self, remote: &Remote, stage: Stage) -> Result<(), Failure> {
        self.response = open(remote, stage, self.events.last_id.as_deref()).await?;
        self.events.resume();
        Ok(())
    }
}

async fn open(remote: &Remote, stage: Stage, after: Option<&str>) -> Result<Response, Failure> {
    let response = remote.get(stage, after).await?;
    if response.status().is_success() && headers::has_type(response.headers(), EVENT_STREAM) {
        return Ok(response);
    }
    Err(remote.refusal(stage, response).await)
}

impl Connection {
    /// Reads until request `id` has its response.
    pub(super) async fn read_response_stream(
        self: &Arc<Self>,
        remote: &Remote,
        id: i64,
        response: Response,
        is_resumable: bool,
    ) -> Result<(), Failure> {
        let stage = self.stage();
        let mut stream = Stream::new(response);
        while self.pending.lock().contains(id) {
            match stream.next(stage).await {
                Ok(event) if event.name == "endpoint" => {
                    let message = "The server speaks the old HTTP+SSE transport.";
                    return Err(Failure::new(stage, FailureCode::Protocol, message));
                }
                Ok(event) => self.receive_all(&event.data, Some(id)),
                Err(failure) => {
                    let is_cut = failure.code == FailureCode::Network;
                    if !(is_cut && is_resumable && stream.events.last_id.is_some()) {
                        return Err(failure);
                    }
                    for attempt in 1.. {
                        sleep(stream.pause()).await;
                        match stream.resume(remote, stage).await {
                            Ok(()) => break,
                            Err(_) if attempt < RESUME_ATTEMPTS => {}
                            Err(_) => return Err(failure),
                        }
                    }
                }
            }
        }
        let _ = timeout(DRAIN, stream.response.chunk()).await;
        Ok(())
    }

    /// Opens the stream on which a legacy server says what belongs to no request.
    pub(super) async fn open_own_stream(self: &Arc<Self>, remote: &Remote) {
        if remote.old_endpoint.get().is_none() {
            let (opening, opened) = oneshot::channel();
            self.spawn(self.clone().read_own_stream(opening));
            let _ = timeout(OPENING, opened).await;
        }
    }

    async fn read_own_stream(self: Arc<Self>, opening: oneshot::Sender<()>) {
        let Wire::Remote(remote) = &self.wire else { return };
        let Ok(response) = open(remote, Stage::Call, None).await else { return };
        let (mut stream, mut opening) = (Stream::new(response), Some(opening));
        loop {
            // No notice arrives while the stream is closed, as it is when the server restarts.
            self.last_read.doubt();
            drop(opening.take());
            while let Ok(event) = stream.next(Stage::Call).await {
                self.receive_all(&event.data, None);
            }
            self.last_read.doubt();
            let mut pause = stream.pause();
            loop {
                sleep(pause).await;
                let Err(failure) = stream.resume(remote, Stage::Call).await else { break };
                match failure.http_status.and_then(|status| StatusCode::from_u16(status).ok()) {
                    Some(StatusCode::NOT_FOUND) => return self.spend(),
                    Some(StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS) | None => {}
                    Some(status) if status.is_server_error() => {}
                    Some(_) => return,
                }
                pause = pause.saturating_mul(2).min(LONGEST_RETRY);
            }
        }
    }

    /// Tries the 2024-11-05 transport: one stream for all answers, whose first event says where to
    /// post. `refusal` is how the server met a POST, which stands unless a GET tells more.
    pub(super) async fn open_old_stream(
        self: &Arc<Self>,
        remote: &Remote,
        refusal: Failure,
    ) -> Result<(), Failure> {
        let stage = Stage::Handshake;
        let mut stream = match open(remote, stage, None).await {
            Ok(response) => Stream::new(response),
            Err(failure) if failure.code == FailureCode::Html => return Err(failure),
            Err(failure) if failure.stage != stage => return Err(failure),
            Err(_) => return Err(refusal),
        };
        let first = stream.next(stage).await.ok().filter(|event| event.name == "endpoint");
        let endpoint = first.and_then(|event| stream.response.url().join(event.data.trim()).ok());
        let endpoint = endpoint.ok_or(refusal)?;
        if endpoint.origin() != remote.url.origin() {
            return Err(diagnose::elsewhere(&endpoint));
        }
        remote.old_endpoint.get_or_init(|| endpoint);
        self.journal().note("The server speaks the old HTTP+SSE transport.");
        let connection = self.clone();
        self.spawn(async move {
            loop {
                match stream.next(Stage::Call).await {
                    Ok(event) => connection.receive_all(&event.data, None),
                    Err(failure) => {
                        return connection.close(Failure { stage: connection.stage(), ..failure });
                    }
                }
            }
        });
        Ok(())
    }
}
