//! A change of access holds at once, also for what is already open. Other edits disturb nothing.

use serde_json::json;

use crate::support::mcp::{Agent, faulty, id_of};
use crate::support::{TestApp, wait_until};

async fn with_child() -> (TestApp, String) {
    let app = TestApp::start().await;
    let server = app.add_server("Child", faulty()).await;
    (app, server)
}

async fn until_held(observer: &Agent) {
    wait_until("the call is held", async || observer.call("held", json!({})).await.output() == "1")
        .await;
}

/// Opens a stream of each era, makes the change, and expects them to end and the status to follow.
async fn assert_shuts_out(agent: &Agent, status: u16, change: impl Future) {
    let session = agent.session().await;
    let streams = [session.stream().await, agent.listen().await.unwrap()];
    change.await;
    assert_eq!(agent.status().await, status);
    session.legacy("ping", json!({})).await.expect(status);
    for stream in streams {
        stream.ends().await;
    }
}

#[tokio::test]
async fn a_key_that_is_revoked_rotated_or_scoped_away_is_shut_out() {
    let (app, _) = with_child().await;
    app.add_server("Other", faulty()).await;
    let new_key = async || app.add_key(json!({ "endpoints": ["child"] })).await;
    let bystander = app.agent("child").await.session().await;

    let (key, client) = new_key().await;
    assert_shuts_out(&client.at("child"), 401, app.admin.delete(&key)).await;
    let (key, client) = new_key().await;
    assert_shuts_out(&client.at("child"), 401, app.admin.post(&format!("{key}/rotate"), "")).await;
    let (key, client) = new_key().await;
    let elsewhere = json!({ "name": "robot", "endpoints": ["other"] });
    assert_shuts_out(&client.at("child"), 403, app.admin.put(&key, elsewhere)).await;
    bystander.legacy("ping", json!({})).await.expect(200);
}

#[tokio::test]
async fn a_persons_key_ends_with_their_account() {
    let (app, _) = with_child().await;
    let user = app.add_user("ada", "viewer").await;
    let (key, client) =
        app.add_key(json!({ "endpoints": ["child"], "userId": id_of(&user) })).await;
    let agent = client.at("child");
    assert_shuts_out(&agent, 401, app.admin.patch(&user, json!({ "disabled": true }))).await;
    app.admin.patch(&user, json!({ "disabled": false })).await.expect(200);
    assert_shuts_out(&agent, 401, app.admin.delete(&user)).await;
    app.admin.get(&key).await.expect(404);
}

#[tokio::test]
async fn an_endpoint_that_is_closed_switched_off_or_deleted_ends_its_streams() {
    let (app, server) = with_child().await;
    let (agent, stranger) = (app.agent("child").await, app.anonymous().at("child"));
    app.set(&server, "access", json!({ "public": true })).await;
    assert_shuts_out(&stranger, 401, app.set(&server, "access", json!({}))).await;
    assert_shuts_out(&agent, 401, app.edit(&server, "access", json!({ "apiKey": false }))).await;
    app.set(&server, "access", json!({})).await;
    assert_shuts_out(&agent, 404, app.edit(&server, "enabled", json!(false))).await;
    app.edit(&server, "enabled", json!(true)).await;
    assert_shuts_out(&agent, 404, app.admin.delete(&server)).await;
}

#[tokio::test]
async fn a_stream_ends_when_its_key_expires() {
    let (app, _) = with_child().await;
    // The shortest lifetime that the API gives is a day. A slow machine gets a longer one here.
    for seconds in [2, 8, 32] {
        let (key, client) =
            app.add_key(json!({ "endpoints": ["child"], "expiresInDays": 1 })).await;
        let (at, id) = (jiff::Timestamp::now().as_millisecond() + seconds * 1_000, id_of(&key));
        app.setup.run_sql(format!("UPDATE api_keys SET expires_at = {at} WHERE id = '{id}'")).await;
        let Some(stream) = client.at("child").listen().await else { continue };
        stream.ends().await;
        let refused = client.at("child").call("pid", json!({})).await.expect(401);
        return assert_eq!(refused.json["error"]["message"], "The API key has expired.");
    }
    panic!("no stream opened before its key expired");
}

#[tokio::test]
async fn a_revoked_key_gets_no_answer_to_its_call_in_flight() {
    let (app, _) = with_child().await;
    let (key, client) = app.add_key(json!({ "endpoints": ["child"] })).await;
    let (agent, observer) = (client.at("child"), app.agent("child").await);
    let revoking = async {
        until_held(&observer).await;
        app.admin.delete(&key).await.expect(204);
        observer.call("release", json!({})).await.expect(200);
    };
    let (reply, ()) = tokio::join!(agent.call("hold", json!({ "text": "private" })), revoking);
    assert!(!reply.text.contains("private"), "{}", reply.text);
}

#[tokio::test]
async fn an_edit_keeps_sessions_tells_streams_and_lets_calls_finish() {
    let (app, server) = with_child().await;
    let (key, client) = app.add_key(json!({ "endpoints": ["child"] })).await;
    let agent = client.at("child");
    let session = agent.session().await;
    let mut stream = session.stream().await;
    let editing = async {
        until_held(&agent).await;
        app.admin.put(&key, json!({ "name": "renamed", "endpoints": ["child"] })).await.expect(200);
        app.edit(&server, "description", json!("Read me.")).await;
        agent.call("release", json!({})).await.expect(200);
    };
    let (reply, ()) = tokio::join!(agent.call("hold", json!({ "text": "finished" })), editing);
    assert!(reply.text.contains("finished"), "{}", reply.text);
    stream.hears("notifications/tools/list_changed").await;
    session.legacy("ping", json!({})).await.expect(200);
    let greeting = agent.ask("server/discover", json!({})).await.json;
    assert_eq!(greeting["result"]["instructions"], "Read me.");
}
