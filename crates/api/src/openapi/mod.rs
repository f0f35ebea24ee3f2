//! Writes the endpoint table as an OpenAPI 3.1 document.

mod problems;

use std::any::TypeId;

use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::endpoint::{self, Endpoint, Method};
use crate::{NDJSON, Progress};

/// The text of `openapi.json`.
pub fn document() -> String {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.definitions_path = "/components/schemas".into();
        settings.meta_schema = None;
    });
    let settings = settings.with_transform(RecursiveTransform(spell_out));
    let mut builder = Builder { schemas: settings.into_generator(), paths: Map::new() };
    endpoint::describe_all(&mut builder);
    let responses = problems::shared(&mut builder.schemas);
    let mut schemas = builder.schemas.take_definitions(true);
    schemas.sort_keys();
    let document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Toolyard",
            "version": "1",
            "description": include_str!("overview.md"),
        },
        "servers": [{ "url": endpoint::PREFIX }],
        "paths": builder.paths,
        "components": {
            "schemas": schemas,
            "responses": responses,
            "securitySchemes": {
                "token": { "type": "http", "scheme": "bearer" },
                "session": { "type": "apiKey", "in": "cookie", "name": "toolyard_session" },
            },
        },
    });
    format!("{document:#}\n")
}

pub(crate) struct Builder {
    schemas: SchemaGenerator,
    paths: Map<String, Value>,
}

impl Builder {
    pub(crate) fn add<E: Endpoint<Input: JsonSchema, Reply: JsonSchema>>(&mut self) {
        let spec = E::SPEC;
        let mut operation = json!({
            "operationId": spec.name,
            "summary": spec.summary.trim(),
            "tags": [spec.feature.map_or(json!("minimal"), |feature| json!(feature))],
            "responses": self.responses::<E>(),
        });
        if let Some(role) = spec.role {
            operation["security"] = json!([{ "token": [] }, { "session": [] }]);
            operation["x-least-role"] = json!(role);
        }
        let mut parameters = Vec::new();
        if !is_nothing::<E::Id>() {
            let schema = json!({ "type": "string" });
            parameters
                .push(json!({ "name": "id", "in": "path", "required": true, "schema": schema }));
        }
        if spec.method == Method::Get {
            parameters.extend(self.query::<E::Input>());
        } else if endpoint::is_file::<E::Input>() {
            let description = "A file's bytes. No body is an empty file.";
            operation["requestBody"] =
                json!({ "description": description, "content": { "*/*": {} } });
        } else if !is_nothing::<E::Input>() {
            let content = json!({ "application/json": self.media::<E::Input>() });
            operation["requestBody"] = json!({ "required": true, "content": content });
        }
        if !parameters.is_empty() {
            operation["parameters"] = parameters.into();
        }
        let method = http::Method::from(spec.method).as_str().to_lowercase();
        self.paths.entry(format!("/{}", spec.path)).or_insert(json!({}))[method] = operation;
    }

    fn responses<E: Endpoint<Reply: JsonSchema>>(&mut self) -> Value {
        let mut success = json!({ "description": "Done." });
        if !is_nothing::<E::Reply>() {
            success["content"]["application/json"] = self.media::<E::Reply>();
        }
        if E::SPEC.streams {
            success["content"][NDJSON] = self.media::<Progress<E::Reply>>();
        }
        let mut responses = Map::from_iter([(E::SPEC.status.to_string(), success)]);
        responses.extend(problems::of::<E>(&mut self.schemas));
        responses.into()
    }

    fn query<T: JsonSchema>(&mut self) -> Vec<Value> {
        let schema = T::json_schema(&mut self.schemas);
        let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let required = schema.get("required").and_then(Value::as_array);
        let parameter = |(name, schema): (&String, &Value)| {
            let mut parameter =
                json!({ "name": name, "in": "query", "schema": never_null(schema) });
            if required.is_some_and(|names| names.contains(&json!(name))) {
                parameter["required"] = true.into();
            }
            parameter
        };
        fields.map(parameter).collect()
    }

    fn media<T: JsonSchema>(&mut self) -> Value {
        json!({ "schema": self.schemas.subschema_for::<T>() })
    }
}

/// Puts in JSON Schema's own words what only a Rust type's name or a comment says.
fn spell_out(schema: &mut Schema) {
    let text = |keyword| schema.get(keyword).and_then(Value::as_str).unwrap_or_default();
    if text("format") == "uint32" {
        schema.ensure_object().entry("maximum").or_insert(u32::MAX.into());
    } else if text("description").contains("RFC 3339") && schema.get("properties").is_none() {
        schema.insert("format".to_owned(), "date-time".into());
    }
}

/// An optional field's schema, for a query: that can leave a parameter out, but cannot say null.
fn never_null(optional: &Value) -> Schema {
    let mut keywords = optional.as_object().cloned().unwrap_or_default();
    keywords.retain(|_, value| !value.is_null());
    if let Some(Value::Array(types)) = keywords.get("type") {
        keywords.insert("type".to_owned(), types[0].clone());
    }
    if let Some(choices) = keywords.remove("anyOf") {
        keywords.extend(choices[0].as_object().cloned().unwrap_or_default());
    }
    let mut schema = keywords.into();
    spell_out(&mut schema);
    schema
}

fn is_nothing<T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<()>()
}
