//! Who gets into an endpoint.

use serde_json::json;

use super::{add_remote, with_remote};
use crate::support::mcp::request;
use crate::support::{Setup, stdio};

#[tokio::test]
async fn an_endpoint_is_closed_until_a_key_is_made_for_it() {
    let (app, _) = with_remote().await;
    let refused = app.anonymous().at("remote").call("whoami", json!({})).await.expect(401);
    assert_eq!(refused.header("www-authenticate"), "Bearer");
    assert!(refused.json["error"]["message"].as_str().unwrap().contains("API key"));
    assert_eq!(app.anonymous().bearer("tyk_guess").at("remote").status().await, 401);
    assert_eq!(app.setup.remote.last_credential(), None);

    let made = app.admin.post("api-keys", json!({ "name": "k", "endpoints": ["remote"] })).await;
    let key = made.json["key"].as_str().unwrap();
    let presenting = [
        app.anonymous().bearer(key),
        app.anonymous().header("authorization", &format!("bearer  {key} ")),
        app.anonymous().header("x-api-key", key),
        app.anonymous().header("x-api-key", key).bearer("a token for the proxy"),
    ];
    for client in presenting {
        // The tool repeats the credential that it was sent.
        assert_eq!(client.at("remote").call("whoami", json!({})).await.output(), "its own");
    }
}

#[tokio::test]
async fn the_consoles_credentials_open_no_endpoint_and_a_key_opens_no_console() {
    let (app, _) = with_remote().await;
    let session = app.user("admin").await;
    let token = session.post("account/tokens", json!({ "name": "t" })).await.json;
    let token = app.anonymous().bearer(token["token"].as_str().unwrap());
    for client in [&session, &token, &app.admin] {
        client.get("users").await.expect(200);
        assert_eq!(client.at("remote").status().await, 401);
    }
    app.agent("remote").await.client.get("mcp-servers").await.problem(401, "unauthenticated");
}

#[tokio::test]
async fn a_key_follows_its_endpoint_and_opens_no_other() {
    let (app, server) = with_remote().await;
    app.add_server("Other", stdio("false")).await;
    let (key, client) = app.add_key(json!({ "endpoints": ["remote"] })).await;
    assert_eq!(client.at("remote").status().await, 200);
    assert_eq!(client.at("other").status().await, 403);

    app.edit(&server, "slug", json!("moved")).await;
    assert_eq!(client.at("remote").status().await, 404);
    app.add_server("remote!", stdio("false")).await;
    assert_eq!(client.at("remote").status().await, 403);
    assert_eq!(client.at("moved").status().await, 200);
    assert_eq!(app.admin.get(&key).await.json["endpoints"], json!(["moved"]));

    app.admin.delete(&server).await.expect(204);
    app.add_server("Moved", stdio("false")).await;
    assert_eq!(client.at("moved").status().await, 403);
    assert_eq!(app.admin.get(&key).await.json["endpoints"], json!([]));
}

#[tokio::test]
async fn an_unknown_or_switched_off_slug_is_not_found() {
    let (app, server) = with_remote().await;
    let agent = app.agent("remote").await;
    assert_eq!(agent.client.at("later").status().await, 404);
    app.add_server("Later", stdio("false")).await;
    assert_eq!(app.anonymous().at("later").status().await, 401);
    assert_eq!(agent.client.at("Remote/").status().await, 200);

    app.edit(&server, "enabled", json!(false)).await;
    assert_eq!(agent.status().await, 404);
    let ids = [crate::support::mcp::id_of(&server)];
    app.admin.post("mcp-servers/bulk", json!({ "ids": ids, "action": "enable" })).await.expect(200);
    assert_eq!(agent.status().await, 200);
    agent.client.get("/.well-known/oauth-protected-resource/mcp/remote").await.expect(404);
}

#[tokio::test]
async fn each_way_in_is_a_switch() {
    let (app, server) = with_remote().await;
    let agent = app.agent("remote").await;
    let cases = [
        (json!({ "public": true }), [200, 200, 200]),
        (json!({ "public": true, "apiKey": false }), [200, 200, 200]),
        (json!({ "apiKey": false }), [401, 401, 401]),
        (json!({}), [401, 401, 200]),
    ];
    for (access, expected) in cases {
        app.set(&server, "access", access.clone()).await;
        let stranger = app.anonymous().at("remote").status().await;
        let guesser = app.anonymous().bearer("tyk_guess").at("remote").status().await;
        assert_eq!([stranger, guesser, agent.status().await], expected, "{access}");
    }
}

#[tokio::test]
async fn a_key_over_its_rate_limit_is_told_when_to_come_back() {
    let (app, _) = with_remote().await;
    let (key, client) = app.add_key(json!({ "endpoints": ["remote"], "callsPerMinute": 1 })).await;
    let agent = client.at("remote");
    assert_eq!(agent.call("whoami", json!({})).await.output(), "its own");
    let refused = agent.call("whoami", json!({})).await.expect(429);
    assert!((1..=60).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(app.agent("remote").await.status().await, 200);

    let raised = json!({ "name": "robot", "endpoints": ["remote"], "callsPerMinute": 5 });
    app.admin.put(&key, raised).await.expect(200);
    let session = agent.session().await;
    let batch = |count| json!(vec![request("ping", json!({})); count]);
    session.client.post(&session.path, batch(2)).await.expect(200);
    session.client.post(&session.path, batch(50)).await.expect(429);
}

#[tokio::test]
async fn another_sites_page_is_refused_even_at_a_public_endpoint() {
    let (app, server) = with_remote().await;
    app.set(&server, "access", json!({ "public": true })).await;
    assert_eq!(app.anonymous().header("origin", &app.url).at("remote").status().await, 200);
    for (name, value) in [("origin", "https://other.example"), ("host", "other.example")] {
        assert_eq!(app.anonymous().header(name, value).at("remote").status().await, 403);
    }
}

#[tokio::test]
async fn a_sub_path_works_whether_or_not_the_proxy_strips_it() {
    for sub_path in ["/tools/mcp", "/mcp"] {
        let public = format!("https://tools.example{sub_path}");
        let (app, server) =
            add_remote(Setup::new().await.with("PUBLIC_URL", &public).start().await).await;
        let endpoint = app.set(&server, "access", json!({})).await;
        assert_eq!(endpoint["url"], format!("{public}/mcp/remote"));
        let agent = app.agent("remote").await;
        for kept in ["", sub_path] {
            agent.client.under(kept).at("remote").session().await.stream().await;
        }
        assert_eq!(app.anonymous().under(sub_path).get("/healthz").await.text, "ok\n");
    }
}

#[tokio::test]
async fn made_up_keys_and_slugs_fill_neither_the_log_nor_the_activity() {
    let (app, _) = with_remote().await;
    // The tests run at the debug level, which logs every request.
    let logged =
        || app.setup.log().lines().filter(|line| !line.contains(r#""level":"debug""#)).count();
    let (before, stranger) = (logged(), app.anonymous());
    for number in 0..300 {
        let guesser = stranger.bearer(&format!("tyk_{number}"));
        assert_eq!(guesser.at("remote").status().await, 401);
        assert_eq!(guesser.at(&format!("guess-{number}")).status().await, 404);
    }
    assert_eq!(logged(), before, "{}", app.setup.log());
    assert_eq!(app.agent("remote").await.status().await, 200);

    let app = app.stop("TERM").await.start().await;
    let page = app.admin.get("activity?limit=500").await.json;
    let (kept, dropped) =
        (page["items"].as_array().unwrap().len(), page["dropped"].as_u64().unwrap());
    assert!(dropped > 0 && kept as u64 + dropped == 300, "{kept} and {dropped}");
}
