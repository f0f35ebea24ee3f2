//! The audit trail.

use serde_json::{Value, json};
use toolyard_api::MASK;

use super::column;
use crate::support::{PASSWORD, TestApp, stdio};

fn change(field: &str, before: &str, after: &str) -> Value {
    json!({ "field": field, "before": before, "after": after })
}

#[tokio::test]
async fn people_and_all_that_goes_with_them_are_listed() {
    let app = TestApp::start().await;
    let first = json!({ "token": app.setup_token(), "username": "root", "password": PASSWORD });
    app.anonymous().post("setup", first).await.expect(201);
    app.add_server("Weather", stdio("x")).await;
    let path = app.add_user("ann", "viewer").await;
    app.admin.patch(&path, json!({ "role": "developer", "password": PASSWORD })).await.expect(200);
    app.admin.patch(&path, json!({ "role": "developer" })).await.expect(200);
    let ann = app.sign_in("ann").await;
    let token = ann.create("account/tokens", json!({ "name": "laptop" })).await;
    app.sign_in("root").await.delete(&token).await.expect(404);
    ann.delete(&token).await.expect(204);
    ann.create("account/tokens", json!({ "name": "deploy" })).await;
    let owner = path.rsplit('/').next();
    ann.create("api-keys", json!({ "name": "mine", "endpoints": ["weather"], "userId": owner }))
        .await;
    app.admin.delete(&path).await.expect(204);

    let (lines, entries) = app.audit("").await;
    let expected = [
        "user created root",
        "user created ann",
        "user changed ann",
        "personal_token created laptop",
        "personal_token deleted laptop",
        "personal_token created deploy",
        "api_key created mine",
        "api_key deleted mine",
        "personal_token deleted deploy",
        "user deleted ann",
    ];
    assert_eq!(lines, expected);
    assert_eq!(entries[0]["actor"]["kind"], "setup_link");
    let changes = [change("password", MASK, MASK), change("role", "viewer", "developer")];
    assert_eq!(entries[2]["changes"], json!(changes));

    assert_eq!(app.audit("actor=ANN").await.0, expected[3..7]);
    assert_eq!(app.audit("actor=admin+token&kind=user&action=created").await.0, [expected[1]]);
    assert_eq!(app.audit("q=LAP&period=hour").await.0, expected[3..5]);
    assert!(app.audit("q=%25").await.0.is_empty());
    let cursor = &app.admin.get("audit?limit=4").await.json["nextCursor"];
    assert_eq!(app.audit(&format!("limit=4&cursor={cursor}")).await.0, expected[2..6]);
}

#[tokio::test]
async fn secrets_keys_and_access_are_listed_without_any_credential() {
    let app = TestApp::start().await;
    let entries = json!({ "kept": "hidden-1", "set": "hidden-2", "gone": "hidden-3" });
    let secret = app.admin.create("secrets", json!({ "name": "api", "entries": entries })).await;
    let edit = json!({ "entries": { "set": "hidden-4", "gone": null } });
    app.admin.patch(&secret, edit).await.expect(200);
    app.admin.delete(&secret).await.expect(204);
    let server = app.add_server("Weather", stdio("x")).await;
    let rule = json!({ "expression": r#"headers["x-token"] == "hidden-5""# });
    app.set(&server, "access", json!({ "public": true, "authorizer": rule })).await;
    app.set(&server, "recording", json!({ "keepsPayloads": true })).await;
    let key = app.admin.create("api-keys", json!({ "name": "ci", "endpoints": ["weather"] })).await;
    let limited = json!({ "name": "ci", "endpoints": ["weather"], "callsPerMinute": 5 });
    app.admin.put(&key, limited).await.expect(200);
    let rotated = app.admin.post(&format!("{key}/rotate"), "").await.expect(200).json;
    app.admin.delete(&server).await.expect(204);
    app.admin.delete(&key).await.expect(204);

    let (lines, entries) = app.audit("").await;
    let expected = [
        "secret created api",
        "secret changed api",
        "secret deleted api",
        "access changed weather",
        "access changed weather",
        "api_key created ci",
        "api_key changed ci",
        "api_key rotated ci",
        "api_key changed ci",
        "server deleted Weather",
        "api_key deleted ci",
    ];
    assert_eq!(lines, expected);
    let changes = column(&json!(entries), "changes");
    assert_eq!(
        changes[1],
        json!([change("entries.gone", MASK, ""), change("entries.set", MASK, MASK)])
    );
    let opened = change("access.public", "false", "true");
    assert_eq!(changes[3], json!([change("access.authorizer.expression", "", MASK), opened]));
    assert_eq!(changes[8], json!([change("deletedEndpoint", "weather", "")]));
    let text = json!(entries).to_string();
    assert!(!text.contains("hidden-") && !text.contains(rotated["key"].as_str().unwrap()));
}
