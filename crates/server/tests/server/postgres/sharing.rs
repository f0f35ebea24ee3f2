//! Sessions, limits and OAuth state are the same on both replicas.

use futures::future::join_all;
use serde_json::{Value, json};
use toolyard_auth::throttle::FREE_GUESSES;
use url::Url;

use super::Replicas;
use super::changes::A_SECOND;
use crate::support::{PASSWORD, TestApp};

#[tokio::test]
async fn a_console_session_begins_on_one_and_ends_on_the_other() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    a.add_user("ada", "viewer").await;
    let cookie = a.anonymous().sign_in("ada", PASSWORD).await.cookie("toolyard_session");
    let ada = |app: &TestApp| app.anonymous().header("cookie", &cookie);
    ada(b).get("mcp-servers").await.expect(200);
    ada(b).delete("session").await.expect(204);
    ada(a).get("mcp-servers").await.expect(401);
}

#[tokio::test]
async fn a_second_replica_gives_no_more_guesses() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    let guess = async |app: &TestApp| app.anonymous().sign_in("ada", "a wrong guess").await.status;
    let apps = [a, b].into_iter().cycle().take(2 * FREE_GUESSES as usize);
    let statuses = join_all(apps.map(guess)).await;
    assert_eq!(statuses.iter().filter(|status| **status == 401).count(), FREE_GUESSES as usize);
    assert!(statuses.iter().all(|status| [401, 429].contains(status)), "{statuses:?}");
}

#[tokio::test]
async fn a_keys_rate_limit_counts_the_calls_at_both() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    a.add_server("Remote", a.setup.remote.transport("mcp", "x")).await;
    let key = json!({ "name": "k", "endpoints": ["remote"], "callsPerMinute": 2 });
    let key = a.admin.post("api-keys", key).await.json["key"].take();
    let agents = [a, b].map(|app| app.anonymous().bearer(key.as_str().unwrap()).at("remote"));
    let statuses = join_all(agents.iter().cycle().take(8).map(|agent| agent.status())).await;
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 2, "{statuses:?}");
    assert_eq!(agents[1].status().await, 429);
}

#[tokio::test]
async fn an_mcp_session_names_its_replica_and_is_unknown_at_the_other() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    let access = json!({ "public": true });
    let transport = a.setup.remote.transport("mcp", "x");
    a.admin
        .create("mcp-servers", json!({ "name": "r", "transport": transport, "access": access }))
        .await;
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {} });
    let begun = a.anonymous().at("r").legacy("initialize", params).await.expect(200);
    let id = begun.header("mcp-session-id");
    assert!(id.starts_with("a."), "{id}");
    for (app, status) in [(a, 200), (b, 404)] {
        let agent = app.anonymous().header("mcp-session-id", id).at("r");
        agent.legacy("ping", json!({})).await.expect(status);
    }
}

#[tokio::test]
async fn each_step_of_an_oauth_flow_can_go_to_either_and_a_code_works_once() {
    const REDIRECT: &str = "http://127.0.0.1:1/callback";
    let Replicas { a, b, .. } = &Replicas::start().await;
    let path = a.add_server("Remote", a.setup.remote.transport("mcp", "x")).await;
    a.set(&path, "access", json!({ "oauth": { "provider": "builtin" } })).await;
    let client = json!({ "client_name": "Editor", "redirect_uris": [REDIRECT] });
    let client = a.anonymous().post("/oauth/register", client).await.expect(201).json;
    // The verifier and its challenge are those of RFC 7636, appendix B.
    let form = |mut fields: Value| {
        fields["client_id"] = client["client_id"].clone();
        fields["redirect_uri"] = REDIRECT.into();
        serde_urlencoded::to_string(fields).unwrap()
    };
    let request = form(json!({
        "response_type": "code",
        "code_challenge": "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
        "code_challenge_method": "S256",
        "resource": "http://127.0.0.1:1/mcp/remote",
    }));
    let answer = json!({ "request": request, "allow": true });
    let allowed = b.user("developer").await.post("account/consent", answer).await.expect(200).json;
    let callback = Url::parse(allowed["url"].as_str().unwrap()).unwrap();
    let redemption = form(json!({
        "grant_type": "authorization_code",
        "code": callback.query_pairs().find(|(name, _)| name == "code").unwrap().1,
        "code_verifier": "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
    }));

    let tokens = a.anonymous().post("/oauth/token", &redemption).await.expect(200).json;
    let token = tokens["access_token"].as_str().unwrap();
    let holder = |app: &TestApp| app.anonymous().bearer(token).at("remote");
    assert_eq!((holder(b).status().await, holder(a).status().await), (200, 200));
    b.anonymous().post("/oauth/token", &redemption).await.expect(400);
    tokio::time::sleep(A_SECOND).await;
    assert_eq!(holder(a).status().await, 401);
}
