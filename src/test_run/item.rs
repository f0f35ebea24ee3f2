//! A tool, resource or prompt, read leniently from its definition.

use serde_json::value::RawValue;

use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Tool,
    Resource,
    Prompt,
}

#[derive(Debug, PartialEq)]
pub struct Item {
    pub kind: Kind,
    /// What a call names it by: its name, or a resource's URI or URI template.
    pub key: String,
    pub definition: Json,
    /// The size of its definition without the description.
    pub schema_bytes: usize,
    /// What it is found by, in lower case.
    search_text: String,
}

impl Item {
    /// `None` for a definition that has nothing to call it by.
    pub fn read(kind: Kind, json: &RawValue) -> Option<Self> {
        let definition = Json::from_raw(json);
        let fields: &[&str] =
            if kind == Kind::Resource { &["uri", "uriTemplate"] } else { &["name"] };
        let key = fields.iter().find_map(|field| definition[field].as_str())?.to_owned();
        let member_bytes =
            |description: &Json| r#""description":,"#.len() + description.to_string().len();
        let schema_bytes =
            json.get().len().saturating_sub(definition.get("description").map_or(0, member_bytes));
        let mut item = Self { kind, key, definition, schema_bytes, search_text: String::new() };
        item.search_text = [item.name(), item.title(), item.description()].join("\n");
        item.search_text.make_ascii_lowercase();
        Some(item)
    }

    pub fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or(&self.key)
    }

    pub fn title(&self) -> &str {
        self.definition["title"].as_str().unwrap_or(self.definition["annotations"].text("title"))
    }

    pub fn description(&self) -> &str {
        self.definition.text("description")
    }

    pub fn matches(&self, lowercase: &str) -> bool {
        self.search_text.contains(lowercase)
    }

    /// The schema of a tool's or prompt's arguments.
    pub fn schema(&self) -> Json {
        if self.kind != Kind::Prompt {
            return self.definition["inputSchema"].clone();
        }
        let arguments = self.definition["arguments"].items();
        let property = |argument: &Json| {
            let schema = Json::object([
                ("type", "string".into()),
                ("description", argument["description"].clone()),
            ]);
            (argument.text("name").to_owned(), schema)
        };
        let required = arguments.iter().filter(|argument| argument["required"].is_true());
        Json::object([
            ("properties", Json::Object(arguments.iter().map(property).collect())),
            ("required", Json::List(required.map(|argument| argument["name"].clone()).collect())),
        ])
    }
}
