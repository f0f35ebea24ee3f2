//! Runs a saved server, and keeps what that shows of its health and its use.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use serde::Deserialize;
use toolyard_api::endpoint::{
    CallTool, GetPrompt, ListPrompts, ListResources, ListTools, ReadResource,
};
use toolyard_api::{
    CallerKind, FailureCode, Health, PromptList, RawJson, ResourceList, Role, RunResult, Stage,
    ToolList,
};
use toolyard_mcp::definition::hide_credential_defaults;
use toolyard_mcp::relay::Outcome;
use toolyard_mcp::{ListKind, Trace, clip};
use toolyard_store::{CallFacts, Payload, RecordedCall, SavedServer, Sighting};

use super::run::{Run, saved_target};
use crate::activity::explain;
use crate::app::App;
use crate::rest::{Call, Visitor};
use crate::web::error::{Error, Result};

/// The relay keeps as much of an argument or a result.
const PAYLOAD_BYTES: usize = 64 << 10;

pub async fn list_tools(call: Call<ListTools>) -> Result<ToolList> {
    if call.visitor.role()? < Role::Developer {
        let mut tools = call.app.store.known_tools(&call.id).await?;
        hide_credential_defaults(tools.iter_mut().collect());
        return Ok(ToolList { tools, logs: Vec::new(), messages: Vec::new() });
    }
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    // The pool has the tools themselves kept.
    let outcome = bench.run.list_tools().await;
    match &outcome {
        Ok(_) => bench.record(Sighting::Answered).await,
        Err(error) => {
            if let Some(stage) = failed_stage(error) {
                bench.record(Sighting::Failed(stage)).await;
            }
        }
    }
    outcome
}

pub async fn call_tool(call: Call<CallTool>) -> Result<RunResult> {
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    let reply =
        bench.invoke(&call.visitor, "tools/call", call.input.tool, call.input.arguments).await?;
    // A failed call proves nothing: a script that cannot load answers each one so.
    if bench.server.record.status.health != Health::Healthy && !is_tool_error(&reply) {
        bench.record(Sighting::Answered).await;
    }
    Ok(reply)
}

pub async fn list_resources(call: Call<ListResources>) -> Result<ResourceList> {
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    let resources = bench.watch(bench.run.list(ListKind::Resources).await).await?;
    let resource_templates = bench.watch(bench.run.list(ListKind::ResourceTemplates).await).await?;
    Ok(ResourceList { resources, resource_templates })
}

pub async fn read_resource(call: Call<ReadResource>) -> Result<RunResult> {
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    let uri = serde_json::value::to_raw_value(&call.input.uri).ok();
    let entry = Entry::begin(&bench, &call.visitor, "resources/read", None, &uri)?;
    entry.end(bench.run.read_resource(&call.input.uri).await).await
}

pub async fn list_prompts(call: Call<ListPrompts>) -> Result<PromptList> {
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    Ok(PromptList { prompts: bench.watch(bench.run.list(ListKind::Prompts).await).await? })
}

pub async fn get_prompt(call: Call<GetPrompt>) -> Result<RunResult> {
    let bench = Bench::open(call.app, call.id, &call.visitor, call.trace).await?;
    bench.invoke(&call.visitor, "prompts/get", call.input.prompt, call.input.arguments).await
}

struct Bench {
    server: SavedServer,
    run: Run,
}

impl Bench {
    async fn open(app: Arc<App>, id: String, visitor: &Visitor, trace: Trace) -> Result<Self> {
        let server = app.store.server(&id).await?;
        let caller = visitor.signed_in.as_ref();
        let target = saved_target(&server.record, caller.map(|caller| &*caller.user.id));
        Ok(Self { server, run: Run::new(app, target, trace) })
    }

    async fn invoke(
        &self,
        visitor: &Visitor,
        method: &'static str,
        name: String,
        arguments: Option<RawJson>,
    ) -> Result<RunResult> {
        let entry = Entry::begin(self, visitor, method, Some(&name), &arguments)?;
        entry.end(self.run.invoke(method, &name, arguments).await).await
    }

    /// Marks the server as failing when it was not reached. One failed request does not count.
    async fn watch<T>(&self, outcome: Result<T>) -> Result<T> {
        let stage = outcome.as_ref().err().and_then(failed_stage);
        if let Some(stage) = stage.filter(|stage| *stage != Stage::Call) {
            self.record(Sighting::Failed(stage)).await;
        }
        outcome
    }

    /// The caller gets the server's answer even when this cannot be stored.
    async fn record(&self, sighting: Sighting<'_>) {
        self.run.app.activity.health.overwritten(&self.server.record.id);
        let write = async {
            let mut change = self.run.app.store.begin().await?;
            change.record_sighting(&self.server, sighting).await?;
            change.commit().await
        };
        if let Err(error) = write.await {
            tracing::error!(%error, "cannot store a server's status");
        }
    }
}

/// A call's entry in the activity. It is recorded when dropped, as cancelled unless it has ended.
struct Entry<'a> {
    bench: &'a Bench,
    call: RecordedCall,
    began: Instant,
    arguments: Option<RawJson>,
}

impl<'a> Entry<'a> {
    fn begin(
        bench: &'a Bench,
        visitor: &Visitor,
        method: &str,
        tool: Option<&str>,
        arguments: &Option<RawJson>,
    ) -> Result<Self> {
        let (outcome, stage, reason) = explain(Outcome::Cancelled);
        let facts = CallFacts {
            caller_kind: CallerKind::User,
            caller: visitor.caller()?.user.username.as_str().into(),
            endpoint: bench.server.record.slug.as_str().into(),
            server_id: Some(bench.server.record.id.clone()),
            method: method.to_owned(),
            tool: tool.map(|name| clip(name, toolyard_api::limits::KEY)),
            outcome,
            stage,
            reason,
            ask_id: None,
        };
        let call = RecordedCall {
            facts,
            at: SystemTime::now(),
            duration: Default::default(),
            payload: None,
        };
        let arguments = arguments.as_ref().filter(|_| bench.server.keeps_payloads).cloned();
        Ok(Self { bench, call, began: Instant::now(), arguments })
    }

    async fn end(mut self, outcome: Result<RunResult>) -> Result<RunResult> {
        let ending = match &outcome {
            Ok(reply) if is_tool_error(reply) => Outcome::ToolError,
            Ok(_) => Outcome::Ok,
            Err(Error(problem)) => problem
                .failure
                .as_ref()
                .map_or(Outcome::Refused, |failure| Outcome::Failed(failure.stage, failure.code)),
        };
        let facts = &mut self.call.facts;
        (facts.outcome, facts.stage, facts.reason) = explain(ending);
        // Only a run that has reached its server knows which secrets to mask.
        if let Ok(reply) = &outcome
            && self.bench.server.keeps_payloads
            && !self.bench.server.record.transport.is_personal()
        {
            let arguments = self.arguments.take().map(|arguments| self.kept(arguments));
            let result = Some(self.kept(reply.result.clone()));
            self.call.payload = Some(Box::new(Payload { arguments, result }));
        }
        let bench = self.bench;
        drop(self);
        bench.watch(outcome).await
    }

    fn kept(&self, json: RawJson) -> String {
        clip(self.bench.run.trace.mask_credentials(json).get(), PAYLOAD_BYTES)
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let call = RecordedCall { duration: self.began.elapsed(), ..self.call.clone() };
        self.bench.run.app.activity.record(call);
    }
}

/// Overload is Toolyard's state, not the server's.
fn failed_stage(Error(problem): &Error) -> Option<Stage> {
    let failure = problem.failure.as_ref()?;
    (failure.code != FailureCode::Overloaded).then_some(failure.stage)
}

fn is_tool_error(reply: &RunResult) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Flag {
        is_error: bool,
    }
    serde_json::from_str(reply.result.get()).is_ok_and(|Flag { is_error }| is_error)
}
