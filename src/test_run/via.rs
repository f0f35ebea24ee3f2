//! The two ways to reach a server: as the form stands, or by its saved record.

use std::sync::Arc;

use toolyard_api::endpoint::{
    CallTool, GetPrompt, ListPrompts, ListResources, ListTools, ReadResource, TestRunCall,
    TestRunTools,
};
use toolyard_api::{
    Feature, LogLine, PromptGet, RawJson, ResourceRead, RunResult, Server, TestCall, TestTools,
    ToolCall,
};

use super::item::{Item, Kind};
use crate::backend;
use crate::client::{Outcome, watch};
use crate::json::Json;

type OnLog<'a> = &'a dyn Fn(LogLine);

#[derive(Clone)]
pub struct Via {
    /// The transport to test; for a saved server, its transport as it was read.
    pub test: TestTools,
    /// The id of the saved server, when that is what is run.
    pub saved: Option<String>,
}

#[derive(Default)]
pub struct Listed {
    pub items: Vec<Arc<Item>>,
    pub logs: Vec<LogLine>,
    pub messages: Vec<LogLine>,
}

impl Via {
    pub fn saved(server: &Server) -> Self {
        let test = TestTools {
            transport: server.transport.clone(),
            server_id: Some(server.id.clone()),
            timeout_seconds: server.timeout_seconds,
        };
        Self { test, saved: Some(server.id.clone()) }
    }

    pub(super) async fn list(&self, kind: Kind, on_log: OnLog<'_>) -> Outcome<Listed> {
        let read = |definitions: Vec<RawJson>| Listed {
            items: definitions
                .iter()
                .filter_map(|raw| Item::read(kind, raw))
                .map(Arc::new)
                .collect(),
            ..Listed::default()
        };
        let list = match (&self.saved, kind) {
            (Some(id), Kind::Resource) => {
                let list = watch::<ListResources>(id, &(), on_log).await?;
                return Ok(read([list.resources, list.resource_templates].concat()));
            }
            (Some(id), Kind::Prompt) => {
                return Ok(read(watch::<ListPrompts>(id, &(), on_log).await?.prompts));
            }
            (Some(id), Kind::Tool) => watch::<ListTools>(id, &(), on_log).await?,
            (None, _) => watch::<TestRunTools>(&(), &self.test, on_log).await?,
        };
        Ok(Listed { logs: list.logs, messages: list.messages, ..read(list.tools) })
    }

    /// `key` is a tool's or prompt's name, or a resource's URI.
    pub(super) async fn run(
        &self,
        kind: Kind,
        key: String,
        arguments: &Json,
        on_log: OnLog<'_>,
    ) -> Outcome<RunResult> {
        let arguments = serde_json::from_str(&arguments.to_string()).ok();
        // A minimal backend runs a saved server's tools through Test Run.
        match (self.saved.as_ref().filter(|_| backend::offers(Feature::Workbench)), kind) {
            (Some(id), Kind::Tool) => {
                watch::<CallTool>(id, &ToolCall { tool: key, arguments }, on_log).await
            }
            (Some(id), Kind::Resource) => {
                watch::<ReadResource>(id, &ResourceRead { uri: key }, on_log).await
            }
            (Some(id), Kind::Prompt) => {
                watch::<GetPrompt>(id, &PromptGet { prompt: key, arguments }, on_log).await
            }
            (None, _) => {
                let TestTools { transport, server_id, timeout_seconds } = self.test.clone();
                let call = TestCall { transport, server_id, timeout_seconds, tool: key, arguments };
                watch::<TestRunCall>(&(), &call, on_log).await
            }
        }
    }
}
