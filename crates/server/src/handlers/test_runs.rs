//! Runs a server as the form stands, and saves nothing.

use std::sync::Arc;
use std::time::Duration;

use toolyard_api::endpoint::{TestRunCall, TestRunTools};
use toolyard_api::{RunResult, TestCall, TestTools, ToolList, TransportKind};
use toolyard_mcp::{Owner, Target, Trace};

use super::run::Run;
use crate::app::App;
use crate::rest::{Call, Visitor};
use crate::web::error::Result;

pub async fn list_tools(call: Call<TestRunTools>) -> Result<ToolList> {
    // The same command or address may by now be other code, or no longer hang in its handshake.
    if call.input.transport.kind() != TransportKind::Script {
        call.app.upstreams.retire_test_run(&call.visitor.caller()?.user.id);
    }
    prepare(call.app, &call.visitor, call.input, call.trace).await?.list_tools().await
}

pub async fn call_tool(call: Call<TestRunCall>) -> Result<RunResult> {
    let TestCall { transport, server_id, timeout_seconds, tool, arguments } = call.input;
    let draft = TestTools { transport, server_id, timeout_seconds };
    let run = prepare(call.app, &call.visitor, draft, call.trace).await?;
    run.invoke("tools/call", &tool, arguments).await
}

async fn prepare(app: Arc<App>, visitor: &Visitor, draft: TestTools, trace: Trace) -> Result<Run> {
    let target = target(&app, visitor, draft).await?;
    Ok(Run::new(app, target, trace))
}

pub async fn target(app: &App, visitor: &Visitor, draft: TestTools) -> Result<Arc<Target>> {
    let TestTools { mut transport, server_id, timeout_seconds } = draft;
    app.runner.check_folders(transport.folders())?;
    // A form with nothing masked still runs after someone has deleted its server.
    let stored = match server_id.as_ref().filter(|_| transport.has_masks()) {
        Some(id) => Some(app.store.server(id).await?.record.transport),
        None => None,
    };
    transport.unmask(stored.as_ref())?;
    let person = &visitor.caller()?.user.id;
    let timeout = Duration::from_secs(timeout_seconds.into());
    Ok(Target::in_console(
        Owner::TestRun(person.clone()),
        transport,
        timeout,
        Some(person),
        server_id,
    ))
}
