//! Charges a request to its key's rate limit.

use std::time::Duration;

use axum::body::to_bytes;
use axum::extract::Request;
use serde::de::IgnoredAny;
use toolyard_api::limits::REQUEST_BYTES;
use toolyard_auth::CallLimit;

use super::refusal::Cause;

const BODY_TIMEOUT: Duration = Duration::from_secs(120);
const DATABASE_TIMEOUT: Duration = Duration::from_secs(10);

/// A request counts once, and a JSON-RPC batch once for each of its messages.
pub async fn charge(limit: &CallLimit, request: Request) -> Result<Request, Cause> {
    take(limit, 1).await?;
    let (head, body) = request.into_parts();
    let body = tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, REQUEST_BYTES)).await;
    let body = body.ok().and_then(Result::ok).ok_or(Cause::BadBody)?;
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii_start();
    if text.starts_with(b"[")
        && let Ok(batch) = serde_json::from_slice::<Vec<IgnoredAny>>(text)
    {
        let others = batch.len().saturating_sub(1) as u32;
        take(limit, others).await?;
    }
    Ok(Request::from_parts(head, body.into()))
}

async fn take(limit: &CallLimit, count: u32) -> Result<(), Cause> {
    let taken = tokio::time::timeout(DATABASE_TIMEOUT, limit.take(count)).await;
    let taken = taken.map_err(|_| Cause::Unavailable)?.map_err(|error| {
        tracing::error!(%error, "cannot count a key's calls");
        Cause::Unavailable
    })?;
    taken.map_err(Cause::OverLimit)
}
