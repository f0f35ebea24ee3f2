//! Calls with a grant: its renewal, its end, and whose it is.

use futures::future::join_all;
use serde_json::{Value, json};

use super::{Protected, call, cause, connect, connected, remote, saved, state};
use crate::support::{Client, TestApp, signal, wait_until};

/// What an MCP client with this key is told by the endpoint, as a result's text or as an error.
async fn relayed(app: &TestApp, key: &str) -> String {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "name": "who", "_meta": meta });
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let client = (app.anonymous().bearer(key).header("content-type", "application/json"))
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", "who");
    client.post("/mcp/notes", message).await.text
}

async fn key(client: &Client, owner: Value) -> String {
    let new = json!({ "name": "Key", "endpoints": ["notes"], "userId": owner });
    client.post("api-keys", new).await.expect(201).json["key"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn many_calls_share_one_refresh_which_keeps_the_session_and_outlives_a_crash() {
    let (app, server, path) = connected().await;
    call(&app.admin, &path, "who").await.expect(200);
    server.books().access.clear();
    for reply in join_all((0..30).map(|_| call(&app.admin, &path, "who"))).await {
        assert_eq!(reply.output(), "ann: read");
    }
    assert_eq!(server.books().refreshes, 1);
    assert_eq!(server.books().sessions, 1);

    let app = app.crash().await.start().await;
    server.books().access.clear();
    assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
    let reply = call(&app.admin, &path, "token").await;
    for token in ["access-secret", "refresh-secret"] {
        assert!(!reply.text.contains(token) && !app.setup.log().contains(token), "{}", reply.text);
        assert_eq!(app.files_holding(token), [] as [std::path::PathBuf; 0]);
    }
    assert_eq!(reply.output(), "********");
}

#[tokio::test]
async fn a_stop_waits_for_renewed_tokens_that_could_not_be_stored_yet() {
    let (app, server, path) = connected().await;
    call(&app.admin, &path, "who").await.expect(200);
    let obstacle = "CREATE UNIQUE INDEX x ON upstream_grants (sealed);
        CREATE TABLE holder (sealed TEXT REFERENCES upstream_grants (sealed));
        INSERT INTO holder SELECT sealed FROM upstream_grants";
    app.setup.run_sql(obstacle.into()).await;
    server.books().access.clear();
    assert_eq!(cause(call(&app.admin, &path, "who").await), "provider");
    assert_eq!(server.books().refreshes, 1);

    assert!(signal("TERM", app.pid()));
    wait_until("it drains", async || app.setup.log().contains("draining")).await;
    app.setup.run_sql("DELETE FROM holder".into()).await;
    let app = app.exits().await.start().await;
    server.books().access.clear();
    assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
}

#[tokio::test]
async fn a_token_is_renewed_before_the_server_refuses_it() {
    let (app, server, path) = connected().await;
    server.books().seconds = 1;
    connect(&app.admin, &server, &saved(&path), "bob").await;
    wait_until("a refresh", async || {
        assert_eq!(call(&app.admin, &path, "who").await.output(), "bob: read");
        server.books().refreshes > 0
    })
    .await;
}

#[tokio::test]
async fn an_outage_passes_but_a_refused_refresh_ends_the_grant() {
    let (app, server, path) = connected().await;
    server.books().access.clear();
    server.books().is_down = true;
    assert_eq!(cause(call(&app.admin, &path, "who").await), "provider");
    server.books().is_down = false;
    wait_until("a call", async || call(&app.admin, &path, "who").await.status == 200).await;

    server.books().access.clear();
    server.books().refresh.clear();
    assert_eq!(cause(call(&app.admin, &path, "who").await), "sign_in_again");
    assert!(relayed(&app, &key(&app.admin, Value::Null).await).await.contains("Sign in again"));
    assert_eq!(server.books().refreshes, 2);
    let status = async || app.admin.get("mcp-servers").await.json["items"][0]["status"].take();
    assert_eq!(status().await["signInAgain"], true);
    connect(&app.admin, &server, &saved(&path), "ann").await;
    assert_eq!(status().await["signInAgain"], Value::Null);
    call(&app.admin, &path, "who").await.expect(200);
}

#[tokio::test]
async fn a_call_that_may_have_run_is_not_repeated() {
    let (app, server, path) = connected().await;
    assert_eq!(cause(call(&app.admin, &path, "act").await), "unauthorized");
    assert_eq!(server.books().acts, 1);
}

#[tokio::test]
async fn a_demand_for_more_scope_leads_to_a_consent_to_both() {
    let (app, server, path) = connected().await;
    assert_eq!(cause(call(&app.admin, &path, "write").await), "more_scope");
    assert_eq!(state(&app.admin, &saved(&path)).await, "more_scope");
    assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
    connect(&app.admin, &server, &saved(&path), "ann").await;
    assert_eq!(call(&app.admin, &path, "write").await.output(), "ann: read write");
}

#[tokio::test]
async fn each_person_has_their_own_account_session_and_tools() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let path = app.add_server("Notes", remote(&server.url, json!({ "account": "personal" }))).await;
    let (ann, bob) = (app.user("developer").await, app.user("viewer").await);
    let id = async |person: &Client| person.get("session").await.json["user"]["id"].take();
    let (anns, bobs) =
        (key(&app.admin, id(&ann).await).await, key(&app.admin, id(&bob).await).await);
    connect(&ann, &server, &saved(&path), "ann").await;

    let link = format!("{}/{}/account", app.url, path.replace("mcp-servers", "servers"));
    assert!(relayed(&app, &bobs).await.contains(&link));
    assert!(relayed(&app, &key(&app.admin, Value::Null).await).await.contains("person_required"));
    assert_eq!(cause(call(&app.admin, &path, "who").await), "sign_in_required");

    connect(&bob, &server, &saved(&path), "bob").await;
    let callers = [(&anns, "ann: read"), (&bobs, "bob: read")];
    let calls =
        callers.iter().cycle().take(20).map(async |(key, who)| (relayed(&app, key).await, who));
    for (text, who) in join_all(calls).await {
        assert!(text.contains(who), "{text}");
    }
    let endpoint = ann.get(&path.replace("mcp-servers", "endpoints")).await.json;
    assert_eq!(endpoint["sharesState"], false);
    let tools = format!("{path}/tools");
    assert!(ann.get(&tools).await.text.contains("only_for_ann"));
    assert_eq!(bob.get(&tools).await.json["tools"], json!([]));

    bob.post("upstream-account/disconnect", saved(&path)).await.expect(200);
    assert!(relayed(&app, &bobs).await.contains(&link));
    assert!(relayed(&app, &anns).await.contains("ann: read"));
}

#[tokio::test]
async fn an_account_connected_as_ones_own_on_a_form_never_becomes_the_shared_one() {
    let (app, server, path) = connected().await;
    let mut form = saved(&path);
    form["transport"] = remote(&server.url, json!({ "account": "personal" }));
    connect(&app.admin, &server, &form, "private").await;
    let record = app.admin.get(&path).await.json;
    app.admin.put(&path, record).await.expect(200);
    assert!(relayed(&app, &key(&app.admin, Value::Null).await).await.contains("ann: read"));
}

#[tokio::test]
async fn a_toolset_with_nothing_else_to_list_says_where_to_connect() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let path = app.add_server("Own", remote(&server.url, json!({ "account": "personal" }))).await;
    let tools = json!([{ "serverId": saved(&path)["serverId"], "tool": "who" }]);
    app.admin.post("toolsets", json!({ "name": "Notes", "tools": tools })).await.expect(201);
    let ann = app.user("developer").await;
    let key = key(&ann, ann.get("session").await.json["user"]["id"].take()).await;
    let listed = app.anonymous().bearer(&key).at("notes").ask("tools/list", json!({})).await;
    assert!(listed.text.contains(&path.replace("mcp-servers", "servers")), "{}", listed.text);
}
