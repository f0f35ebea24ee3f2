//! The errors in the document: the codes of each status, and the statuses of each call.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::is_nothing;
use crate::endpoint::{Endpoint, Method};
use crate::{Problem, ProblemCode};

const MEDIA_TYPE: &str = "application/problem+json";

/// One response for each status that a problem can have, named by that status.
pub fn shared(schemas: &mut SchemaGenerator) -> Map<String, Value> {
    let mut codes = codes(schemas);
    codes.retain(|code| *code != ProblemCode::Unknown);
    codes.sort_by_key(|code| code.status());
    let problem = schemas.subschema_for::<Problem>();
    let response = |codes: &[ProblemCode]| {
        let status = codes[0].status();
        let fields = json!({
            "required": ["status", "code"],
            "properties": { "status": { "const": status.as_u16() }, "code": { "enum": codes } },
        });
        let content = json!({ MEDIA_TYPE: { "schema": { "allOf": [problem, fields] } } });
        let response = json!({ "description": status.canonical_reason(), "content": content });
        (status.as_str().to_owned(), response)
    };
    codes.chunk_by(|a, b| a.status() == b.status()).map(response).collect()
}

/// The responses for what follows from a call's shape, and a default for the rest.
pub fn of<E: Endpoint>(schemas: &mut SchemaGenerator) -> Map<String, Value> {
    let spec = E::SPEC;
    let has_input = !is_nothing::<E::Input>();
    let has_body = has_input && spec.method != Method::Get;
    let possible = [
        (ProblemCode::BadRequest, has_body),
        (ProblemCode::Unauthenticated, spec.role.is_some()),
        (ProblemCode::Forbidden, spec.role.is_some()),
        (ProblemCode::NotFound, !is_nothing::<E::Id>()),
        (ProblemCode::AlreadyExists, spec.method != Method::Get && !spec.streams),
        (ProblemCode::TooLarge, has_body),
        (ProblemCode::InvalidInput, has_input),
        (ProblemCode::UpstreamFailed, spec.streams),
    ];
    let mut responses = Map::new();
    for (code, _) in possible.into_iter().filter(|(_, applies)| *applies) {
        let status = code.status().as_u16();
        let response = json!({ "$ref": format!("#/components/responses/{status}") });
        responses.insert(status.to_string(), response);
    }
    let content = json!({ MEDIA_TYPE: { "schema": schemas.subschema_for::<Problem>() } });
    let other = json!({ "description": "Another problem.", "content": content });
    responses.insert("default".to_owned(), other);
    responses
}

/// Every code. Its schema has a `const` for each one with a comment, and an `enum` of the others.
fn codes(schemas: &mut SchemaGenerator) -> Vec<ProblemCode> {
    let schema = ProblemCode::json_schema(schemas).to_value();
    let choices = schema["oneOf"].as_array().into_iter().flatten();
    choices
        .flat_map(|choice| {
            choice["enum"].as_array().into_iter().flatten().chain(choice.get("const"))
        })
        .map(|code| serde_json::from_value(code.clone()).expect("the schema lists codes"))
        .collect()
}
