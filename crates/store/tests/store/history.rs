//! How long revisions and audit entries last, and what erasing them leaves.

use serde_json::json;
use toolyard_api::{Actor, ActorKind, AuditQuery, DeletedQuery, ProblemCode, Role, limits};
use toolyard_store::{acting_as, rotate_key};

use crate::support::{TestStore, commit, refusal};

#[tokio::test]
async fn a_change_is_by_whoever_acts_and_otherwise_by_toolyard() {
    let test = TestStore::new().await;
    commit!(test, create_user("a", Role::Viewer, "hash")).await.unwrap();
    let creation = commit!(test, create_user("b", Role::Viewer, "hash"));
    acting_as(Actor::new(ActorKind::CommandLine, ""), creation).await.unwrap();
    let mut dropped = test.store.begin().await.unwrap();
    dropped.create_user("c", Role::Viewer, "hash").await.unwrap();
    drop(dropped);
    let trail = test.store.audit_trail(&AuditQuery::default()).await.unwrap().items;
    let actors: Vec<_> = trail.iter().map(|entry| entry.actor.kind).collect();
    assert_eq!(actors, [ActorKind::CommandLine, ActorKind::System]);
}

#[tokio::test]
async fn deleted_records_and_audit_entries_go_with_age() {
    let test = TestStore::new().await;
    let old = test.create(json!({ "name": "old" })).await.record.id;
    let new = test.create(json!({ "name": "new" })).await.record.id;
    commit!(test, delete_server(&old)).await.unwrap();
    test.run_sql("UPDATE deleted_records SET deleted_at = 1").await;
    test.run_sql("UPDATE audit SET at = 1").await;
    commit!(test, delete_server(&new)).await.unwrap();

    assert!(!commit!(test, prune_history()).await.unwrap());
    let deleted = test.store.deleted_records(&DeletedQuery::default()).await.unwrap().items;
    assert_eq!(deleted.iter().map(|record| &record.id).collect::<Vec<_>>(), [&new]);
    assert_eq!(refusal(test.store.revisions(&old, None).await).code, ProblemCode::NotFound);
    let trail = test.store.audit_trail(&AuditQuery::default()).await.unwrap().items;
    let told: Vec<_> = trail.iter().map(|e| format!("{:?} {}", e.action, e.subject)).collect();
    assert_eq!(told, ["Purged old", "Deleted new"]);
}

#[tokio::test]
async fn erased_revisions_leave_nothing_in_the_sqlite_files() {
    let test = TestStore::new().await;
    let live = test.create(json!({ "name": "live" })).await;
    let deleted = test.create(json!({ "name": "deleted" })).await.record.id;
    commit!(test, delete_server(&deleted)).await.unwrap();
    let pool = test.raw().await;
    let select = sqlx::query_scalar("SELECT sealed FROM revisions");
    let sealed: Vec<String> = select.fetch_all(&pool).await.unwrap();
    pool.close().await;
    test.update(&live, json!({ "name": "edited" })).await.unwrap();
    assert_eq!(test.on_disk(&sealed).len(), 3);

    commit!(test, purge_revisions(&live.record.id)).await.unwrap();
    commit!(test, purge_deleted(&deleted)).await.unwrap();
    assert_eq!(test.on_disk(&sealed), Vec::<&String>::new());
}

#[tokio::test]
async fn revisions_open_after_the_key_is_rotated() {
    let mut test = TestStore::with_key(Some(&"old".repeat(11))).await;
    let id = test.create(json!({ "name": "a" })).await.record.id;
    test.store.close().await;
    let key = "new".repeat(11);
    rotate_key(&test.config, Some(key.clone().into())).await.unwrap();
    test.config.master_key = Some(key.into());
    test.store = toolyard_store::Store::open(&test.config).await.unwrap();
    assert_eq!(test.store.revisions(&id, None).await.unwrap().items.len(), 1);
}

#[tokio::test]
async fn erasing_takes_the_tools_of_a_deleted_server_and_of_an_earlier_script_along() {
    let test = TestStore::new().await;
    let script = |name: &str, source: &str| {
        let transport = json!({ "type": "script", "language": "python", "source": source });
        json!({ "name": name, "transport": transport })
    };
    let mut servers = Vec::new();
    for name in ["deleted", "edited", "renamed"] {
        let server = test.create(script(name, "old")).await;
        test.see_tools(&server, &["a"]).await;
        servers.push(server);
    }
    let [deleted, edited, renamed] = &servers[..] else { unreachable!() };
    test.see_tools(deleted, &["b"]).await;
    commit!(test, delete_server(&deleted.record.id)).await.unwrap();
    commit!(test, purge_deleted(&deleted.record.id)).await.unwrap();
    test.update(edited, script("edited", "new")).await.unwrap();
    test.update(renamed, script("other", "old")).await.unwrap();
    for server in [edited, renamed] {
        commit!(test, purge_revisions(&server.record.id)).await.unwrap();
    }
    let select =
        sqlx::query_scalar("SELECT id FROM accepted_tools UNION ALL SELECT id FROM pending_tools");
    let left: Vec<String> = select.fetch_all(&test.raw().await).await.unwrap();
    assert_eq!(left, [&*renamed.record.id]);
}

#[tokio::test]
async fn no_save_empties_the_sqlite_log_however_many_revisions_there_are() {
    let test = TestStore::on(None, None).await;
    let server = test.create(json!({ "name": "first" })).await;
    let mut change = test.store.begin().await.unwrap();
    for number in 0..=limits::REVISIONS {
        let input = crate::support::server(json!({ "name": number.to_string() }));
        change.update_server(&server.record.id, input).await.unwrap();
    }
    change.commit().await.unwrap();
    assert_eq!(
        refusal(test.store.snapshot(&server.record.id, 1).await).code,
        ProblemCode::NotFound
    );
    assert!(test.path("toolyard.db-wal").metadata().unwrap().len() > 0);
}
