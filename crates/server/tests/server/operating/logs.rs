//! The log, and the ids that tie it to answers.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::on_sqlite;
use crate::support::{PASSWORD, Setup, TestApp};

fn lines_of(setup: &Setup, id: &str) -> Vec<Value> {
    setup.log_lines().into_iter().filter(|line| line["requestId"] == id).collect()
}

#[tokio::test]
async fn every_answer_has_an_id_of_its_own_that_leads_to_its_line() {
    let app = TestApp::start().await;
    let mut ids = HashSet::new();
    for (path, route, status) in [
        ("mcp-servers/nothing?q=x", "/api/v1/mcp-servers/{id}", 404),
        ("/healthz", "/healthz", 200),
        ("/mcp/nothing", "/mcp/{slug}", 404),
    ] {
        let id = app.admin.get(path).await.header("x-request-id").to_owned();
        let [line] = &lines_of(&app.setup, &id)[..] else { panic!("{}", app.setup.log()) };
        assert_eq!((&line["route"], &line["status"]), (&json!(route), &json!(status)));
        assert!(line["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
        assert!(ids.insert(id));
    }
}

#[tokio::test]
async fn a_proxys_id_is_taken_only_if_it_is_well_formed() {
    let app = TestApp::start().await;
    let answer_to = async |id: &str| {
        let reply = app.admin.header("x-request-id", id).get("secrets").await;
        reply.header("x-request-id").to_owned()
    };
    let uuid = "0b0e7a52-5c1e-4a0c-9d53-6f1d2b7c8e90";
    assert_eq!(answer_to(uuid).await, uuid);
    assert_eq!(lines_of(&app.setup, uuid).len(), 1);
    for odd in
        ["", "short", "with a space", r#"a","level":"error"#, "日本語日本語", &"a".repeat(129)]
    {
        let id = answer_to(odd).await;
        assert!(id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()), "{id}");
    }
}

#[tokio::test]
async fn an_internal_error_quotes_the_id_of_its_cause_in_sqlite() {
    let app = on_sqlite().await.start().await;
    app.setup.run_sql("ALTER TABLE secrets RENAME TO mislaid".into()).await;
    let reply = app.admin.get("secrets").await;
    let id = reply.header("x-request-id").to_owned();
    assert_eq!(reply.problem(500, "internal")["requestId"], id);
    let cause = &lines_of(&app.setup, &id)[0];
    assert_eq!(cause["level"], "error");
    assert!(cause["cause"].as_str().unwrap().contains("no such table: secrets"));
}

#[tokio::test]
async fn by_default_changes_and_refusals_are_logged_and_reads_are_not() {
    let app = Setup::new().await.with("LOG_LEVEL", "info").start().await;
    app.add_secret("api", "value").await;
    app.admin.get("secrets").await.expect(200);
    app.anonymous().header("x-forwarded-for", "192.0.2.7").get("secrets").await.expect(401);
    let requests = app.setup.log_lines().into_iter().filter(|line| line["message"] == "request");
    let requests: Vec<_> =
        requests.map(|l| json!([l["method"], l["status"], l["client"]])).collect();
    assert_eq!(requests, [json!(["POST", 201, "127.0.0.1"]), json!(["GET", 401, "192.0.2.7"])]);
}

#[tokio::test]
async fn no_credential_reaches_the_log_wherever_a_request_holds_it() {
    let app = TestApp::start().await;
    app.add_user("ada", "admin").await;
    let cookie = app.anonymous().sign_in("ada", PASSWORD).await.cookie("toolyard_session");
    let ada = app.anonymous().header("cookie", &cookie);
    app.add_secret("api", "hunter2").await;
    app.add_server("Remote", app.setup.remote.transport("locked", "${secret:api/key}")).await;
    let key = ada.post("api-keys", json!({ "name": "k", "endpoints": ["remote"] })).await.json;
    let key = key["key"].as_str().unwrap();
    app.anonymous().bearer(key).at("remote").call("whoami", json!({ "a": "hunter2" })).await;
    for path in
        ["/oauth/sign-in?code=hunter2", "/hunter2", "/mcp/hunter2", "users/hunter2", "hunter2"]
    {
        ada.bearer("hunter2").get(path).await;
    }
    app.anonymous().sign_in("hunter2", "hunter2").await.expect(401);
    let setup_token = app.setup_token().to_owned();
    let log = app.stop("TERM").await.log();
    for credential in ["hunter2", PASSWORD, key, &setup_token, cookie.split('=').nth(1).unwrap()] {
        assert!(!log.contains(credential), "{credential} is in {log}");
    }
}

#[tokio::test]
async fn the_text_format_has_the_ids_too() {
    let app = Setup::new().await.with("LOG_FORMAT", "text").start().await;
    let id = app.admin.get("secrets").await.header("x-request-id").to_owned();
    let log = app.setup.log();
    let line = log.lines().find(|line| line.ends_with(&format!(" requestId={id}"))).unwrap();
    assert!(line.contains(r#"route="/api/v1/secrets" status=200"#), "{line}");
}
