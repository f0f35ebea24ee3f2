//! Everything that is served, and the checks and headers that all of it shares.

pub mod bundle;
pub(crate) mod cookies;
pub(crate) mod error;
pub(crate) mod probes;
pub mod proxies;
pub(crate) mod request_id;
mod request_log;
pub mod site;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use error::Error;
use http::{HeaderValue, StatusCode, header};
use request_id::RequestId;
use toolyard_api::ProblemCode;
use tower::ServiceExt;

use crate::app::App;
use crate::upstream_accounts::sign_in::{CLIENT_METADATA_PATH, client_metadata};
use crate::{endpoints, handlers, oauth};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self' data: blob:; media-src data: blob:; connect-src 'self'; \
    worker-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

pub(crate) const FOREIGN_HOST: &str =
    "This host name is not Toolyard's. To serve it under this name, set --public-url.";
pub(crate) const FOREIGN_ORIGIN: &str =
    "This request comes from another site. Behind a proxy, set --public-url.";

/// Takes every request. One for an MCP endpoint pays for neither the router nor its layers.
pub(crate) struct Front {
    app: Arc<App>,
    router: Router,
}

impl Front {
    pub fn new(app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { router: router(app.clone()), app })
    }

    pub async fn answer(
        self: Arc<Self>,
        peer: SocketAddr,
        mut request: Request,
    ) -> Result<Response, Infallible> {
        let id = RequestId::of(request.headers());
        let answering = async {
            if let Some(slug) = self.app.site.slug_of(&request) {
                let slug = slug.to_ascii_lowercase();
                let response = endpoints::serve(&self.app, &slug, request).await;
                request_log::relayed(response.status());
                return Ok(response);
            }
            request.extensions_mut().insert(ConnectInfo(peer));
            self.router.clone().oneshot(request).await
        };
        // Pinned here, so that the large future is not copied into its wrapper.
        let Ok(mut response) = id.clone().during(pin!(answering)).await;
        response.headers_mut().insert(request_id::HEADER, id.0);
        Ok(response)
    }
}

fn router(app: Arc<App>) -> Router {
    let base_path = app.site.base_path();
    let api =
        handlers::routes().route_layer(middleware::from_fn_with_state(app.clone(), check_origin));
    let routes = Router::new()
        .merge(api)
        .merge(oauth::routes())
        .merge(bundle::assets(bundle::dist))
        // A refused MCP client looks for OAuth here, and must not be given the console's page.
        .route("/.well-known/{*document}", any(StatusCode::NOT_FOUND));
    let routes = routes.route(CLIENT_METADATA_PATH, get(client_metadata));
    // A proxy may or may not strip the sub-path, so everything is served with and without it.
    let under_base = |routes: Router<Arc<App>>| match base_path {
        "" => routes,
        _ => routes.clone().nest(base_path, routes),
    };
    under_base(routes)
        .merge(oauth::routes_outside(base_path))
        .fallback_service(bundle::page(bundle::dist, base_path))
        .layer(middleware::from_fn_with_state(app.clone(), check_host))
        // Load balancers ask under any host name.
        .merge(under_base(probes::public()))
        .layer(middleware::map_response(add_headers))
        .layer(middleware::from_fn_with_state(app.clone(), request_log::routed))
        .with_state(app.clone())
}

async fn check_host(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    if app.site.admits_host(request.headers()) {
        return next.run(request).await;
    }
    foreign(FOREIGN_HOST)
}

async fn check_origin(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    if app.site.admits_origin(request.headers()) {
        return next.run(request).await;
    }
    foreign(FOREIGN_ORIGIN)
}

fn foreign(detail: &str) -> Response {
    Error::new(ProblemCode::ForeignOrigin, detail).into_response()
}

async fn add_headers(mut response: Response) -> Response {
    let defaults = [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
