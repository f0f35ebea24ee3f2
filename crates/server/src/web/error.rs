//! Turns every failure into a problem document. A fault's cause goes to the log, not to the caller.

use std::fmt::Display;

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use toolyard_api::{Failure, FieldError, Problem, ProblemCode};

use super::request_id::RequestId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error(pub Box<Problem>);

impl Error {
    pub fn new(code: ProblemCode, detail: impl Into<String>) -> Self {
        Problem::new(code, detail).into()
    }

    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(ProblemCode::Internal, "Something went wrong. The backend's log has the cause.")
    }
}

impl From<Problem> for Error {
    fn from(mut problem: Problem) -> Self {
        if matches!(problem.code, ProblemCode::Internal | ProblemCode::StorageFull) {
            problem.request_id = RequestId::current();
        }
        Self(Box::new(problem))
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        Problem::from(errors).into()
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Problem::from(failure).into()
    }
}

impl From<toolyard_store::Error> for Error {
    fn from(error: toolyard_store::Error) -> Self {
        match error {
            toolyard_store::Error::Refused(problem) => Self(problem),
            cause if cause.is_storage_full() => {
                tracing::error!(%cause, "the database's disk is full or failing");
                let detail = "Nothing was saved, because the database's disk is full or failing.";
                Self::new(ProblemCode::StorageFull, detail)
            }
            fault => Self::internal(fault),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self(problem) = self;
        let status = StatusCode::from_u16(problem.status).unwrap_or(problem.code.status());
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (status, kind, axum::Json(&problem)).into_response();
        let headers = response.headers_mut();
        if let Some(seconds) = problem.retry_after_seconds {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
