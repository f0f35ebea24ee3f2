//! Logs and counts requests. A route's pattern stands for the path, since paths, queries and
//! headers can hold credentials.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::StatusCode;

use crate::app::App;

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

pub async fn routed(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let method = METHODS.into_iter().find(|known| request.method() == *known).unwrap_or("other");
    let is_read = request.method().is_safe();
    let client = app.proxies.client_behind(peer.ip(), request.headers()).unwrap_or(peer.ip());
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let began = Instant::now();
    let response = next.run(request).await;

    let route = matched.as_ref().map_or("page", MatchedPath::as_str);
    let below_base = route.strip_prefix(app.site.base_path());
    let route = below_base.filter(|route| route.starts_with('/')).unwrap_or(route);
    let (status, duration) = (response.status().as_u16(), began.elapsed());
    app.metrics.count_request(method, route, status, duration);
    let milliseconds = duration.as_millis() as u64;
    if is_read && status < 400 {
        tracing::debug!(method, route, status, milliseconds, %client, "request");
    } else {
        tracing::info!(method, route, status, milliseconds, %client, "request");
    }
    response
}

/// The activity is the record of MCP calls, so only a fault on our side is logged by default.
pub fn relayed(status: StatusCode) {
    let (route, is_fault, status) = ("/mcp/{slug}", status.is_server_error(), status.as_u16());
    if is_fault {
        tracing::info!(route, status, "request");
    } else {
        tracing::debug!(route, status, "request");
    }
}
