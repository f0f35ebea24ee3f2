//! Answers a run in NDJSON: its log as it happens, then its outcome.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, HeaderName, HeaderValue, header};
use serde::Serialize;
use tokio::sync::mpsc::Receiver;
use tokio_util::task::AbortOnDropHandle;
use toolyard_api::{LogLine, NDJSON, Progress};

use crate::web::error::{Error, Result};
use crate::web::request_id::RequestId;

/// Proxies close a connection that stays silent, and an install can be silent for minutes.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub fn is_wanted(headers: &HeaderMap) -> bool {
    let mut lines = headers.get_all(header::ACCEPT).iter().flat_map(HeaderValue::to_str);
    lines.any(|line| line.to_ascii_lowercase().contains(NDJSON))
}

/// The answer owns the run, so a closed connection cancels it.
pub fn stream<T: Serialize + Send + 'static>(
    run: impl Future<Output = Result<T>> + Send + 'static,
    log: Receiver<LogLine>,
) -> Response {
    let run = RequestId::carry(async { outcome_line(run.await) });
    let run = AbortOnDropHandle::new(tokio::spawn(run));
    let lines = futures::stream::unfold(Some((run, log)), async |running| {
        let (mut run, mut log) = running?;
        let (line, is_last) = next_line(&mut run, &mut log).await;
        Some((Ok::<_, Infallible>(line), (!is_last).then_some((run, log))))
    });
    let headers =
        [(header::CONTENT_TYPE, NDJSON), (HeaderName::from_static("x-accel-buffering"), "no")];
    (headers, Body::from_stream(lines)).into_response()
}

/// Also gives whether the line is the last.
async fn next_line(
    run: &mut AbortOnDropHandle<Vec<u8>>,
    log: &mut Receiver<LogLine>,
) -> (Vec<u8>, bool) {
    // A child that goes on writing must not hold back the outcome, so only what is queued is sent.
    if run.is_finished() {
        log.close();
    }
    tokio::select! {
        biased;
        Some(entry) = log.recv() => (line(&Progress::<()>::Log(entry)), false),
        last = run => (last.unwrap_or_else(|panic| outcome_line::<()>(Err(Error::internal(panic)))), true),
        () = tokio::time::sleep(HEARTBEAT) => (b"\n".to_vec(), false),
    }
}

fn outcome_line<T: Serialize>(outcome: Result<T>) -> Vec<u8> {
    line(&outcome.map_or_else(|Error(problem)| Progress::Problem(problem), Progress::Done))
}

fn line(progress: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(progress).expect("replies have only string keys");
    // An upstream's raw JSON may be spread over lines. In JSON those breaks are only white space.
    line.retain(|byte| !matches!(byte, b'\n' | b'\r'));
    line.push(b'\n');
    line
}
