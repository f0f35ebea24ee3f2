//! What holds for every call of the endpoint table.

use http::Method;
use serde_json::json;
use toolyard_api::endpoint::{ALL, Spec};
use toolyard_api::{Role, limits};

use crate::support::{Client, Reply, TestApp, stdio};

/// Changes nothing: the id does not exist, and the body is not valid.
async fn probe(client: &Client, spec: &Spec) -> Reply {
    let body = if spec.method == toolyard_api::endpoint::Method::Get { "" } else { "{" };
    client.send(spec.method.into(), &spec.path.replace("{id}", "none"), body).await
}

#[tokio::test]
async fn every_call_of_the_table_has_a_route() {
    let app = TestApp::start().await;
    let unrouted = app.admin.get("no/such/call").await.problem(404, "not_found");
    app.admin.send(Method::PATCH, "capabilities", "").await.problem(405, "bad_request");
    for spec in ALL {
        let reply = probe(&app.admin, spec).await;
        let is_handled =
            [spec.status, 400, 404, 422, 502].contains(&reply.status) && reply.json != unrouted;
        assert!(is_handled, "{}: {}", spec.name, reply.text);
        assert_eq!(reply.header("cache-control"), "no-store");
    }
}

#[tokio::test]
async fn every_call_admits_exactly_the_roles_that_the_table_says() {
    let app = TestApp::start().await;
    let mut callers = vec![(None, app.anonymous()), (None, app.anonymous().bearer("wrong"))];
    for role in [Role::Viewer, Role::Developer, Role::Admin] {
        // A token, since the walk would end a session when it reaches sign-out.
        let session = app.user(json!(role).as_str().unwrap()).await;
        let token = session.post("account/tokens", json!({ "name": "walk" })).await.json;
        callers.push((Some(role), app.anonymous().bearer(token["token"].as_str().unwrap())));
    }
    // A guest can make no token, so theirs is from before.
    let guest = app.add_user("guest", "viewer").await;
    let token = app.sign_in("guest").await.post("account/tokens", json!({ "name": "walk" })).await;
    app.admin.patch(&guest, json!({ "role": "guest" })).await.expect(200);
    callers
        .push((Some(Role::Guest), app.anonymous().bearer(token.json["token"].as_str().unwrap())));
    for spec in ALL {
        for (role, client) in &callers {
            let status = probe(client, spec).await.status;
            let expected = (*role < spec.role).then_some(if role.is_some() { 403 } else { 401 });
            let refusal = [401, 403].contains(&status).then_some(status);
            assert_eq!(refusal, expected, "{} as {role:?}", spec.name);
        }
    }
}

#[tokio::test]
async fn a_body_is_taken_as_windows_saves_it() {
    let app = TestApp::start().await;
    let body = format!("\u{feff}{:#}\n", json!({ "name": " One ", "transport": stdio("x") }));
    let reply = app.admin.post("mcp-servers", body.replace('\n', "\r\n")).await;
    assert_eq!(reply.expect(201).json["name"], "One");
}

#[tokio::test]
async fn what_is_not_json_is_a_bad_request() {
    let app = TestApp::start().await;
    for body in ["", "{", r#"{"name": 1,"#, "{} {}", "name=x"] {
        app.admin.post("mcp-servers", body).await.problem(400, "bad_request");
    }
    app.admin.post("mcp-servers", "[]").await.problem(422, "invalid_input");
}

#[tokio::test]
async fn an_invalid_body_names_its_field() {
    let app = TestApp::start().await;
    let remote = &app.setup.remote.url;
    let cases = [
        (json!({ "type": "stdio", "command": "x", "url": remote }), "url", "unknown_field"),
        (
            json!({ "type": "streamable_http", "url": remote, "source": "" }),
            "source",
            "unknown_field",
        ),
        (json!({ "type": "stdio", "command": "x", "cwd": "/" }), "cwd", "unknown_field"),
        (json!({ "type": "stdio" }), "command", "required"),
        (json!({ "type": "stdio", "command": "x", "args": null }), "args", "wrong_type"),
        (json!({ "type": "stdio", "command": "x", "folders": [["/"]] }), "folders.0", "wrong_type"),
        (json!({ "type": "pigeon" }), "type", "wrong_type"),
        (json!({ "type": "stdio", "command": "x", "args": ["a", 1] }), "args.1", "wrong_type"),
        (json!({ "type": "stdio", "command": "x", "env": { "A": 1 } }), "env.A", "wrong_type"),
        (
            json!({ "type": "stdio", "command": "x", "args": ["${env:A}"] }),
            "args.0",
            "unknown_variable",
        ),
    ];
    for (transport, field, code) in cases {
        let reply = app.admin.post("mcp-servers", json!({ "name": "x", "transport": transport }));
        reply.await.invalid(&format!("transport.{field}"), code);
    }
    app.admin.post("mcp-servers", json!({ "name": "x" })).await.invalid("transport", "required");
    app.admin.post("mcp-servers", r#"{"name":"a","name":"b"}"#).await.invalid("name", "duplicate");
}

#[tokio::test]
async fn an_array_is_not_read_as_an_objects_fields() {
    let app = TestApp::start().await;
    let transport = json!({ "type": "stdio", "command": "x" });
    let body = json!({ "name": "x", "transport": transport, "access": [true, null, null, true] });
    let error = app.admin.post("mcp-servers", body).await.invalid("access", "wrong_type");
    assert_eq!(error["message"], "Expected an object.");
}

#[tokio::test]
async fn a_whole_number_may_be_written_with_a_fraction_of_zero() {
    let app = TestApp::start().await;
    let transport = json!({ "type": "stdio", "command": "x" });
    let body = |seconds| json!({ "name": "x", "transport": transport, "timeoutSeconds": seconds });
    for wrong in [7.5, -7.0, 1e30] {
        app.admin.post("mcp-servers", body(wrong)).await.invalid("timeoutSeconds", "wrong_type");
    }
    assert_eq!(
        app.admin.post("mcp-servers", body(7.0)).await.expect(201).json["timeoutSeconds"],
        7
    );
}

#[tokio::test]
async fn a_value_of_the_wrong_type_is_not_repeated() {
    let app = TestApp::start().await;
    let reply = app.admin.post("secrets", json!({ "name": "s", "entries": "hunter2" })).await;
    assert_eq!(reply.invalid("entries", "wrong_type")["message"], "Expected an object.");
}

#[tokio::test]
async fn a_query_may_leave_values_empty_but_not_wrong() {
    let app = TestApp::start().await;
    app.admin.get("mcp-servers?q=&limit=&cursor=&sort").await.expect(200);
    app.admin.get("mcp-servers?limit=many").await.invalid("limit", "wrong_type");
    app.admin.get("mcp-servers?limit=0").await.invalid("limit", "out_of_range");
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused_before_it_is_sent() {
    let app = TestApp::start().await;
    for (path, length) in [("mcp-servers", limits::REQUEST_BYTES + 1), ("session", 65_537)] {
        let client = app.admin.header("content-length", &length.to_string());
        let never =
            reqwest::Body::wrap_stream(futures::stream::pending::<std::io::Result<String>>());
        assert_eq!(client.open(Method::POST, path, never).await.status(), 413);
    }
}

#[tokio::test]
async fn capabilities_declare_every_feature_of_the_table() {
    let app = TestApp::start().await;
    let capabilities = app.anonymous().get("capabilities").await.expect(200).json;
    let features = capabilities["features"].as_array().unwrap();
    assert!(ALL.iter().filter_map(|spec| spec.feature).all(|f| features.contains(&json!(f))));
    assert!(features.contains(&json!("scripts")) && capabilities["isolation"].is_object());
}

#[test]
fn the_docs_list_exactly_the_minimal_calls() {
    let docs = include_str!("../../../../docs/api.md");
    let section = docs.split("\n## ").find(|text| text.starts_with("A minimal backend")).unwrap();
    let listed: Vec<_> =
        section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let minimal = ALL.iter().filter(|spec| spec.feature.is_none());
    let minimal: Vec<_> =
        minimal.map(|s| format!("{} {}", Method::from(s.method), s.path)).collect();
    assert_eq!(listed, minimal);
}
