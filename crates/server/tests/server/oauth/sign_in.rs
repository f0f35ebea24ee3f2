//! Console sign-in through a provider. The browser tests do it with a real one.

use serde_json::{Value, json};

use super::provider::Provider;
use super::{parameter, serve, text};
use crate::support::{Reply, TestApp};

async fn start() -> (TestApp, Provider) {
    let app = TestApp::start().await;
    let rules =
        json!([{ "value": "dev", "role": "developer" }, { "value": "ops", "role": "admin" }]);
    let settings = json!({
        "clientId": "console",
        "clientSecret": "the-client-secret",
        "roleClaim": "realm.groups",
        "roleRules": rules,
    });
    let provider = Provider::add(&app, settings).await;
    (app, provider)
}

/// Has the provider vouch for these claims. Gives the callback's path and the browser's cookie.
pub async fn begin(app: &TestApp, provider: &Provider, mut claims: Value) -> (String, String) {
    let choice = json!({ "providerId": provider.id, "returnTo": "secrets" });
    let begun = app.anonymous().post("session/provider", choice).await.expect(200);
    let url = text(&begun.json["url"]);
    claims.as_object_mut().unwrap().entry("nonce").or_insert(parameter(url, "nonce").into());
    provider.published.lock().unwrap().id_token = provider.token("console", claims);
    let callback = format!("/oauth/sign-in?code=c&state={}", parameter(url, "state"));
    (callback, begun.cookie("toolyard_sign_in"))
}

async fn come_back(app: &TestApp, path: &str, cookie: &str) -> Reply {
    app.anonymous().header("cookie", cookie).get(path).await.expect(303)
}

pub async fn user_with(app: &TestApp, provider: &Provider, claims: Value) -> Value {
    let (path, cookie) = begin(app, provider, claims).await;
    let reply = come_back(app, &path, &cookie).await;
    assert_eq!(reply.header("location"), format!("{}/secrets", app.url));
    let browser = app.anonymous().header("cookie", &reply.cookie("toolyard_session"));
    browser.get("session").await.json["user"].take()
}

#[tokio::test]
async fn roles_follow_the_claim_until_an_admin_sets_one() {
    let (app, provider) = start().await;
    let with =
        async |groups| user_with(&app, &provider, json!({ "realm": { "groups": groups } })).await;
    assert_eq!(with(json!([])).await["role"], "guest");
    assert_eq!(with(json!(["dev", "ops"])).await["role"], "admin");
    assert_eq!(with(json!("dev")).await["role"], "developer");
    let user = with(json!(["other"])).await;
    assert_eq!(user["role"], "guest");
    app.admin.patch(&format!("users/{}", text(&user["id"])), json!({ "role": "viewer" })).await;
    assert_eq!(with(json!(["ops"])).await["role"], "viewer");
}

#[tokio::test]
async fn people_are_matched_by_subject_and_never_by_email() {
    let (app, provider) = start().await;
    let email = "ann@example.com";
    app.add_user(email, "admin").await;
    let ann = user_with(&app, &provider, json!({ "email": email })).await;
    let bob = json!({ "sub": "bob", "email": email, "email_verified": false });
    let bob = user_with(&app, &provider, bob).await;
    assert_eq!(
        (&ann["role"], &ann["email"], &bob["email"]),
        (&json!("guest"), &json!(email), &Value::Null)
    );
    assert_ne!(ann["id"], bob["id"]);
    assert_eq!(user_with(&app, &provider, json!({ "email": "a@b.test" })).await["id"], ann["id"]);

    serve(&app, "sum", json!({ "oauth": { "provider": provider.id, "everyone": true } })).await;
    let token = provider.token(&format!("{}/mcp/sum", app.url), json!({}));
    let client = app.anonymous().bearer(&token).at("sum");
    assert_eq!(client.status().await, 200);
    app.admin.patch(&format!("users/{}", text(&ann["id"])), json!({ "disabled": true })).await;
    assert_eq!(client.status().await, 401);
    let (path, cookie) = begin(&app, &provider, json!({})).await;
    assert!(come_back(&app, &path, &cookie).await.header("location").ends_with("#failed=disabled"));
}

#[tokio::test]
async fn a_callback_counts_once_in_the_browser_that_began_it() {
    let (app, provider) = start().await;
    let fault = async |path: &str, cookie: &str| {
        let reply = come_back(&app, path, cookie).await;
        reply.header("location").split_once("#failed=").unwrap_or_default().1.to_owned()
    };
    let (_, another) = begin(&app, &provider, json!({})).await;
    let (path, cookie) = begin(&app, &provider, json!({})).await;
    assert_eq!(fault(&path, &another).await, "stale");
    assert_eq!(fault(&path, &cookie).await, "");
    assert_eq!(fault(&path, &cookie).await, "stale");
    for (claims, more) in [
        (json!({ "nonce": "other" }), ""),
        (json!({ "aud": "other" }), ""),
        (json!({}), "&iss=other"),
    ] {
        let (path, cookie) = begin(&app, &provider, claims).await;
        assert_eq!(fault(&(path + more), &cookie).await, "provider");
    }
}

#[tokio::test]
async fn the_client_secret_is_sealed_and_the_issuer_fixed() {
    let (app, provider) = start().await;
    let listed = app.admin.get("identity-providers").await.json["items"][0].take();
    assert_eq!(listed["signIn"]["clientSecret"], "********");
    assert!(app.files_holding("the-client-secret").is_empty());
    let path = format!("identity-providers/{}", provider.id);
    let input =
        |issuer: &str| json!({ "name": "New", "issuer": issuer, "signIn": listed["signIn"] });
    app.admin.put(&path, input(&provider.issuer)).await.expect(200);
    app.admin.put(&path, input(&app.url)).await.invalid("issuer", "unchangeable");
    let check = json!({ "issuer": format!("{}other", provider.issuer) });
    app.admin.post("identity-providers/check", check).await.invalid("issuer", "unusable_issuer");
}
