//! Saving servers, and what is kept of their status.

use serde_json::json;
use toolyard_api::{FieldCode, Health, MASK, ProblemCode, Stage, Status, limits};
use toolyard_store::Sighting;

use crate::support::{TestStore, commit, parse, refusal, server, stdio};

#[tokio::test]
async fn names_that_differ_only_in_case_or_width_are_the_same() {
    let test = TestStore::new().await;
    let pairs = [
        ("Weather", "ＷＥＡＴＨＥＲ"),
        ("サーバー", "ｻｰﾊﾞｰ"),
        ("Straße", "STRASSE"),
        ("é", "E\u{301}"),
    ];
    for (first, second) in pairs {
        test.create(json!({ "name": first })).await;
        let problem =
            refusal(commit!(test, create_server(server(json!({ "name": second })))).await);
        assert_eq!((problem.code, &*problem.errors[0].field), (ProblemCode::AlreadyExists, "name"));
    }
}

#[tokio::test]
async fn a_derived_slug_is_numbered_past_those_that_are_taken() {
    let test = TestStore::new().await;
    test.create(json!({ "name": "Chosen", "slug": "cafe-3" })).await;
    let mut slugs = Vec::new();
    for name in ["Café", "cafe", "cafe!", "日本語", "天気"] {
        slugs.push(test.create(json!({ "name": name })).await.record.slug);
    }
    assert_eq!(slugs, ["cafe", "cafe-2", "cafe-4", "server", "server-2"]);
}

#[tokio::test]
async fn a_clash_names_every_field_that_is_taken() {
    let test = TestStore::new().await;
    test.create(json!({ "name": "One" })).await;
    let two = test.create(json!({ "name": "Two" })).await;
    let problem = refusal(test.update(&two, json!({ "name": "one", "slug": "one" })).await);
    assert_eq!(problem.errors.iter().map(|e| &e.field).collect::<Vec<_>>(), ["name", "slug"]);
}

#[tokio::test]
async fn a_slug_outlives_a_rename_and_is_freed_by_a_change_or_a_delete() {
    let test = TestStore::new().await;
    let saved = test.create(json!({ "name": "One" })).await;
    assert_eq!(test.update(&saved, json!({ "name": "Uno" })).await.unwrap().record.slug, "one");
    test.update(&saved, json!({ "name": "Uno", "slug": "uno" })).await.unwrap();
    assert_eq!(test.create(json!({ "name": "One" })).await.record.slug, "one");
    commit!(test, delete_server(&saved.record.id)).await.unwrap();
    assert_eq!(test.create(json!({ "name": "Uno" })).await.record.slug, "uno");
}

#[tokio::test]
async fn of_two_saves_from_one_revision_only_one_wins() {
    let test = TestStore::new().await;
    let saved = test.create(json!({ "name": "One" })).await;
    let save = |name| test.update(&saved, json!({ "name": name, "revision": 1 }));
    let (first, second) = tokio::join!(save("A"), save("B"));
    let (won, lost) = if first.is_ok() { (first, second) } else { (second, first) };
    assert_eq!(refusal(lost).code, ProblemCode::StaleRevision);
    assert_eq!(test.store.server(&saved.record.id).await.unwrap().record, won.unwrap().record);
}

#[tokio::test]
async fn a_masked_value_keeps_the_stored_one() {
    let test = TestStore::new().await;
    let with = |env| json!({ "name": "One", "transport": stdio(env) });
    let saved = test.create(with(json!({ "KEY": "stored" }))).await;
    let kept = test.update(&saved, with(json!({ "KEY": MASK }))).await.unwrap();
    assert_eq!(kept.record.transport, saved.record.transport);
    let problem = refusal(test.update(&saved, with(json!({ "OTHER": MASK }))).await);
    assert_eq!(problem.errors[0].code, FieldCode::NothingToKeep);
}

#[tokio::test]
async fn status_is_no_save_and_a_failure_keeps_the_known_tools() {
    let test = TestStore::new().await;
    let saved = test.create(json!({ "name": "One" })).await;
    test.see_tools(&saved, &["a", "b"]).await;
    commit!(test, record_sighting(&saved, Sighting::Failed(Stage::Start))).await.unwrap();
    let now = test.store.server(&saved.record.id).await.unwrap().record;
    assert_eq!((now.revision, &now.updated_at), (1, &saved.record.updated_at));
    let Status { health, stage, tool_count, .. } = now.status;
    assert_eq!((health, stage, tool_count), (Health::Failing, Some(Stage::Start), Some(2)));
    assert_eq!(test.store.known_tools(&now.id).await.unwrap()[1].get(), r#"{"name":"b"}"#);
}

#[tokio::test]
async fn status_belongs_to_the_transport_it_was_seen_with() {
    let test = TestStore::new().await;
    let old = test.create(json!({ "name": "One" })).await;
    test.update(&old, json!({ "name": "Renamed" })).await.unwrap();
    test.see_tools(&old, &["a"]).await;
    let renamed = test.update(&old, json!({ "name": "Again" })).await.unwrap();
    assert_eq!(renamed.record.status.tool_count, Some(1));

    let transport = stdio(json!({ "NEW": "1" }));
    test.update(&old, json!({ "name": "One", "transport": transport })).await.unwrap();
    test.see_tools(&old, &["late"]).await;
    assert_eq!(test.store.server(&old.record.id).await.unwrap().record.status, Status::default());
    assert!(test.store.known_tools(&old.record.id).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_bulk_change_counts_what_changed_and_is_all_or_nothing() {
    let test = TestStore::new().await;
    let full: Vec<_> = (0..limits::TAGS).map(|n| n.to_string()).collect();
    let a = test.create(json!({ "name": "A" })).await.record.id;
    let b = test.create(json!({ "name": "B", "tags": full })).await.record.id;
    let bulk = async |action: &str, tag: &str| {
        let change = parse(json!({ "ids": [a, "gone", b, a], "action": action, "tags": [tag] }));
        commit!(test, change_servers(&change)).await
    };
    assert_eq!(refusal(bulk("add_tags", "new").await).errors[0].code, FieldCode::TooMany);
    assert_eq!(test.store.server(&a).await.unwrap().record.revision, 1);
    assert_eq!(bulk("add_tags", "0").await.unwrap(), [&*a]);
    assert_eq!(bulk("remove_tags", "1").await.unwrap(), [&*b]);
    assert_eq!(bulk("enable", "").await.unwrap().len(), 0);
    assert_eq!(bulk("disable", "").await.unwrap().len(), 2);
    let now = test.store.server(&a).await.unwrap().record;
    assert_eq!((now.revision, now.enabled, now.tags), (3, false, vec!["0".to_owned()]));
    assert_eq!(bulk("delete", "").await.unwrap().len(), 2);
    assert!(test.store.tags().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_change_that_is_not_committed_leaves_nothing() {
    let test = TestStore::new().await;
    let mut change = test.store.begin().await.unwrap();
    change.create_secret(parse(json!({ "name": "s", "entries": { "k": "v" } }))).await.unwrap();
    change.create_server(server(json!({ "name": "One" }))).await.unwrap();
    refusal(change.create_server(server(json!({ "name": "ONE" }))).await);
    drop(change);
    assert!(test.store.secrets().await.unwrap().is_empty());
    assert_eq!(test.create(json!({ "name": "One" })).await.record.slug, "one");
}

#[tokio::test]
async fn a_review_opens_the_accepted_tools_only_to_show_a_change() {
    let test = TestStore::new().await;
    let (settled, changed) =
        (test.create(json!({ "name": "a" })).await, test.create(json!({ "name": "b" })).await);
    for (server, tool) in [(&settled, "one"), (&changed, "one"), (&changed, "two")] {
        test.see_tools(server, &[tool]).await;
    }
    test.run_sql("UPDATE accepted_tools SET sealed = 'unreadable'").await;
    assert!(test.store.tool_review(&settled.record.id).await.unwrap().accepted.is_some());
    assert!(test.store.tool_review(&changed.record.id).await.is_err());
}
