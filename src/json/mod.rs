//! A JSON tree that keeps every digit of a number and the order of keys.

pub mod raw;

use std::fmt;

use indexmap::IndexMap;
use serde_json::value::RawValue;

/// Deeper values are kept as text, which bounds both the stack and the work of parsing.
const DEPTH: usize = 48;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Text(String),
    /// A number, or anything else that is kept exactly as it was written.
    Verbatim(String),
    List(Vec<Json>),
    Object(IndexMap<String, Json>),
}

/// One step of a path into a tree.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self::from_raw)
    }

    pub fn from_raw(raw: &RawValue) -> Self {
        Self::read(raw.get(), DEPTH)
    }

    /// Reads valid JSON. Lists and objects below this depth are kept as text.
    pub fn read(text: &str, depth: usize) -> Self {
        let inner = |text| Self::read(text, depth - 1);
        let member = |(key, value)| Some((raw::unquote(key)?, inner(value)));
        let tree = match text.as_bytes().first() {
            Some(b'n') => Some(Self::Null),
            Some(b't' | b'f') => Some(Self::Bool(text == "true")),
            Some(b'"') => raw::unquote(text).map(Self::Text),
            Some(b'[') if depth > 0 => Some(Self::List(raw::items(text).map(inner).collect())),
            Some(b'{') if depth > 0 => {
                raw::members(text).map(member).collect::<Option<_>>().map(Self::Object)
            }
            _ => None,
        };
        tree.unwrap_or_else(|| Self::Verbatim(text.to_owned()))
    }

    pub fn object<const N: usize>(entries: [(&str, Json); N]) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Verbatim(text) if !text.starts_with(['"', '[', '{']))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        if let Self::Object(map) = self { map.get(key) } else { None }
    }

    /// The string under a key; empty when there is none.
    pub fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    /// The items of a list; none for another value.
    pub fn items(&self) -> &[Json] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The entries of an object; none for another value.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Json)> {
        let map = if let Self::Object(map) = self { Some(map) } else { None };
        map.into_iter().flatten()
    }

    pub fn at(&self, path: &[Step]) -> Option<&Json> {
        path.iter().try_fold(self, |json, step| match step {
            Step::Key(key) => json.get(key),
            Step::Index(index) => json.items().get(*index),
        })
    }

    /// Puts a value at a path, making the objects and lists on the way. `None` removes it.
    pub fn set(&mut self, path: &[Step], value: Option<Json>) {
        let Some((step, rest)) = path.split_first() else {
            *self = value.unwrap_or_default();
            return;
        };
        if value.is_none() && self.at(path).is_none() {
            return;
        }
        let is_removal = value.is_none() && rest.is_empty();
        match (step, &mut *self) {
            (Step::Key(key), Self::Object(map)) if is_removal => _ = map.shift_remove(key),
            (Step::Index(index), Self::List(items)) if is_removal => _ = items.remove(*index),
            (Step::Key(key), Self::Object(map)) => {
                map.entry(key.clone()).or_default().set(rest, value)
            }
            (Step::Index(index), Self::List(items)) => {
                items.resize(items.len().max(index + 1), Self::Null);
                items[*index].set(rest, value);
            }
            (Step::Key(_), _) => {
                *self = Self::object([]);
                self.set(path, value);
            }
            (Step::Index(_), _) => {
                *self = Self::List(Vec::new());
                self.set(path, value);
            }
        }
    }

    /// A string without its quotes; any other value as JSON.
    pub fn to_plain_text(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    pub fn pretty(&self) -> String {
        raw::indent(&self.to_string())
    }
}

/// A missing key reads as null.
impl std::ops::Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        static NULL: Json = Json::Null;
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// On one line.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Text(text) => f.write_str(&raw::quote(text)),
            Self::Verbatim(text) => f.write_str(text),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Object(map) => {
                f.write_str("{")?;
                for (index, (key, value)) in map.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(index), raw::quote(key))?;
                }
                f.write_str("}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_key_order_and_odd_strings_survive() {
        let text =
            r#"{"z":123456789012345678901234567890,"a":[1.10,1e400,"語\n","\ud800"],"m":{}}"#;
        let json = Json::parse(text).unwrap();
        assert_eq!(json.to_string(), text);
        assert_eq!(Json::parse(&json.pretty()).unwrap(), json);
    }

    #[test]
    fn deep_nesting_is_kept_without_recursion() {
        let text = "[".repeat(50_000) + &"]".repeat(50_000);
        assert_eq!(Json::parse(&text).unwrap().to_string(), text);
    }

    #[test]
    fn setting_makes_the_way_and_removing_does_not() {
        let path = [Step::Key("a".into()), Step::Index(0), Step::Key("b".into())];
        let mut json = Json::object([("a", Json::Null)]);
        json.set(&path, None);
        assert_eq!(json.to_string(), r#"{"a":null}"#);
        json.set(&path, Some("x".into()));
        assert_eq!(json.to_string(), r#"{"a":[{"b":"x"}]}"#);
        json.set(&path[..2], None);
        assert_eq!(json.to_string(), r#"{"a":[]}"#);
    }
}
