//! What is changed through one replica holds on the other.

use std::time::Duration;

use serde_json::json;

use super::Replicas;
use crate::support::mcp::faulty;
use crate::support::{python, signal, wait_until};

/// The promise itself, and no wait for something slow: a replica that is further behind than this
/// holds requests back.
pub const A_SECOND: Duration = Duration::from_secs(1);

#[tokio::test]
async fn a_new_endpoint_and_a_new_key_work_at_once() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    // Replica b then knows every name that exists.
    assert_eq!(b.anonymous().at("none").status().await, 404);
    for slug in ["one", "two", "three"] {
        a.add_server(slug, a.setup.remote.transport("mcp", "x")).await;
        let stranger = b.anonymous().bearer(&format!("tyk_{}", "0".repeat(64)));
        assert_eq!(stranger.at(slug).status().await, 401);
        let key = a.admin.post("api-keys", json!({ "name": "k", "endpoints": [slug] })).await;
        let holder = b.anonymous().bearer(key.json["key"].as_str().unwrap());
        assert_eq!(holder.at(slug).status().await, 200);
    }
}

#[tokio::test]
async fn a_revocation_holds_within_a_second_and_ends_open_streams() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    a.add_server("Child", faulty()).await;
    let (key, client) = b.add_key(json!({ "endpoints": ["child"] })).await;
    let agent = client.at("child");
    let (modern, legacy) = (agent.listen().await.unwrap(), agent.session().await.stream().await);
    a.admin.delete(&key).await.expect(204);
    tokio::time::sleep(A_SECOND).await;
    assert_eq!(agent.status().await, 401);
    modern.ends().await;
    legacy.ends().await;
}

#[tokio::test]
async fn an_edit_replaces_the_running_child_and_a_deletion_stops_it() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    let source = |tool| python(&format!("import os\ndef {tool}(): return os.getpid()"));
    let path = a.add_server("Child", source("old")).await;
    let agent = b.agent("child").await;
    let pid = agent.call("old", json!({})).await.output();
    let mut stream = agent.listen().await.unwrap();

    a.edit(&path, "transport", source("new")).await;
    stream.hears("tools/list_changed").await;
    wait_until("the old child ends", async || !signal("0", &pid)).await;
    let pid = agent.call("new", json!({})).await.output();

    a.admin.delete(&path).await.expect(204);
    stream.ends().await;
    wait_until("the new child ends", async || !signal("0", &pid)).await;
}

#[tokio::test]
async fn a_new_secret_reaches_the_consoles_next_call_and_endpoints_within_a_second() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    let (secret, remote) = (a.add_secret("api", "first").await, &a.setup.remote);
    let path = a.add_server("Remote", remote.transport("mcp", "${secret:api/key}")).await;
    let agent = b.agent("remote").await;
    assert_eq!(agent.call("whoami", json!({})).await.output(), "first");
    let set = async |value| {
        a.admin.patch(&secret, json!({ "entries": { "key": value } })).await.expect(200)
    };

    set("second").await;
    tokio::time::sleep(A_SECOND).await;
    assert_eq!(agent.call("whoami", json!({})).await.output(), "second");

    set("the third one").await;
    let reply = b.admin.post(&format!("{path}/tools/call"), json!({ "tool": "whoami" })).await;
    assert_eq!(reply.output(), "********");
    assert_eq!(remote.last_credential().unwrap(), "the third one");
}

#[tokio::test]
async fn a_replica_that_has_missed_changes_reloads_everything() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    a.add_server("Remote", a.setup.remote.transport("mcp", "x")).await;
    let agent = b.agent("remote").await;
    let stream = agent.listen().await.unwrap();
    // As after a failover to a copy that has another past.
    a.setup.run_sql("DELETE FROM api_keys; UPDATE changes SET mark = 'another'".to_owned()).await;
    stream.ends().await;
    assert_eq!(agent.status().await, 401);
}
