//! Identity providers in the audit trail, and in a revision that is restored.

use serde_json::json;

use super::provider::Provider;
use super::serve;
use crate::support::TestApp;
use crate::support::mcp::id_of;

#[tokio::test]
async fn a_provider_is_audited_without_its_secret_and_once_gone_is_left_out_of_a_restore() {
    let app = TestApp::start().await;
    let provider =
        Provider::add(&app, json!({ "clientId": "a", "clientSecret": "hidden-1" })).await;
    let provider_path = format!("identity-providers/{}", provider.id);
    let sign_in = json!({ "clientId": "a", "clientSecret": "hidden-2" });
    let edit = json!({ "name": "Company", "issuer": provider.issuer, "signIn": sign_in });
    app.admin.put(&provider_path, edit).await.expect(200);
    let oauth = json!({ "provider": provider.id, "everyone": true });
    let record = serve(&app, "sum", json!({ "oauth": oauth })).await;
    let restore = format!("records/{}/restore", id_of(&record));
    let plan = async || app.admin.get(&format!("{restore}?revision=1")).await.json;
    let named = json!({ "provider": provider.id, "people": ["ann"], "audience": "api://sum" });
    app.set(&record, "access", json!({ "oauth": named })).await;
    assert_eq!(plan().await["widenings"], json!(["oauth_changed", "more_people"]));

    app.set(&record, "access", json!({})).await;
    app.admin.delete(&provider_path).await.expect(204);
    assert_eq!(plan().await["missing"][0]["kind"], "provider");
    let reply = app.admin.post(&restore, json!({ "revision": 1, "base": 3 })).await;
    reply.invalid("access.oauth.provider", "no_such_record");
    let without = json!({ "revision": 1, "base": 3, "dropMissing": true });
    app.admin.post(&restore, without).await.expect(200);
    assert_eq!(app.admin.get(&record).await.json["access"]["oauth"], json!(null));

    let (lines, entries) = app.audit("kind=provider").await;
    assert_eq!(lines[1..], ["provider changed Company", "provider deleted Company"]);
    assert!(entries[1].to_string().contains("signIn.clientSecret"));
    assert!(!json!(entries).to_string().contains("hidden-"));
}
