//! An endpoint as the resource server of an outside provider.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

use super::provider::{Key, Provider};
use super::{SCRIPT, assert_unauthorized, of_endpoint, serve, text};
use crate::support::{Setup, TestApp, python};

/// Gives the record's path and the endpoint's URL too.
async fn start() -> (TestApp, Provider, String, String) {
    let app = TestApp::start().await;
    let provider = Provider::add(&app, Value::Null).await;
    let access = json!({ "oauth": { "provider": provider.id, "people": ["ann"] } });
    let (record, url) = (serve(&app, "sum", access).await, format!("{}/mcp/sum", app.url));
    (app, provider, record, url)
}

async fn status(app: &TestApp, token: &str) -> u16 {
    app.anonymous().bearer(token).at("sum").status().await
}

#[tokio::test]
async fn each_bad_token_is_refused_and_the_check_names_why() {
    let (app, provider, record, url) = start().await;
    let (now, good) = (get_current_timestamp(), provider.claims(&url, json!({})));
    let with = |changes| provider.token(&url, changes);
    let part = |json: Value| BASE64_URL_SAFE_NO_PAD.encode(json.to_string());
    let secret = EncodingKey::from_secret(&[7; 32]).unwrap();
    let cases = [
        ("expired", with(json!({ "exp": now - 1 }))),
        ("no_expiry", with(json!({ "exp": null }))),
        ("not_yet_valid", with(json!({ "nbf": now + 600 }))),
        ("wrong_issuer", with(json!({ "iss": provider.issuer.trim_end_matches('/') }))),
        ("wrong_audience", with(json!({ "aud": ["some-client-id"] }))),
        ("wrong_audience", with(json!({ "aud": format!("{}/mcp/other", app.url) }))),
        ("no_audience", with(json!({ "aud": null }))),
        ("no_subject", with(json!({ "sub": null }))),
        ("unsigned", format!("{}.{}.", part(json!({ "alg": "none" })), part(good.clone()))),
        ("symmetric", jsonwebtoken::encode(&Header::default(), &good, &secret).unwrap()),
        ("unknown_key", Key::new("other").sign(&good)),
        ("bad_signature", Key::new("first").sign(&good)),
        ("malformed", "opaque".to_owned()),
    ];
    let check = async |token: &str| {
        let input = json!({ "token": format!("Bearer {token}\n") });
        app.admin.post(&of_endpoint(&record, "token-check"), input).await.expect(200).json
    };
    for (fault, token) in cases {
        let reply = app.anonymous().bearer(&token).at("sum").call("add", json!({})).await;
        assert_eq!((reply.status, &check(&token).await["fault"]), (401, &json!(fault)));
        let challenge = reply.header("www-authenticate");
        assert!(challenge.starts_with(r#"Bearer error="invalid_token", resource_metadata="#));
    }
    let token = with(json!({ "aud": ["userinfo", url], "nbf": now }));
    let sum = app.anonymous().bearer(&token).at("sum").call("add", json!({ "a": 1, "b": 2 })).await;
    assert_eq!((sum.output(), &check(&token).await["fault"]), ("3".into(), &Value::Null));
    assert_eq!(app.activity("outcome=ok", 1).await[0]["callerKind"], "oauth");
    assert_eq!(app.agent("sum").await.status().await, 200);
}

#[tokio::test]
async fn a_public_endpoint_still_has_a_client_renew_an_expired_token() {
    let (app, provider, record, url) = start().await;
    let oauth = json!({ "provider": provider.id, "people": ["ann"] });
    app.admin
        .put(&of_endpoint(&record, "access"), json!({ "oauth": oauth, "public": true }))
        .await
        .expect(200);
    let expired = provider.token(&url, json!({ "exp": get_current_timestamp() - 1 }));
    assert_eq!(
        (status(&app, &expired).await, app.anonymous().at("sum").status().await),
        (401, 200)
    );
}

#[tokio::test]
async fn a_valid_token_is_not_yet_permission() {
    let (app, provider, record, url) = start().await;
    let bob = provider.token(&url, json!({ "sub": "bob", "email": "ann" }));
    assert_eq!(status(&app, &bob).await, 403);

    let nobody = json!({ "oauth": { "provider": provider.id } });
    let refused = app.admin.put(&of_endpoint(&record, "access"), &nobody).await;
    refused.invalid("oauth.people", "nobody_chosen");
    let server = json!({ "name": "open", "transport": python(SCRIPT), "access": nobody });
    app.admin.post("mcp-servers", server).await.invalid("access.oauth.people", "nobody_chosen");

    let rule = json!({ "expression": "auth.claims.sub == 'bob' && auth.type == 'oauth'" });
    app.set(&record, "access", json!({ "oauth": nobody["oauth"], "authorizer": rule })).await;
    assert_eq!(status(&app, &bob).await, 200);
    let ann = app.anonymous().bearer(&provider.token(&url, json!({}))).at("sum");
    assert_unauthorized(ann.call("add", json!({})).await);

    let oauth = json!({ "provider": provider.id, "everyone": true, "audience": "api" });
    app.set(&record, "access", json!({ "oauth": oauth })).await;
    assert_eq!(status(&app, &bob).await, 401);
    assert_eq!(status(&app, &provider.token("api", json!({ "sub": "cy" }))).await, 200);
    app.admin.delete(&format!("identity-providers/{}", provider.id)).await.problem(409, "in_use");
}

#[tokio::test]
async fn a_token_needs_the_endpoints_scopes_but_for_openids_own() {
    let (app, provider, record, url) = start().await;
    let scopes = "openid tools api://yard/read api://yard/.default";
    let oauth = json!({ "provider": provider.id, "people": ["ann"], "scopes": [scopes] });
    app.set(&record, "access", json!({ "oauth": oauth })).await;
    let cases = [
        (json!({ "scope": "tools api://yard/read" }), 200),
        (json!({ "scp": ["read", "tools"] }), 200),
        (json!({ "scp": "read tools more" }), 200),
        (json!({ "scope": "openid read tools:none" }), 403),
        (json!({ "scope": "tools" }), 403),
    ];
    for (claims, expected) in cases {
        assert_eq!(status(&app, &provider.token(&url, claims.clone())).await, expected, "{claims}");
    }
    let unscoped = app.anonymous().bearer(&provider.token(&url, json!({}))).at("sum");
    let reply = unscoped.call("add", json!({})).await.expect(403);
    let challenge = reply.header("www-authenticate");
    assert!(challenge.starts_with(r#"Bearer error="insufficient_scope", resource_metadata="#));
    assert!(challenge.ends_with(&format!(r#"scope="{scopes}""#)), "{challenge}");
}

#[tokio::test]
async fn keys_follow_a_rotation_and_strangers_cannot_have_them_fetched_at_will() {
    let (app, provider, _, url) = start().await;
    let claims = provider.claims(&url, json!({}));
    assert_eq!(status(&app, &provider.key.sign(&claims)).await, 200);
    let next = Key::new("next");
    provider.published.lock().unwrap().keys = vec![next.public()];
    assert_eq!(status(&app, &next.sign(&claims)).await, 200);
    assert_eq!(status(&app, &provider.token(&url, json!({ "jti": "new" }))).await, 401);

    let stranger = Key::new("made-up").sign(&claims);
    for _ in 0..100 {
        assert_eq!(status(&app, &stranger).await, 401);
    }
    assert!(provider.published.lock().unwrap().fetches < 20);
}

#[tokio::test]
async fn a_subscription_ends_with_its_token_but_a_session_outlives_it() {
    let (app, provider, _, url) = start().await;
    let lasting = provider.token(&url, json!({}));
    let mut session = app.anonymous().bearer(&lasting).at("sum").session().await;
    let brief = provider.token(&url, json!({ "exp": get_current_timestamp() + 4 }));
    // On a slow machine the token may expire first, which refuses the subscription just as well.
    if let Some(stream) = app.anonymous().bearer(&brief).at("sum").listen().await {
        stream.ends().await;
    }
    assert_eq!(status(&app, &brief).await, 401);
    session.client = session.client.bearer(&provider.token(&url, json!({ "jti": "next" })));
    session.legacy("ping", json!({})).await.expect(200);
}

#[tokio::test]
async fn the_challenge_leads_to_metadata_under_a_sub_path_too() {
    let site = "http://localhost/tools/mcp";
    let app = Setup::new().await.with("PUBLIC_URL", site).start().await;
    let client = app.anonymous();
    client.get("/.well-known/oauth-authorization-server/tools/mcp").await.expect(404);
    serve(&app, "sum", json!({ "oauth": { "provider": "builtin" } })).await;
    let standard = "/.well-known/oauth-protected-resource/tools/mcp/mcp/sum";
    let reply = client.post("/tools/mcp/mcp/sum", "not JSON").await.expect(401);
    let challenge = format!(
        r#"Bearer resource_metadata="http://localhost{standard}", scope="openid profile email""#
    );
    assert_eq!(reply.header("www-authenticate"), challenge);
    for path in [standard, "/tools/mcp/mcp/sum/.well-known/oauth-protected-resource"] {
        let metadata = client.get(path).await.expect(200).json;
        assert_eq!(text(&metadata["resource"]), format!("{site}/mcp/sum"));
        assert_eq!(metadata["authorization_servers"], json!([site]));
    }
    let server = client.get("/.well-known/oauth-authorization-server/tools/mcp").await.expect(200);
    assert_eq!(server.json["issuer"], site);
}
