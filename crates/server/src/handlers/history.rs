//! Revisions of servers, toolsets and agents alike, deleted records, and the audit trail.

use toolyard_api::endpoint::{
    CompareRevisions, ListAudit, ListDeleted, ListRevisions, PlanRestore, PurgeDeleted,
    PurgeRevisions, RestoreRevision,
};
use toolyard_api::{AuditPage, Comparison, DeletedPage, RecordLink, RestorePlan, RevisionPage};
use toolyard_store::Snapshot;

use super::servers::check_on_this_machine;
use crate::rest::Call;
use crate::web::error::Result;

pub async fn list(call: Call<ListRevisions>) -> Result<RevisionPage> {
    Ok(call.app.store.revisions(&call.id, call.input.cursor).await?)
}

pub async fn compare(call: Call<CompareRevisions>) -> Result<Comparison> {
    Ok(call.app.store.compare_revisions(&call.id, call.input).await?)
}

pub async fn plan(call: Call<PlanRestore>) -> Result<RestorePlan> {
    Ok(call.app.store.plan_restore(&call.id, call.input).await?)
}

pub async fn restore(call: Call<RestoreRevision>) -> Result<RecordLink> {
    let Call { app, id, input, .. } = call;
    if let Snapshot::Server(server) = app.store.snapshot(&id, input.revision).await? {
        check_on_this_machine(&app, &server.transport).await?;
    }
    let mut change = app.store.begin().await?;
    let record = change.restore_revision(&id, input).await?;
    change.commit().await?;
    Ok(record)
}

pub async fn purge(call: Call<PurgeRevisions>) -> Result<()> {
    let mut change = call.app.store.begin().await?;
    change.purge_revisions(&call.id).await?;
    Ok(change.commit().await?)
}

pub async fn list_deleted(call: Call<ListDeleted>) -> Result<DeletedPage> {
    Ok(call.app.store.deleted_records(&call.input).await?)
}

pub async fn purge_deleted(call: Call<PurgeDeleted>) -> Result<()> {
    let mut change = call.app.store.begin().await?;
    change.purge_deleted(&call.id).await?;
    Ok(change.commit().await?)
}

pub async fn audit(call: Call<ListAudit>) -> Result<AuditPage> {
    Ok(call.app.store.audit_trail(&call.input).await?)
}
