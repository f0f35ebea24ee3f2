//! What is recorded of calls, and who sees it.

use serde_json::{Value, json};

use super::{add_remote, with_remote};
use crate::support::mcp::{faulty, id_of};
use crate::support::{Setup, TestApp, python, stdio};

/// The given fields of each entry, the oldest first.
fn rows<const N: usize>(entries: &[Value], fields: [&str; N]) -> Value {
    entries.iter().rev().map(|entry| json!(fields.map(|field| &entry[field]).to_vec())).collect()
}

fn payload_path(entry: &Value) -> String {
    format!("activity/{}/payload", entry["id"].as_str().unwrap())
}

#[tokio::test]
async fn every_call_is_recorded_with_its_caller_and_outcome() {
    let app = TestApp::start().await;
    let source =
        "def ok():\n    print('a line of log')\n    return 1\ndef bad():\n    raise ValueError\n";
    let script = app.add_server("Script", python(source)).await;
    let broken = app.add_server("Broken", stdio("no-such-command")).await;
    app.add_toolset("Kit", &[(&script, "ok"), (&broken, "lost")]).await;
    let (key, client) = app.add_key(json!({ "endpoints": ["script", "kit"] })).await;
    let developer = app.user("developer").await;

    for (slug, tool) in
        [("script", "ok"), ("script", "bad"), ("kit", "ok"), ("kit", "lost"), ("kit", "bad")]
    {
        client.at(slug).call(tool, json!({})).await.expect(200);
    }
    // Its name outlives it.
    app.admin.delete(&key).await.expect(204);
    app.activity("", 5).await;
    client.at("script").call("ok", json!({})).await.expect(401);
    developer.post(&format!("{script}/tools/call"), json!({ "tool": "ok" })).await.expect(200);

    let entries = app.activity("", 7).await;
    let expected = json!([
        ["api_key", "robot", "script", "ok", "ok", null],
        ["api_key", "robot", "script", "bad", "tool_error", null],
        ["api_key", "robot", "kit", "ok", "ok", null],
        ["api_key", "robot", "kit", "lost", "failed", "start"],
        ["api_key", "robot", "kit", "bad", "refused", null],
        ["anonymous", "", "script", null, "refused", null],
        ["user", "developer", "script", "ok", "ok", null],
    ]);
    assert_eq!(
        rows(&entries, ["callerKind", "caller", "endpoint", "tool", "outcome", "stage"]),
        expected
    );
    assert_eq!(entries[1]["reason"], "The API key is unknown, revoked or rotated.");
    assert_eq!(entries[1]["reasonCode"], "unknown_key");
    assert!(entries[0]["durationMs"].as_f64() > Some(0.0));
    assert!(entries.iter().all(|entry| entry["hasPayload"] == false));
    app.activity(&format!("serverId={}&outcome=ok", id_of(&script)), 3).await;
    app.activity(&format!("after={}", entries[2]["id"].as_str().unwrap()), 2).await;
    app.admin.get("activity?cursor=x").await.invalid("cursor", "wrong_type");

    let usage = app.admin.get(&format!("{script}/usage?period=hour")).await.json;
    let buckets = usage["buckets"].as_array().unwrap();
    let total = |field| buckets.iter().map(|bucket| bucket[field].as_u64().unwrap()).sum::<u64>();
    assert_eq!((buckets.len(), total("calls"), total("errors")), (60, 4, 1));
    assert!(developer.get(&format!("{script}/log")).await.text.contains("a line of log"));
}

#[tokio::test]
async fn payloads_are_kept_only_where_an_admin_says_and_are_sealed_and_cut() {
    let app = TestApp::start().await;
    let server = app.add_server("Child", faulty()).await;
    let agent = app.agent("child").await;
    agent.call("echo", json!({ "text": "before" })).await.expect(200);
    assert_eq!(
        app.set(&server, "recording", json!({ "keepsPayloads": true })).await["keepsPayloads"],
        true
    );
    app.edit(&server, "description", json!("A save leaves the setting alone.")).await;
    agent.call("echo", json!({ "text": "a private word" })).await.expect(200);
    agent.call("big", json!({ "bytes": 1_000_000 })).await.expect(200);
    app.activity("", 3).await;
    let call = json!({ "tool": "echo", "arguments": { "text": "from the console" } });
    app.admin.post(&format!("{server}/tools/call"), call).await.expect(200);

    let entries = app.activity("", 4).await;
    assert_eq!(rows(&entries, ["hasPayload"]), json!([[false], [true], [true], [true]]));
    app.admin.get(&payload_path(&entries[3])).await.expect(404);
    for (entry, text) in [(&entries[2], "a private word"), (&entries[0], "from the console")] {
        let payload = app.admin.get(&payload_path(entry)).await.json;
        assert_eq!(payload["arguments"], json!({ "text": text }));
        assert_eq!(payload["result"]["content"][0]["text"], text);
        assert!(app.files_holding(text).is_empty());
    }
    let cut = app.admin.get(&payload_path(&entries[1])).await.json;
    assert!((60_000..70_000).contains(&cut["result"].as_str().unwrap().len()));

    let setup = app.stop("TERM").await;
    assert!(setup.run("rotate-key").await.status.success());
    setup.start().await.admin.get(&payload_path(&entries[2])).await.expect(200);
}

#[tokio::test]
async fn what_waits_is_written_at_shutdown_which_no_stream_holds_up() {
    let (app, _) = with_remote().await;
    let agent = app.agent("remote").await;
    let stream = agent.session().await.stream().await;
    agent.call("whoami", json!({})).await.expect(200);
    let (setup, ()) = tokio::join!(app.stop("TERM"), stream.ends());
    let page = setup.start().await.admin.get("activity").await.json;
    assert_eq!(page["items"][0]["tool"], "whoami");
}

#[tokio::test]
async fn only_as_many_calls_are_kept_as_the_setting_says() {
    let (app, _) = add_remote(Setup::new().await.with("ACTIVITY_CALLS", "3").start().await).await;
    let agent = app.agent("remote").await;
    for tool in ["a", "b", "c", "d", "e"] {
        agent.call(tool, json!({})).await.expect(200);
    }
    app.activity("tool=e", 1).await;
    assert_eq!(rows(&app.activity("", 3).await, ["tool"]), json!([["c"], ["d"], ["e"]]));
}
