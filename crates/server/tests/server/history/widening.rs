//! A restore never lets callers reach more without being told to.

use serde_json::{Value, json};

use crate::support::mcp::id_of;
use crate::support::{TestApp, python, stdio};

/// Saves a server with the fields `then`, then with `today`, and gives what going back would widen.
async fn widenings(app: &TestApp, then: &Value, today: &Value) -> Value {
    let server = |fields: &Value| {
        let mut server = json!({ "name": "S", "transport": stdio("x"), "access": {} });
        server.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        server
    };
    let path = app.admin.create("mcp-servers", server(then)).await;
    app.admin.put(&path, server(today)).await.expect(200);
    let found = app.plan(&path, 1).await["widenings"].take();
    let status = app.restore(&path, 1, json!({})).await.status;
    assert_eq!(status, if found == json!([]) { 200 } else { 409 }, "{then} from {today}");
    app.admin.delete(&path).await.expect(204);
    found
}

#[tokio::test]
async fn each_widening_is_named_and_refused_and_its_reverse_is_not() {
    let app = TestApp::start().await;
    let access = |access: Value| json!({ "access": access });
    let oauth = |roles: &[&str], people: &[&str]| {
        access(json!({ "oauth": { "provider": "builtin", "roles": roles, "people": people } }))
    };
    let scoped =
        |scopes: &[&str]| access(json!({ "oauth": { "provider": "builtin", "scopes": scopes } }));
    let rule = |source: &str| access(json!({ "authorizer": { "expression": source } }));
    let shared = tempfile::tempdir().unwrap();
    let folder = |writable: bool| {
        let folders = json!([{ "path": shared.path(), "writable": writable }]);
        json!({ "transport": { "type": "stdio", "command": "x", "folders": folders } })
    };
    let plain = json!({});
    let cases = [
        ("switched_on", plain.clone(), json!({ "enabled": false })),
        ("public", access(json!({ "public": true })), plain.clone()),
        ("api_keys", plain.clone(), access(json!({ "apiKey": false }))),
        ("oauth", oauth(&["admin"], &[]), plain.clone()),
        ("more_people", oauth(&["admin", "guest"], &[]), oauth(&["admin"], &[])),
        ("more_people", oauth(&["admin"], &["someone"]), oauth(&["admin"], &[])),
        ("more_people", scoped(&["email"]), scoped(&["tools"])),
        ("authorizer_dropped", plain.clone(), rule("true")),
        ("shared", plain.clone(), json!({ "perCaller": true })),
        ("more_folders", folder(false), plain.clone()),
        ("more_folders", folder(true), folder(false)),
    ];
    for (widening, wide, narrow) in cases {
        assert_eq!(widenings(&app, &wide, &narrow).await, json!([widening]));
        assert_eq!(widenings(&app, &narrow, &wide).await, json!([]), "{widening}");
    }
    assert_eq!(widenings(&app, &rule("true"), &rule("false")).await, json!(["authorizer_changed"]));
    let judged = |answer: &str| {
        let transport = python(&format!("def _allow(request):\n    return {answer}\n"));
        json!({ "transport": transport, "access": { "authorizer": { "function": "_allow" } } })
    };
    assert_eq!(
        widenings(&app, &judged("True"), &judged("False")).await,
        json!(["authorizer_script"])
    );
}

#[tokio::test]
async fn todays_access_can_be_kept_or_the_old_one_confirmed() {
    let app = TestApp::start().await;
    let transport = python("def one():\n    return 1\n");
    let server = json!({ "name": "Open", "transport": transport, "access": { "public": true } });
    let path = app.admin.create("mcp-servers", server).await;
    let closed = json!({ "name": "Shut", "transport": transport, "enabled": false, "access": {} });
    app.admin.put(&path, closed).await.expect(200);
    let refusal = app.restore(&path, 1, json!({})).await.problem(409, "widens_access");
    assert!(refusal["detail"].as_str().unwrap().contains("public"));

    app.restore(&path, 1, json!({ "keepAccess": true })).await.expect(200);
    let record = app.admin.get(&path).await.json;
    let state = json!([record["name"], record["enabled"], record["access"]["public"]]);
    assert_eq!(state, json!(["Open", false, false]));
    let stranger = app.anonymous().at("open");
    app.restore(&path, 1, json!({ "widenAccess": true })).await.expect(200);
    assert_eq!(stranger.status().await, 200);

    app.admin.delete(&path).await.expect(204);
    app.restore(&path, 5, json!({})).await.problem(409, "widens_access");
    app.restore(&path, 5, json!({ "keepAccess": true })).await.expect(200);
    assert_eq!(stranger.status().await, 401);
}

#[tokio::test]
async fn more_tools_are_asked_about_even_when_access_is_kept() {
    let app = TestApp::start().await;
    let server = app.add_server("Files", stdio("x")).await;
    let toolset = app.add_toolset("Work", &[(&server, "read"), (&server, "delete")]).await;
    let agent = app.add_agent_on("Clerk", &toolset).await;
    app.edit(&toolset, "tools", json!([{ "serverId": id_of(&server), "tool": "read" }])).await;
    app.edit(&agent, "toolsetId", json!(null)).await;
    let holding = app.add_toolset("Held", &[]).await;
    app.edit(&holding, "holdChanges", json!(true)).await;
    for path in [toolset, agent, holding] {
        assert_eq!(app.plan(&path, 1).await["widenings"], json!(["more_tools"]));
        app.restore(&path, 1, json!({ "keepAccess": true })).await.problem(409, "widens_access");
    }
}
