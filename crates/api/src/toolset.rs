//! Toolsets: the tools for one task, picked from several servers and served at one endpoint.

use std::collections::BTreeSet;

use crate::server::{ReadOnly, enabled, first_version};
use crate::{Access, ToolState, limits};

records! {
    /// A toolset to create or save. A record that was read can be sent back as it is.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct ToolsetInput {
        pub name: String,
        /// When absent it is derived from the name on a create, and kept on a save.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub slug: Option<String>,
        #[serde(default)]
        pub description: String,
        #[serde(default = "enabled")]
        pub enabled: bool,
        #[serde(default = "first_version")]
        pub version: String,
        #[serde(default)]
        pub tools: Vec<ToolsetTool>,
        /// A tool whose definition is not the accepted one is neither listed nor called.
        #[serde(default)]
        pub hold_changes: bool,
        /// When absent it is the default on a create, and kept on a save.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub access: Option<Access>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<u32>,
        #[serde(default, skip_serializing)]
        id: ReadOnly,
        #[serde(default, skip_serializing)]
        created_at: ReadOnly,
        #[serde(default, skip_serializing)]
        updated_at: ReadOnly,
    }

    #[derive(Default, PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct ToolsetTool {
        pub server_id: String,
        /// The tool's name on its server.
        pub tool: String,
        /// The name that clients see. When absent, one is settled at save.
        #[serde(default)]
        pub name: Option<String>,
        /// Replaces the server's description.
        #[serde(default)]
        pub description: Option<String>,
        /// Set by the backend.
        #[serde(default)]
        pub server_name: String,
        /// Set by the backend.
        #[serde(default)]
        pub server_slug: String,
        /// The size of the tool's last known definition without its description. Set by the backend.
        #[serde(default)]
        pub schema_bytes: Option<u32>,
        /// The size of the description that the server gives it. Set by the backend.
        #[serde(default)]
        pub description_bytes: Option<u32>,
        /// Absent while nothing is amiss. Set by the backend.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub state: Option<ToolState>,
    }

    #[derive(PartialEq)]
    pub struct Toolset {
        pub id: String,
        pub name: String,
        pub slug: String,
        pub description: String,
        pub enabled: bool,
        pub version: String,
        /// Each has its `name`.
        pub tools: Vec<ToolsetTool>,
        /// A tool whose definition is not the accepted one is neither listed nor called.
        #[serde(default)]
        pub hold_changes: bool,
        pub access: Access,
        pub revision: u32,
        /// RFC 3339.
        pub created_at: String,
        /// RFC 3339.
        pub updated_at: String,
    }

    #[derive(PartialEq)]
    pub struct ToolsetList {
        /// By name.
        pub items: Vec<ToolsetSummary>,
    }

    #[derive(PartialEq)]
    pub struct ToolsetSummary {
        pub id: String,
        pub name: String,
        pub slug: String,
        pub description: String,
        pub enabled: bool,
        pub public: bool,
        pub tool_count: u32,
        pub server_count: u32,
        /// RFC 3339.
        pub updated_at: String,
    }
}

impl ToolsetInput {
    /// A toolset with every optional field at its default.
    pub fn new(name: impl Into<String>, tools: Vec<ToolsetTool>) -> Self {
        Self {
            name: name.into(),
            slug: None,
            description: String::new(),
            enabled: enabled(),
            version: first_version(),
            tools,
            hold_changes: false,
            access: None,
            revision: None,
            id: ReadOnly,
            created_at: ReadOnly,
            updated_at: ReadOnly,
        }
    }
}

impl From<Toolset> for ToolsetInput {
    fn from(toolset: Toolset) -> Self {
        Self {
            slug: Some(toolset.slug),
            description: toolset.description,
            enabled: toolset.enabled,
            version: toolset.version,
            hold_changes: toolset.hold_changes,
            revision: Some(toolset.revision),
            ..Self::new(toolset.name, toolset.tools)
        }
    }
}

/// The characters that every client and model provider takes in a tool's name.
pub(crate) fn is_tool_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Gives a name to each tool that has none: its own where that is free and fit for clients, else
/// that with its server's slug in front, else that with a number. `server_slug` must be set.
pub fn settle_names(tools: &mut [ToolsetTool]) {
    let fit = |text: &str, suffix: &str| {
        let characters = text.chars().map(|c| if is_tool_name_character(c) { c } else { '_' });
        characters.take(limits::TOOL_NAME - suffix.len()).chain(suffix.chars()).collect::<String>()
    };
    let mut taken = BTreeSet::new();
    for name in tools.iter().filter_map(|tool| tool.name.clone()) {
        taken.insert(name);
    }
    for tool in tools.iter_mut().filter(|tool| tool.name.is_none()) {
        let qualified = format!("{}_{}", tool.server_slug, tool.tool);
        let numbered = (2..).map(|number| fit(&qualified, &format!("_{number}")));
        let mut candidates = [fit(&tool.tool, ""), fit(&qualified, "")].into_iter().chain(numbered);
        tool.name = candidates.find(|name| taken.insert(name.clone()));
    }
}
