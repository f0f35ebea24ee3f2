//! Any value as named texts, so that two versions of it can be compared field by field.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use toolyard_api::FieldChange;

/// Texts by their dotted path.
#[derive(Default)]
pub(crate) struct Fields(BTreeMap<String, String>);

impl Fields {
    pub fn of(value: &impl Serialize) -> Self {
        let mut fields = Self::default();
        fields.add(String::new(), serde_json::to_value(value).expect("records have string keys"));
        fields
    }

    fn add(&mut self, path: String, value: Value) {
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(members) => {
                let prefix = if path.is_empty() { path } else { path + "." };
                members
                    .into_iter()
                    .for_each(|(name, value)| self.add(prefix.clone() + &name, value));
            }
            Value::Array(items) => {
                self.set(&path, items.iter().map(line).collect::<Vec<_>>().join("\n"));
            }
            Value::String(text) => self.set(&path, text),
            other => self.set(&path, other.to_string()),
        }
    }

    pub fn set(&mut self, path: &str, text: String) {
        self.0.insert(path.to_owned(), text);
    }

    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let paths: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        paths.into_iter().filter(|path| self.0.get(*path) != other.0.get(*path)).map(String::as_str)
    }

    pub fn change(&self, after: &Self, path: &str) -> FieldChange {
        let text = |fields: &Self| fields.0.get(path).cloned().unwrap_or_default();
        FieldChange { field: path.to_owned(), before: text(self), after: text(after) }
    }

    pub fn changes(&self, after: &Self) -> Vec<FieldChange> {
        self.differing(after).map(|path| self.change(after, path)).collect()
    }
}

/// An item is quoted where it could otherwise pass for none or for several.
fn line(item: &Value) -> String {
    match item {
        Value::String(text) if !text.is_empty() && !text.contains(['\n', '"']) => text.clone(),
        other => other.to_string(),
    }
}
