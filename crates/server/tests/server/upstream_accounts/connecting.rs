//! Signing in, and what becomes of the grant.

use serde_json::json;

use super::{Protected, call, cause, connect, connected, remote, saved, state};
use crate::support::TestApp;

#[tokio::test]
async fn only_a_server_that_uses_oauth_asks_for_a_sign_in() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let with_key = json!({ "type": "streamable_http", "url": server.url, "headers": { "Authorization": "Bearer wrong" } });
    let cases = [
        (remote(&server.url, json!({})), "sign_in_required"),
        (remote(&server.url.replace("/mcp", "/keyed"), json!({})), "unauthorized"),
        (with_key, "unauthorized"),
    ];
    for (transport, code) in cases {
        let reply = app.admin.post("test-runs/tools", json!({ "transport": transport })).await;
        assert_eq!(cause(reply), code);
    }
}

#[tokio::test]
async fn a_forms_grant_is_its_authors_until_they_save() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let (ann, transport) = (app.user("developer").await, remote(&server.url, json!({})));
    let form = json!({ "transport": transport });
    connect(&ann, &server, &form, "ann").await;
    ann.post("test-runs/tools", &form).await.expect(200);
    assert_eq!(cause(app.admin.post("test-runs/tools", &form).await), "sign_in_required");
    let other = app.add_server("Other", transport.clone()).await;
    assert_eq!(cause(call(&ann, &other, "who").await), "sign_in_required");

    let path = ann.create("mcp-servers", json!({ "name": "Notes", "transport": transport })).await;
    assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
    assert_eq!(cause(ann.post("test-runs/tools", &form).await), "sign_in_required");
    let record = ann.get(&path).await.json;
    assert_eq!(
        record["transport"],
        json!({ "type": "streamable_http", "url": server.url, "headers": {} })
    );
    let edited = json!({ "transport": transport, "serverId": record["id"] });
    app.admin.post("test-runs/tools", edited).await.expect(200);
}

#[tokio::test]
async fn a_callback_counts_once_from_its_own_session_and_issuer() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let of = saved(&app.add_server("Notes", remote(&server.url, json!({}))).await);
    let (session, other_session) = (app.user("developer").await, app.sign_in("developer").await);
    let begin = async || {
        server.consent(&session.post("upstream-sign-ins", &of).await.expect(201).json["url"], "ann")
    };
    for iss in [json!(null), json!("http://127.0.0.1/other")] {
        let mut callback = begin().await;
        callback["iss"] = iss;
        let finished = session.post("upstream-sign-ins/callback", callback).await.expect(200);
        assert_eq!(finished.json["failure"]["code"], "provider");
    }
    let callback = begin().await;
    for stranger in [&other_session, &app.admin] {
        stranger.post("upstream-sign-ins/callback", &callback).await.problem(404, "not_found");
    }
    assert_eq!((state(&session, &of).await, server.books().issued), (json!("not_connected"), 0));
    session.post("upstream-sign-ins/callback", &callback).await.expect(200);
    session.post("upstream-sign-ins/callback", &callback).await.problem(404, "not_found");
    assert_eq!(state(&session, &of).await, "connected");
    app.user("viewer").await.post("upstream-sign-ins", &of).await.problem(403, "forbidden");
}

#[tokio::test]
async fn another_url_or_kind_of_account_drops_the_grant() {
    let (app, server, path) = connected().await;
    let save = async |transport| {
        app.admin.put(&path, json!({ "name": "Notes", "transport": transport })).await.expect(200);
    };
    save(remote(&server.url, json!({ "scopes": "read" }))).await;
    assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
    let moved = remote(&format!("{}?team=2", server.url), json!({}));
    for changed in [moved, remote(&server.url, json!({ "account": "personal" }))] {
        save(changed).await;
        assert_eq!(cause(call(&app.admin, &path, "who").await), "sign_in_required");
        save(remote(&server.url, json!({}))).await;
        assert_eq!(state(&app.admin, &saved(&path)).await, "not_connected");
        connect(&app.admin, &server, &saved(&path), "ann").await;
    }
}

#[tokio::test]
async fn disconnecting_revokes_the_tokens() {
    let (app, server, path) = connected().await;
    call(&app.admin, &path, "who").await.expect(200);
    let outcome = app.admin.post("upstream-account/disconnect", saved(&path)).await.expect(200);
    assert_eq!(outcome.json["revoked"], true);
    assert!(server.books().access.is_empty());
    assert!(server.books().refresh.is_empty());
    assert_eq!(cause(call(&app.admin, &path, "who").await), "sign_in_required");
}

#[tokio::test]
async fn a_clients_secret_is_hidden_and_goes_only_to_its_own_provider() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let settings =
        json!({ "account": "shared", "clientId": "robot", "clientSecret": "first-secret" });
    let path = app.add_server("Notes", remote(&server.url, settings)).await;
    let mut record = app.admin.get(&path).await.json;
    assert_eq!(record["transport"]["oauth"]["clientSecret"], "********");
    app.admin.put(&path, &record).await.expect(200);
    assert!(!app.user("viewer").await.get(&path).await.text.contains("robot"));
    let export = app.admin.post("exports", json!({ "ids": [record["id"]] })).await.expect(200).text;
    let preview = app.admin.post("imports/preview", export).await.expect(200).json;
    let imported = &preview["servers"][0]["transport"]["oauth"];
    assert_eq!(*imported, json!({ "account": "shared", "clientId": "robot" }));

    let begin = json!({ "serverId": record["id"], "flow": "client_credentials" });
    app.admin.post("upstream-sign-ins", &begin).await.expect(201);
    assert_eq!(call(&app.admin, &path, "who").await.output(), "robot: read");
    assert_eq!(server.books().last_client, "first-secret");

    let entries = json!({ "name": "robot", "entries": { "secret": "second-secret" } });
    let secret = app.admin.create("secrets", entries).await;
    record["transport"]["oauth"]["clientSecret"] = json!("${secret:robot/secret}");
    record["revision"].take();
    app.admin.put(&path, &record).await.expect(200);
    app.admin.delete(&secret).await.problem(409, "in_use");
    server.books().access.clear();
    call(&app.admin, &path, "who").await.expect(200);
    assert_eq!(server.books().last_client, "second-secret");

    server.books().tenant = "/other".to_owned();
    assert_eq!(cause(app.admin.post("upstream-sign-ins", &begin).await), "client_needed");
}

#[tokio::test]
async fn the_client_metadata_document_names_itself_and_the_callback() {
    let app = TestApp::start().await;
    let document = app.anonymous().get("/upstream/client.json").await.expect(200).json;
    assert_eq!(document["client_id"], format!("{}/upstream/client.json", app.url));
    assert_eq!(document["redirect_uris"], json!([format!("{}/upstream/callback", app.url)]));
}

#[tokio::test]
async fn each_way_that_an_account_comes_and_goes_is_audited() {
    let (app, server, path) = connected().await;
    let of = saved(&path);
    app.admin.post("upstream-account/disconnect", &of).await.expect(200);
    connect(&app.admin, &server, &of, "ann").await;
    app.edit(&path, "transport", remote(&server.url, json!({ "account": "personal" }))).await;
    let user = app.add_user("bob", "viewer").await;
    connect(&app.sign_in("bob").await, &server, &of, "bob").await;
    app.admin.delete(&user).await.expect(204);
    connect(&app.user("developer").await, &server, &of, "ann").await;
    app.admin.delete(&path).await.expect(204);

    let (lines, entries) = app.audit("kind=upstream_account").await;
    let pair = ["upstream_account created Notes", "upstream_account deleted Notes"];
    assert_eq!(lines, pair.repeat(4));
    assert_eq!(entries[4]["actor"]["name"], "bob");
    let gone = json!([{ "field": "connectedBy", "before": "bob", "after": "" }]);
    assert_eq!(entries[5]["changes"], gone);
    app.restore(&path, 2, json!({})).await.expect(200);
    assert_eq!(state(&app.sign_in("developer").await, &of).await, "not_connected");
}

#[tokio::test]
async fn a_form_and_a_restore_are_told_which_accounts_they_would_disconnect() {
    let (app, server) = (TestApp::start().await, Protected::start().await);
    let own = |url: &str| remote(url, json!({ "account": "personal" }));
    let earlier = own(&format!("{}/earlier", server.url));
    let path = app.add_server("Notes", earlier.clone()).await;
    app.edit(&path, "transport", own(&server.url)).await;
    app.edit(&path, "name", json!("Team notes")).await;
    let (of, guest) = (saved(&path), app.user("guest").await);
    assert_eq!(guest.post("upstream-account", &of).await.json["serverName"], "Team notes");
    connect(&guest, &server, &of, "bob").await;
    connect(&app.user("developer").await, &server, &of, "ann").await;

    let shared = remote(&server.url, json!({}));
    for (transport, count) in [(own(&server.url), 0), (earlier, 2), (shared.clone(), 2)] {
        let form = json!({ "serverId": of["serverId"], "transport": transport });
        assert_eq!(app.admin.post("upstream-account", form).await.json["disconnects"], count);
    }
    assert_eq!(app.plan(&path, 1).await["disconnects"], 2);
    app.restore(&path, 1, json!({})).await.problem(409, "disconnects_accounts");
    app.restore(&path, 2, json!({})).await.expect(200);
    assert_eq!(state(&guest, &of).await, "connected");
    app.restore(&path, 1, json!({ "disconnectAccounts": true })).await.expect(200);
    assert_eq!(state(&guest, &of).await, "not_connected");

    // A guest has no business with a shared account, and so does not learn its server's name.
    app.edit(&path, "transport", shared).await;
    guest.post("upstream-account", &of).await.problem(403, "forbidden");
}
