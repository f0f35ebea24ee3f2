//! Accounts at remote servers that require OAuth.

mod connecting;
mod on_postgres;
pub mod provider;
mod using;

use serde_json::{Value, json};

use self::provider::Protected;
use crate::support::{Client, Reply, TestApp};

pub fn remote(url: &str, oauth: Value) -> Value {
    json!({ "type": "streamable_http", "url": url, "oauth": oauth })
}

/// How the account calls name the server at this path.
pub fn saved(path: &str) -> Value {
    json!({ "serverId": path.rsplit('/').next() })
}

async fn connect(client: &Client, server: &Protected, of: &Value, person: &str) {
    let begun = client.post("upstream-sign-ins", of).await.expect(201).json;
    let callback = server.consent(&begun["url"], person);
    let finished = client.post("upstream-sign-ins/callback", callback).await.expect(200).json;
    assert_eq!((&finished["finished"], &finished["failure"]), (&json!(true), &Value::Null));
}

/// A saved server, with the shared account of `ann`.
async fn connected() -> (TestApp, Protected, String) {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let path = app.add_server("Notes", remote(&server.url, json!({}))).await;
    connect(&app.admin, &server, &saved(&path), "ann").await;
    (app, server, path)
}

async fn call(client: &Client, path: &str, tool: &str) -> Reply {
    client.post(&format!("{path}/tools/call"), json!({ "tool": tool })).await
}

async fn state(client: &Client, of: &Value) -> Value {
    client.post("upstream-account", of).await.expect(200).json["state"].take()
}

#[track_caller]
fn cause(reply: Reply) -> Value {
    assert_eq!(reply.json["code"], "upstream_failed", "{}", reply.text);
    reply.json["failure"]["code"].clone()
}
