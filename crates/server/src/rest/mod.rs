//! Turns a handler into the route that the endpoint table declares for it. Every call passes here:
//! it is authenticated, checked for its role, parsed and validated, and only then handled.

mod input;
mod progress;
mod visitor;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{self, MethodFilter};
use axum::{Json, Router};
use http::StatusCode;
use toolyard_api::endpoint::{Endpoint, PREFIX};
use toolyard_api::{Problem, ProblemCode};
use toolyard_mcp::Trace;
use toolyard_store::acting_as;
pub use visitor::{Visitor, bearer};

use crate::app::App;
use crate::web::error::{Error, Result};
use crate::web::request_id::RequestId;

/// What a handler is given.
pub struct Call<E: Endpoint> {
    pub app: Arc<App>,
    pub visitor: Visitor,
    pub id: E::Id,
    pub input: E::Input,
    /// Takes the log of a run, which the caller may be watching.
    pub trace: Trace,
}

#[derive(Default)]
pub struct Routes(Router<Arc<App>>);

impl Routes {
    /// Adds the route of the endpoint that the handler's argument names.
    pub fn on<E: Endpoint, Reply>(self, handler: fn(Call<E>) -> Reply) -> Self
    where
        Reply: Future<Output = Result<E::Reply>> + Send + 'static,
    {
        let method = MethodFilter::try_from(http::Method::from(E::SPEC.method));
        let route = routing::on(method.expect("the table's methods are common ones"), {
            move |State(app), request| answer(app, request, handler)
        });
        Self(self.0.route(&format!("{PREFIX}/{}", E::SPEC.path), route))
    }

    /// Whatever else is asked of the API gets a problem, never the console's page.
    pub fn finish(self) -> Router<Arc<App>> {
        let unknown = async || Error::new(ProblemCode::NotFound, "The API has no such call.");
        let wrong_method = async || {
            Error::from(Problem {
                title: "Method Not Allowed".to_owned(),
                status: StatusCode::METHOD_NOT_ALLOWED.as_u16(),
                ..Problem::new(ProblemCode::BadRequest, "This path does not take this method.")
            })
        };
        self.0
            .method_not_allowed_fallback(wrong_method)
            .route(&format!("{PREFIX}/{{*rest}}"), routing::any(unknown))
    }
}

async fn answer<E: Endpoint, Reply>(
    app: Arc<App>,
    request: Request,
    handler: fn(Call<E>) -> Reply,
) -> Result<Response>
where
    Reply: Future<Output = Result<E::Reply>> + Send + 'static,
{
    let (mut head, body) = request.into_parts();
    // What someone has just saved through another replica must hold for their next call.
    if !app.store.catch_up().await {
        return Err(out_of_touch());
    }
    let visitor = Visitor::admit(&app, &head, E::SPEC.role).await?;
    let id = input::id(&mut head).await?;
    let input = input::read(&E::SPEC, &head, body).await?;
    let cookies = visitor.cookies.clone();
    let actor = visitor.signed_in.as_ref().map(|caller| caller.actor.clone()).unwrap_or_default();
    let start = |trace| acting_as(actor, handler(Call { app, visitor, id, input, trace }));
    if E::SPEC.streams && progress::is_wanted(&head.headers) {
        let (trace, log) = Trace::watched();
        return Ok(progress::stream(start(trace), log));
    }
    let reply = if E::SPEC.streams {
        start(Trace::new()).await?
    } else {
        // A closed connection cancels a run, but must not stop a write halfway.
        tokio::spawn(RequestId::carry(start(Trace::new()))).await.map_err(Error::internal)??
    };
    let status = StatusCode::from_u16(E::SPEC.status).map_err(Error::internal)?;
    Ok(match status {
        StatusCode::NO_CONTENT => (status, cookies.into_headers()).into_response(),
        _ => (status, cookies.into_headers(), Json(reply)).into_response(),
    })
}

fn out_of_touch() -> Error {
    let detail = "Toolyard cannot reach its database. Try again shortly.";
    Error::from(Problem {
        title: "Service Unavailable".to_owned(),
        status: StatusCode::SERVICE_UNAVAILABLE.as_u16(),
        ..Problem::new(ProblemCode::Internal, detail)
    })
}
