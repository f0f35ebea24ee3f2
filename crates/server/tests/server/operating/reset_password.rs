//! The way back in for someone who is locked out.

use serde_json::json;

use super::{contents, run, run_with_input};
use crate::oauth::provider::Provider;
use crate::oauth::sign_in::user_with;
use crate::support::{PASSWORD, Setup, TestApp, wait_until};

fn password_in(text: &str) -> &str {
    text.split_once("New password: ").unwrap().1.trim()
}

#[tokio::test]
async fn beside_a_running_backend_it_ends_sessions_lifts_throttling_and_is_audited() {
    let app = TestApp::start().await;
    let session = app.user("admin").await;
    let stranger = app.anonymous();
    wait_until("guesses are refused", async || {
        stranger.sign_in("admin", "guess").await.status == 429
    })
    .await;
    stranger.sign_in("admin", PASSWORD).await.expect(429);

    let said = run(&app.setup, &["reset-password", " ADMIN "]).await.succeeds();
    session.get("users").await.expect(401);
    stranger.sign_in("admin", PASSWORD).await.expect(401);
    let reply = stranger.sign_in("admin", password_in(&said)).await.expect(200);
    assert_eq!(reply.json["user"]["role"], "admin");
    let entry = app.admin.get("audit").await.json["items"][0].to_string();
    assert!(entry.contains("command_line") && entry.contains("password"), "{entry}");
    assert!(app.files_holding(password_in(&said)).is_empty());
}

#[tokio::test]
async fn a_disabled_account_is_enabled_and_a_role_changes_only_when_asked() {
    let app = TestApp::start().await;
    let path = app.add_user("ada", "developer").await;
    app.add_server("Remote", app.setup.remote.transport("mcp", "its own")).await;
    let key = json!({ "name": "hers", "endpoints": ["remote"] });
    let key = app.sign_in("ada").await.post("api-keys", key).await.expect(201).json;
    let agent = app.anonymous().bearer(key["key"].as_str().unwrap()).at("remote");
    app.admin.patch(&path, json!({ "disabled": true })).await.expect(200);

    let said = run(&app.setup, &["reset-password", "ada"]).await.succeeds();
    assert!(said.contains("enabled again") && said.contains("--make-admin"), "{said}");
    let reply = app.anonymous().sign_in("ada", password_in(&said)).await.expect(200);
    assert_eq!(reply.json["user"]["role"], "developer");
    wait_until("her key works again", async || agent.status().await == 200).await;

    let said = run(&app.setup, &["reset-password", "ada", "--make-admin"]).await.succeeds();
    let reply = app.anonymous().sign_in("ada", password_in(&said)).await.expect(200);
    assert_eq!(reply.json["user"]["role"], "admin");
}

#[tokio::test]
async fn someone_whom_only_a_provider_knew_gets_a_password() {
    let app = TestApp::start().await;
    let provider = Provider::add(&app, json!({ "clientId": "console" })).await;
    let name = user_with(&app, &provider, json!({})).await["username"].take();
    let name = name.as_str().unwrap();
    let said = run(&app.setup, &["reset-password", name, "--make-admin"]).await.succeeds();
    assert!(said.contains("through their provider"), "{said}");
    let reply = app.anonymous().sign_in(name, password_in(&said)).await.expect(200);
    assert_eq!(reply.json["user"]["role"], "admin");
    assert_eq!(user_with(&app, &provider, json!({})).await["role"], "admin");
}

#[tokio::test]
async fn a_chosen_password_comes_on_stdin_and_is_checked() {
    let app = TestApp::start().await;
    app.add_user("ada", "admin").await;
    let setup = app.stop("TERM").await;
    let reset = async |input| {
        run_with_input(&setup, &["reset-password", "ada", "--password-stdin"], input).await
    };
    let said = reset("\u{feff} a chosen one \r\nand more\n").await.succeeds();
    assert!(!said.contains("chosen"));
    for input in ["", "short\n"] {
        reset(input).await.fails_with("at least 10 characters");
    }
    setup.start().await.anonymous().sign_in("ada", " a chosen one ").await.expect(200);
}

#[tokio::test]
async fn a_wrong_name_or_folder_is_told_apart_and_makes_nothing() {
    let setup = Setup::new().await;
    run(&setup, &["reset-password", "ada"]).await.fails_with("There is no Toolyard database");
    assert!(contents(setup.folder.path()).is_empty());
    let app = setup.start().await;
    run(&app.setup, &["reset-password", "ada"]).await.fails_with("set-up link");
    app.add_user("grace", "admin").await;
    run(&app.setup, &["reset-password", "ada"]).await.fails_with("The admins are: grace.");
}
