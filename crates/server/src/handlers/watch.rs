//! Changed tools, health checks and status. Nothing here contacts a server.

use toolyard_api::endpoint::{
    AcceptTools, GetHealthChecks, GetServerStatus, GetToolReview, ListStatusChanges,
};
use toolyard_api::{Failure, HealthChecks, Role, ServerStatus, StatusChanges, ToolReview};
use toolyard_mcp::definition::{canonical, hide_credential_defaults};
use toolyard_mcp::relay::Outcome;

use crate::activity::explain;
use crate::app::App;
use crate::rest::{Call, Visitor};
use crate::web::error::Result;

pub async fn review(call: Call<GetToolReview>) -> Result<ToolReview> {
    review_for(&call.app, &call.id, call.visitor.role()?).await
}

pub async fn accept(call: Call<AcceptTools>) -> Result<ToolReview> {
    let user = &call.visitor.caller()?.user;
    let mut change = call.app.store.begin().await?;
    change.accept_tools(&call.id, &call.input.digest, &user.username).await?;
    change.commit().await?;
    review_for(&call.app, &call.id, user.role).await
}

pub async fn health_checks(call: Call<GetHealthChecks>) -> Result<HealthChecks> {
    let mut last = call.app.store.last_check(&call.id).await?;
    if let Some(failure) = last.as_mut().and_then(|check| check.failure.as_mut())
        && call.visitor.role()? < Role::Developer
    {
        let (_, _, reason) = explain(Outcome::Failed(failure.stage, failure.code));
        *failure = Failure::new(failure.stage, failure.code, reason.map_or("", |reason| reason.1));
    }
    Ok(HealthChecks { last })
}

pub async fn status(call: Call<GetServerStatus>) -> Result<ServerStatus> {
    let mut status = call.app.store.server_status(&call.id).await?;
    mark_ended_sign_ins(&call.app, &call.visitor, std::slice::from_mut(&mut status)).await?;
    Ok(status)
}

pub async fn status_changes(call: Call<ListStatusChanges>) -> Result<StatusChanges> {
    let mut changes = call.app.store.status_changes(call.input.since).await?;
    mark_ended_sign_ins(&call.app, &call.visitor, &mut changes.items).await?;
    Ok(changes)
}

async fn mark_ended_sign_ins(app: &App, visitor: &Visitor, all: &mut [ServerStatus]) -> Result<()> {
    if !all.is_empty() {
        let ended = app.store.servers_to_sign_in_again(&visitor.caller()?.user.id).await?;
        all.iter_mut().for_each(|server| server.status.sign_in_again = ended.contains(&server.id));
    }
    Ok(())
}

async fn review_for(app: &App, id: &str, role: Role) -> Result<ToolReview> {
    let mut review = app.store.tool_review(id).await?;
    let changes = review.pending.iter_mut().flat_map(|pending| &mut pending.changes);
    let mut definitions: Vec<_> =
        changes.flat_map(|change| [&mut change.before, &mut change.after]).flatten().collect();
    for definition in &mut definitions {
        **definition = canonical(definition);
    }
    if role < Role::Developer {
        hide_credential_defaults(definitions);
    }
    Ok(review)
}
