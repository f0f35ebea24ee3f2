//! Agents: a model, its instructions and a toolset, served as one tool named `ask`.

use crate::mask::bare_url;
use crate::server::{ReadOnly, enabled, first_version};
use crate::{Access, FailureCode, LogLine, Role};

/// The name of an agent's one tool.
pub const ASK: &str = "ask";

records! {
    /// An agent to create or save. A record that was read can be sent back as it is.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct AgentInput {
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
        /// The model's system message.
        pub instructions: String,
        pub model: Model,
        #[serde(default)]
        pub toolset_id: Option<String>,
        #[serde(default)]
        pub limits: AgentLimits,
        /// What clients get as `instructions`. When empty, they get the description.
        #[serde(default)]
        pub mcp_description: String,
        /// The description of `ask`. When empty, it is made from the name and the description.
        #[serde(default)]
        pub tool_description: String,
        /// When absent it is the default on a create, and kept on a save.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub access: Option<Access>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<u32>,
        #[serde(default, skip_serializing)]
        id: ReadOnly,
        #[serde(default, skip_serializing)]
        toolset_name: ReadOnly,
        #[serde(default, skip_serializing)]
        created_at: ReadOnly,
        #[serde(default, skip_serializing)]
        updated_at: ReadOnly,
    }

    /// A model behind an OpenAI-compatible chat completions API.
    #[derive(Default, PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct Model {
        /// What comes before `/chat/completions`.
        pub base_url: String,
        pub name: String,
        /// One `${secret:name/key}` placeholder, or absent for a model that needs no key.
        #[serde(default)]
        pub api_key: Option<String>,
    }

    /// What one `ask` may use.
    #[derive(Copy, PartialEq)]
    #[serde(default, deny_unknown_fields)]
    pub struct AgentLimits {
        /// Replies of the model.
        pub steps: u32,
        pub seconds: u32,
        /// Input and output tokens of all steps together.
        pub tokens: u32,
    }

    /// A viewer gets no instructions, no `apiKey`, and a base URL without credentials or query.
    #[derive(PartialEq)]
    pub struct Agent {
        pub id: String,
        pub name: String,
        pub slug: String,
        pub description: String,
        pub enabled: bool,
        pub version: String,
        pub instructions: String,
        pub model: Model,
        pub toolset_id: Option<String>,
        pub toolset_name: Option<String>,
        pub limits: AgentLimits,
        pub mcp_description: String,
        pub tool_description: String,
        pub access: Access,
        pub revision: u32,
        /// RFC 3339.
        pub created_at: String,
        /// RFC 3339.
        pub updated_at: String,
    }

    #[derive(PartialEq)]
    pub struct AgentList {
        /// By name.
        pub items: Vec<AgentSummary>,
    }

    #[derive(PartialEq)]
    pub struct AgentSummary {
        pub id: String,
        pub name: String,
        pub slug: String,
        pub description: String,
        pub enabled: bool,
        pub public: bool,
        pub model_name: String,
        pub toolset_id: Option<String>,
        pub toolset_name: Option<String>,
        /// RFC 3339.
        pub updated_at: String,
    }

    /// The fields of an agent that decide how it answers, saved or not.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct AgentSetup {
        pub instructions: String,
        pub model: Model,
        #[serde(default)]
        pub toolset_id: Option<String>,
        #[serde(default)]
        pub limits: AgentLimits,
        /// The saved agent under which Activity lists the run.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub agent_id: Option<String>,
    }

    /// A real question to an agent that need not be saved.
    #[serde(deny_unknown_fields)]
    pub struct AgentTrial {
        pub agent: AgentSetup,
        pub prompt: String,
    }

    pub struct AgentAnswer {
        pub answer: String,
        /// Its steps, each an `AgentStep` in a line whose source is `step`.
        #[serde(default)]
        pub logs: Vec<LogLine>,
    }

    #[derive(PartialEq)]
    pub struct AgentDescriptions {
        pub mcp_description: String,
        pub tool_description: String,
    }

    /// Something that happened on the way to an answer.
    #[derive(PartialEq)]
    #[serde(tag = "type", rename_all_fields = "camelCase")]
    pub enum AgentStep {
        /// The toolset was listed. The `missing` tools' servers did not offer them.
        Tools { offered: u32, missing: Vec<String> },
        /// The model is being asked, for the first or a later step.
        Asking { step: u32 },
        /// The provider failed in a way that may pass.
        Retrying { code: FailureCode, reason: String, wait_ms: u32 },
        /// The model replied. `text` is what it said beside its tool calls.
        Replied { step: u32, text: String, tokens: Tokens },
        /// `call` numbers the calls of one run. `arguments` is what the model wrote, JSON or not.
        ToolCall { call: u32, tool: String, arguments: String },
        /// `output` is the start of what the model is told.
        ToolResult { call: u32, output: String, is_error: bool, duration_ms: u32 },
    }

    #[derive(Copy, Default, PartialEq)]
    pub struct Tokens {
        pub input: u32,
        pub output: u32,
        /// The provider gave no count, so this follows from the size of the text.
        pub estimated: bool,
    }
}

impl Default for AgentLimits {
    fn default() -> Self {
        Self { steps: 20, seconds: 300, tokens: 500_000 }
    }
}

impl Tokens {
    pub fn total(self) -> u32 {
        self.input.saturating_add(self.output)
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            estimated: self.estimated || other.estimated,
        }
    }
}

impl AgentInput {
    /// An agent with every optional field at its default.
    pub fn new(name: impl Into<String>, instructions: impl Into<String>, model: Model) -> Self {
        Self {
            name: name.into(),
            slug: None,
            description: String::new(),
            enabled: enabled(),
            version: first_version(),
            instructions: instructions.into(),
            model,
            toolset_id: None,
            limits: AgentLimits::default(),
            mcp_description: String::new(),
            tool_description: String::new(),
            access: None,
            revision: None,
            id: ReadOnly,
            toolset_name: ReadOnly,
            created_at: ReadOnly,
            updated_at: ReadOnly,
        }
    }

    pub fn into_setup(self, agent_id: Option<String>) -> AgentSetup {
        let Self { instructions, model, toolset_id, limits, .. } = self;
        AgentSetup { instructions, model, toolset_id, limits, agent_id }
    }
}

impl From<Agent> for AgentInput {
    fn from(agent: Agent) -> Self {
        Self {
            slug: Some(agent.slug),
            description: agent.description,
            enabled: agent.enabled,
            version: agent.version,
            toolset_id: agent.toolset_id,
            limits: agent.limits,
            mcp_description: agent.mcp_description,
            tool_description: agent.tool_description,
            revision: Some(agent.revision),
            ..Self::new(agent.name, agent.instructions, agent.model)
        }
    }
}

impl Agent {
    /// The agent as someone with this role reads it.
    pub fn shown_to(mut self, role: Role) -> Self {
        if role < Role::Developer {
            self.instructions.clear();
            self.access = self.access.shown_to(role);
            self.model.api_key = None;
            self.model.base_url = bare_url(&self.model.base_url);
        }
        self
    }

    /// What clients get as `instructions`.
    pub fn served_description(&self) -> &str {
        if self.mcp_description.is_empty() { &self.description } else { &self.mcp_description }
    }

    /// What clients get as the description of `ask`.
    pub fn served_tool_description(&self) -> String {
        match self.tool_description.as_str() {
            "" => default_tool_description(&self.name, &self.description),
            written => written.to_owned(),
        }
    }

    pub fn into_setup(self) -> AgentSetup {
        let id = self.id.clone();
        AgentInput::from(self).into_setup(Some(id))
    }
}

/// Many clients show their model only the tool's description, so it says what the agent is for.
pub fn default_tool_description(name: &str, description: &str) -> String {
    let opening = format!("Ask the agent \"{name}\" a question, or give it a task.");
    let closing = "It remembers nothing between calls, so put all that it needs in the prompt.";
    let parts = [&opening, description.trim(), closing];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}
