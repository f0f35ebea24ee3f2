//! A tool's definition as it is kept and compared: masked, and written in one way only.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use toolyard_api::{RawJson, SeenTool, UnmaskedTool, credential};

use crate::connection::Definition;
use crate::json::{self, Object};
use crate::mask::Mask;

/// Anything deeper is compared as it is written.
const DEPTH: usize = 32;
/// JSON Schema gives the order of these no meaning, and servers often build them from sets.
const SETS: [&str; 3] = ["enum", "required", "type"];

/// It is masked first, so that a new value of a secret that it quotes is no change.
pub(crate) fn seen(tool: &Definition, mask: &Mask) -> SeenTool {
    let definition = mask.raw(tool.json.clone());
    let digest = |json: &RawValue| BASE64_STANDARD.encode(Sha256::digest(canonical(json).get()));
    let unmasked = (definition.get() != tool.json.get())
        .then(|| UnmaskedTool { name: tool.name.clone(), digest: digest(&tool.json) });
    let name = mask.text(&tool.name).into_owned();
    SeenTool { name, digest: digest(&definition), definition, unmasked }
}

/// With keys and sets sorted, and no choice of spaces or escapes. Numbers stay as they are.
pub fn canonical(definition: &RawValue) -> RawJson {
    let mut out = String::with_capacity(definition.get().len());
    write(definition, false, DEPTH, &mut out);
    RawValue::from_string(out).expect("reordering keeps JSON valid")
}

/// A script's source is closed to viewers, but the default of an argument comes from it.
pub fn hide_credential_defaults(definitions: Vec<&mut RawJson>) {
    let defaults: Vec<_> = definitions.iter().flat_map(|tool| credential_defaults(tool)).collect();
    let mask = Mask::new(defaults.iter().map(String::as_str));
    for definition in definitions {
        *definition = mask.raw(std::mem::take(definition));
    }
}

fn credential_defaults(tool: &RawValue) -> Vec<String> {
    let arguments = Object::of(tool).object("inputSchema").object("properties");
    let found = arguments.iter().filter_map(|(name, schema)| {
        Object::of(schema).text("default").filter(|v| credential::looks_like_credential(name, v))
    });
    found.map(Cow::into_owned).collect()
}

fn write(value: &RawValue, is_set: bool, depth: usize, out: &mut String) {
    let text = value.get();
    let opens = |bracket| depth > 0 && text.starts_with(bracket);
    if opens('{')
        && let Some(object) = Object::parse(text)
    {
        // Repeated keys all stay, in their order, since clients differ in which one they read.
        let mut members: Vec<_> = object.iter().collect();
        members.sort_by_key(|(name, _)| *name);
        out.push('{');
        for (index, (name, member)) in members.into_iter().enumerate() {
            out.extend([if index == 0 { "" } else { "," }, json::quote(name).get(), ":"]);
            write(member, SETS.contains(&name), depth - 1, out);
        }
        out.push('}');
    } else if opens('[')
        && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text)
    {
        let written = |item| {
            let mut out = String::new();
            write(item, false, depth - 1, &mut out);
            out
        };
        let mut items: Vec<_> = items.into_iter().map(written).collect();
        if is_set {
            items.sort_unstable();
        }
        out.extend(["[", &items.join(","), "]"]);
    } else if opens('"')
        && let Some(string) = json::text(value)
    {
        out.push_str(json::quote(&string).get());
    } else {
        out.push_str(text);
    }
}
