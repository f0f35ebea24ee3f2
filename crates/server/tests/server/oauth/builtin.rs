//! The built-in authorization server.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{of_endpoint, parameter, serve, text};
use crate::support::mcp::id_of;
use crate::support::{Client, Reply, Setup, TestApp};

const REDIRECT: &str = "http://127.0.0.1:1/callback";
/// From RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// An endpoint, a registered client, and a developer who is signed in.
pub struct Flow {
    pub app: TestApp,
    record: String,
    client_id: String,
    pub ann: Client,
    ann_path: String,
}

/// A form or a query, with some fields changed. A null removes one.
fn encode(mut fields: Value, changes: Value) -> String {
    let all = fields.as_object_mut().unwrap();
    all.extend(changes.as_object().unwrap().clone());
    all.retain(|_, value| !value.is_null());
    serde_urlencoded::to_string(all).unwrap()
}

impl Flow {
    async fn start() -> Self {
        Self::on(TestApp::start().await).await
    }

    pub async fn on(app: TestApp) -> Self {
        let record = serve(&app, "sum", json!({ "oauth": { "provider": "builtin" } })).await;
        let client = json!({ "client_name": "Editor", "redirect_uris": [REDIRECT] });
        let registered = app.anonymous().post("/oauth/register", client).await.expect(201).json;
        let ann_path = app.add_user("ann", "developer").await;
        let ann = app.sign_in("ann").await;
        Self { app, record, client_id: text(&registered["client_id"]).into(), ann, ann_path }
    }

    async fn consent(&self, changes: Value) -> Reply {
        let request = json!({
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT,
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": format!("{}/mcp/sum", self.app.url),
            "state": "a b&c",
        });
        let answer = json!({ "request": encode(request, changes), "allow": true });
        self.ann.post("account/consent", answer).await
    }

    async fn callback(&self, changes: Value, name: &str) -> String {
        parameter(text(&self.consent(changes).await.expect(200).json["url"]), name)
    }

    async fn code(&self) -> String {
        self.callback(json!({}), "code").await
    }

    async fn redeem(&self, code: &str, changes: Value) -> Reply {
        let form = json!({
            "grant_type": "authorization_code",
            "client_id": self.client_id,
            "code": code,
            "code_verifier": VERIFIER,
            "redirect_uri": REDIRECT,
        });
        self.app.anonymous().post("/oauth/token", encode(form, changes)).await
    }

    pub async fn tokens(&self) -> Value {
        self.redeem(&self.code().await, json!({})).await.expect(200).json
    }

    async fn refresh(&self, tokens: &Value) -> Reply {
        let form = json!({ "grant_type": "refresh_token", "client_id": self.client_id });
        let form = encode(form, json!({ "refresh_token": tokens["refresh_token"] }));
        self.app.anonymous().post("/oauth/token", form).await
    }

    fn holder(&self, tokens: &Value) -> Client {
        self.app.anonymous().bearer(text(&tokens["access_token"]))
    }

    async fn status(&self, tokens: &Value) -> u16 {
        self.holder(tokens).at("sum").status().await
    }
}

#[track_caller]
fn assert_error(reply: Reply, error: &str) {
    assert_eq!(reply.expect(400).json["error"], error);
}

#[tokio::test]
async fn a_grant_without_a_scope_of_the_endpoint_does_not_open_it() {
    let flow = Flow::start().await;
    let earlier = flow.tokens().await;
    let oauth = json!({ "provider": "builtin", "scopes": ["email", "tools"] });
    flow.app.set(&flow.record, "access", json!({ "oauth": oauth })).await;
    assert_eq!(flow.status(&earlier).await, 403);
    assert_eq!(flow.status(&flow.tokens().await).await, 200);
}

#[tokio::test]
async fn only_the_hosts_that_the_operator_names_are_reached_through_the_proxy() {
    let proxy = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = proxy.local_addr().unwrap();
    let setup = Setup::new().await.with_variable("HTTPS_PROXY", &format!("http://{address}"));
    let flow = Flow::on(setup.with("OAUTH_HOSTS", "localhost:1, client.test").start().await).await;

    let unnamed = format!("https://localhost:{}/client.json", address.port());
    let refusal = flow.consent(json!({ "client_id": unnamed })).await.json.to_string();
    assert!(refusal.contains("localhost is a private address"), "{refusal}");
    assert!(refusal.contains("not through a proxy, unless --oauth-hosts"), "{refusal}");

    let first_line = async {
        let (socket, _) = proxy.accept().await.unwrap();
        BufReader::new(socket).lines().next_line().await.unwrap().unwrap()
    };
    let named = flow.consent(json!({ "client_id": "https://client.test/client.json" }));
    assert_eq!(tokio::join!(first_line, named).0, "CONNECT client.test:443 HTTP/1.1");
}

#[tokio::test]
async fn grants_are_audited_and_do_not_come_back_with_a_restored_record() {
    let flow = Flow::start().await;
    let (app, tokens) = (&flow.app, flow.tokens().await);
    assert_eq!(flow.status(&tokens).await, 200);
    app.admin.delete(&flow.record).await.expect(204);
    let restore = json!({ "revision": 2, "base": 2, "widenAccess": true });
    app.admin.post(&format!("records/{}/restore", id_of(&flow.record)), restore).await.expect(200);
    assert_eq!(flow.status(&tokens).await, 401);
    let (lines, entries) = app.audit("kind=grant").await;
    assert_eq!(lines, ["grant created Editor", "grant deleted Editor"]);
    assert_eq!(entries[0]["actor"]["name"], "ann");
}

#[tokio::test]
async fn a_token_opens_one_endpoint_carries_the_email_and_is_stored_hashed() {
    let flow = Flow::start().await;
    let app = &flow.app;
    assert_eq!(flow.callback(json!({}), "iss").await, app.url);
    assert_eq!(flow.callback(json!({}), "state").await, "a b&c");
    app.admin.patch(&flow.ann_path, json!({ "email": "ann@example.com" })).await.expect(200);
    let rule = json!({ "expression": r#"auth.claims.email.endsWith("@example.com")"# });
    let access = json!({ "oauth": { "provider": "builtin" }, "authorizer": rule });
    app.set(&flow.record, "access", access.clone()).await;
    serve(app, "other", access).await;

    let tokens = flow.tokens().await;
    let holder = flow.holder(&tokens);
    assert_eq!(holder.at("sum").call("add", json!({ "a": 1, "b": 2 })).await.output(), "3");
    assert_eq!(app.activity("outcome=ok", 1).await[0]["caller"], "ann");
    assert_eq!(holder.at("other").status().await, 401);
    holder.get("mcp-servers").await.expect(401);
    for kind in ["access_token", "refresh_token"] {
        assert!(app.files_holding(&text(&tokens[kind])[4..40]).is_empty());
    }
}

#[tokio::test]
async fn a_code_works_once_and_only_as_it_was_asked_for() {
    let flow = Flow::start().await;
    let other = format!("{}/mcp/other", flow.app.url);
    let cases = [
        (json!({ "code_verifier": "x".repeat(43) }), "invalid_grant"),
        (json!({ "code_verifier": null }), "invalid_grant"),
        (json!({ "redirect_uri": "http://127.0.0.1:2/callback" }), "invalid_grant"),
        (json!({ "client_id": "another" }), "invalid_grant"),
        (json!({ "client_id": null }), "invalid_client"),
        (json!({ "resource": other }), "invalid_target"),
        (json!({ "grant_type": "password" }), "unsupported_grant_type"),
    ];
    for (changes, error) in cases {
        assert_error(flow.redeem(&flow.code().await, changes).await, error);
    }
    assert_error(
        flow.refresh(&json!({ "refresh_token": flow.code().await })).await,
        "invalid_grant",
    );

    let code = flow.code().await;
    let tokens = flow.redeem(&code, json!({})).await.expect(200).json;
    assert_eq!(flow.status(&tokens).await, 200);
    assert_error(flow.redeem(&code, json!({})).await, "invalid_grant");
    assert_eq!(flow.status(&tokens).await, 401);
}

#[tokio::test]
async fn a_faulty_request_gets_no_code_and_a_foreign_redirect_nothing() {
    let flow = Flow::start().await;
    let cases = [
        (json!({ "code_challenge": null }), "invalid_request"),
        (json!({ "code_challenge_method": "plain" }), "invalid_request"),
        (json!({ "response_type": "token" }), "unsupported_response_type"),
        (json!({ "resource": null }), "invalid_target"),
    ];
    for (changes, error) in cases {
        assert_eq!(flow.callback(changes, "error").await, error);
    }
    let foreign =
        ["http://127.0.0.1:1/callback/", "http://localhost:1/callback", "https://a.test/"];
    for uri in foreign {
        flow.consent(json!({ "redirect_uri": uri })).await.problem(400, "bad_request");
    }
    let other_port = json!({ "redirect_uri": "http://127.0.0.1:2/callback" });
    assert_ne!(flow.callback(other_port, "code").await, "");

    let own = format!("{}/client.json", flow.app.setup.remote.url.replace("http:", "https:"));
    let problem = flow.consent(json!({ "client_id": own })).await.problem(400, "bad_request");
    assert!(text(&problem["detail"]).ends_with("is a private address"), "{problem}");
}

#[tokio::test]
async fn a_reused_refresh_token_ends_the_grant() {
    let flow = Flow::start().await;
    let first = flow.tokens().await;
    let second = flow.refresh(&first).await.expect(200).json;
    let third = flow.refresh(&second).await.expect(200).json;
    assert_eq!(flow.status(&third).await, 200);
    assert_error(flow.refresh(&first).await, "invalid_grant");
    assert_eq!(flow.status(&third).await, 401);
    assert_error(flow.refresh(&third).await, "invalid_grant");
}

#[tokio::test]
async fn revoking_and_disabling_hold_at_once() {
    let flow = Flow::start().await;
    let app = &flow.app;
    let viewer = app.user("viewer").await;
    for way in ["own", "admin", "client", "disable"] {
        let tokens = flow.tokens().await;
        let stream = flow.holder(&tokens).at("sum").listen().await.unwrap();
        let grants = app.admin.get(&of_endpoint(&flow.record, "grants")).await.json;
        assert_eq!(grants, flow.ann.get("account/grants").await.json);
        let grant = format!("grants/{}", text(&grants["items"][0]["id"]));
        viewer.delete(&format!("account/{grant}")).await.expect(404);
        let form = encode(json!({ "token": tokens["refresh_token"] }), json!({}));
        let reply = match way {
            "own" => flow.ann.delete(&format!("account/{grant}")).await,
            "admin" => app.admin.delete(&grant).await,
            "client" => app.anonymous().post("/oauth/revoke", form).await,
            _ => app.admin.patch(&flow.ann_path, json!({ "disabled": true })).await,
        };
        assert!(reply.status < 300, "{way}: {}", reply.text);
        assert_eq!(flow.status(&tokens).await, 401, "{way}");
        assert_error(flow.refresh(&tokens).await, "invalid_grant");
        stream.ends().await;
    }
}

#[tokio::test]
async fn an_endpoint_says_who_may_connect_and_they_need_no_console() {
    let flow = Flow::start().await;
    let tokens = flow.tokens().await;
    assert_eq!(flow.status(&tokens).await, 200);
    flow.app.admin.patch(&flow.ann_path, json!({ "role": "guest" })).await.expect(200);
    assert_eq!(flow.status(&tokens).await, 403);
    assert_error(flow.refresh(&tokens).await, "invalid_grant");
    assert_eq!(flow.callback(json!({}), "error").await, "access_denied");

    let oauth = json!({ "provider": "builtin", "people": [id_of(&flow.ann_path)] });
    flow.app.set(&flow.record, "access", json!({ "oauth": oauth })).await;
    assert_eq!(flow.status(&flow.tokens().await).await, 200);
    flow.ann.get("mcp-servers").await.expect(403);
}

#[tokio::test]
async fn registration_takes_only_safe_redirects_and_only_so_many() {
    let flow = Flow::start().await;
    let stranger = flow.app.anonymous();
    let register =
        async |uri| stranger.post("/oauth/register", json!({ "redirect_uris": [uri] })).await;
    for uri in
        ["javascript:alert(1)", "http://a.test/", "https://a.test/#b", "https://a@b.test/", ""]
    {
        assert_error(register(uri).await, "invalid_redirect_uri");
    }
    for _ in 1..60 {
        register("editor://oauth/callback").await.expect(201);
    }
    register(REDIRECT).await.expect(429);
}

#[test]
fn a_metadata_document_must_name_its_own_address() {
    let id = "https://editor.test/client.json";
    let read = |named: &str| {
        let document =
            json!({ "client_id": named, "client_name": "E", "redirect_uris": [REDIRECT] });
        toolyard_auth::issuer::client_of_document(id, serde_json::from_value(document).unwrap())
    };
    assert!(toolyard_auth::issuer::is_registered(&read(id).unwrap(), REDIRECT));
    assert!(read("https://other.test/client.json").is_err());
}
