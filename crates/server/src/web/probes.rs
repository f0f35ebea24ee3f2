//! What load balancers and Prometheus ask for, under any host name.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{StatusCode, header};
use toolyard_api::Role;

use super::error::Result;
use crate::app::App;
use crate::rest::Visitor;

const DATABASE_PATIENCE: Duration = Duration::from_secs(2);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// For the address that everyone uses, where the metrics are for admins.
pub fn public() -> Router<Arc<App>> {
    health().route("/metrics", get(metrics_for_admin))
}

/// For `--metrics-listen`.
pub fn private() -> Router<Arc<App>> {
    health().route("/metrics", get(metrics))
}

fn health() -> Router<Arc<App>> {
    Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready))
}

async fn ready(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    match obstacle(&app).await {
        None => (StatusCode::OK, "ready\n"),
        Some(obstacle) => (StatusCode::SERVICE_UNAVAILABLE, obstacle),
    }
}

/// Why this process should get no new requests.
async fn obstacle(app: &App) -> Option<&'static str> {
    if app.draining.is_cancelled() {
        return Some("draining\n");
    }
    match tokio::time::timeout(DATABASE_PATIENCE, app.store.ping()).await {
        Ok(Ok(())) if app.store.is_current() => return None,
        Ok(Ok(())) => {
            tracing::warn!(error = "Other replicas' changes are not known yet.", "not ready")
        }
        Ok(Err(error)) => tracing::warn!(%error, "not ready"),
        Err(_) => tracing::warn!(error = "The database did not answer in time.", "not ready"),
    }
    Some("database unavailable\n")
}

async fn metrics_for_admin(State(app): State<Arc<App>>, request: Request) -> Result<Response> {
    Visitor::admit(&app, &request.into_parts().0, Some(Role::Admin)).await?;
    Ok(metrics(State(app)).await)
}

async fn metrics(State(app): State<Arc<App>>) -> Response {
    let text = app.metrics.encode(obstacle(&app).await.is_none(), app.runner.running());
    ([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response()
}
