//! Reads a call's id, query or body, and names the field that is wrong.

mod json;

use std::any::{Any, TypeId};
use std::fmt::Display;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, RawPathParams};
use futures::StreamExt;
use http::request::Parts;
use json::AsDocumented;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use toolyard_api::endpoint::{self, FileBytes, Method, PathId, Spec};
use toolyard_api::{FieldCode, FieldError, ProblemCode, Validate, catalog, limits};

use crate::web::error::{Error, Result};

/// The body of a call that needs no sign-in.
const ANONYMOUS_BYTES: usize = 64 << 10;

pub async fn id<Id: PathId>(head: &mut Parts) -> Result<Id> {
    let params = RawPathParams::from_request_parts(head, &()).await.map_err(bad_request)?;
    // No id holds either, and PostgreSQL cannot look for a NUL.
    let id = params.iter().next().map(|(_, id)| id.replace('\0', "\u{fffd}"));
    serde_json::from_value(json!(id)).map_err(Error::internal)
}

pub async fn read<T>(spec: &Spec, head: &Parts, body: Body) -> Result<T>
where
    T: DeserializeOwned + Validate + 'static,
{
    let mut input: T = if TypeId::of::<T>() == TypeId::of::<()>() {
        serde_json::from_value(Value::Null).map_err(Error::internal)?
    } else if spec.method == Method::Get {
        from_query(head.uri.query().unwrap_or_default())?
    } else if endpoint::is_file::<T>() {
        let bytes = collect(body, catalog::limits::FILE_BYTES).await?;
        let file: Box<dyn Any> = Box::new(FileBytes(bytes));
        *file.downcast().expect("the input is a file")
    } else {
        let limit = if spec.role.is_some() { limits::REQUEST_BYTES } else { ANONYMOUS_BYTES };
        from_json(&collect(body, limit).await?)?
    };
    input.validate()?;
    Ok(input)
}

async fn collect(body: Body, limit: usize) -> Result<Vec<u8>> {
    let too_large =
        || Error::new(ProblemCode::TooLarge, format!("The body is larger than {limit} bytes."));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(bad_request)?);
        if bytes.len() > limit {
            return Err(too_large());
        }
    }
    Ok(bytes)
}

/// A parameter with no value, as in `?q=&limit=`, counts as absent.
fn from_query<T: DeserializeOwned>(query: &str) -> Result<T> {
    let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty());
    let query = query.split('&').filter(has_value).collect::<Vec<_>>().join("&");
    let pairs = url::form_urlencoded::parse(query.as_bytes());
    serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs)).map_err(invalid)
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = str::from_utf8(bytes).map_err(|_| bad_request("The body is not UTF-8 text."))?;
    let text = text.trim_start_matches('\u{feff}');
    let malformed = |error: &dyn Display| bad_request(format!("The body is not JSON: {error}."));
    // Syntax comes first, so that a body with both kinds of fault is always a 400.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| malformed(&error))?;
    if !text.trim_start().starts_with('{') {
        return Err(Error::new(ProblemCode::InvalidInput, "The body must be a JSON object."));
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    serde_path_to_error::deserialize(AsDocumented(&mut reader)).map_err(invalid)
}

/// serde tells the kind of fault only in its message, in words that its `de::Error` trait fixes.
fn invalid(error: serde_path_to_error::Error<impl Display>) -> Error {
    let mut path: Vec<_> = error.path().iter().map(segment).collect();
    let message = error.inner().to_string();
    let kinds = [
        ("unknown field `", FieldCode::UnknownField),
        ("missing field `", FieldCode::Required),
        ("duplicate field `", FieldCode::Duplicate),
    ];
    let named = kinds.into_iter().find_map(|(start, code)| {
        Some((message.strip_prefix(start)?.split_once('`')?.0.to_owned(), code))
    });
    let Some((name, code)) = named else {
        let mut error = FieldError::new(path.join("."), FieldCode::WrongType);
        // What comes before "expected" quotes the value, which may be a credential.
        if let Some((_, expected)) = message.rsplit_once(", expected ") {
            let expected = expected.split(" at line ").next().unwrap_or_default();
            error.message = format!("Expected {}.", in_json_words(expected));
        }
        return vec![error].into();
    };
    if code != FieldCode::UnknownField || path.last() != Some(&name) {
        path.push(name);
    }
    vec![FieldError::new(path.join("."), code)].into()
}

/// serde names Rust's types.
fn in_json_words(expected: &str) -> &str {
    match expected {
        "u8" | "u16" | "u32" | "u64" => "a whole number that is not negative or too large",
        "a sequence" => "an array",
        "a map" | "newtype variant" => "an object",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

fn segment(segment: &serde_path_to_error::Segment) -> String {
    match segment {
        serde_path_to_error::Segment::Seq { index } => index.to_string(),
        named => named.to_string(),
    }
}

fn bad_request(detail: impl Display) -> Error {
    Error::new(ProblemCode::BadRequest, detail.to_string())
}
