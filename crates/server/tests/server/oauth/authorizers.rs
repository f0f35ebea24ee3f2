//! Authorizers, at their own endpoint and behind a toolset.

use http::Method;
use serde_json::{Value, json};

use super::{SCRIPT, assert_unauthorized, of_endpoint, serve, text};
use crate::support::mcp::request;
use crate::support::{TestApp, python, stdio};

const PYTHON: &str = r#"
import os, time
def echo(**arguments): return arguments
async def _check(request):
    assert request["auth"] is None and request["body"]["method"] and request["queryParams"] == {}
    return request["headers"].get("x-token") == os.environ["TOKEN"]
def _truthy(request): return 1
def _throws(request): raise ValueError(os.environ["TOKEN"])
def _slow(request): time.sleep(600)
"#;
const JAVASCRIPT: &str = r#"
export const echo = (args) => args;
export const _check = async ({ auth, headers }) => auth === null && headers["x-token"] === process.env.TOKEN;
export const _truthy = () => 1;
export const _throws = () => { throw new Error(process.env.TOKEN); };
export const _slow = () => new Promise(() => {});
"#;
const TOKEN: &str = "the-shared-token";

fn rule(expression: &str) -> Value {
    json!({ "authorizer": { "expression": expression } })
}

#[tokio::test]
async fn an_expression_judges_every_request_of_either_era() {
    let app = TestApp::start().await;
    let source = r#"auth.type == "api_key" && !has(queryParams.no) && body.method != "ping""#;
    let record = serve(&app, "sum", rule(source)).await;
    let agent = app.agent("sum").await;
    assert_eq!(agent.call("add", json!({ "a": 1, "b": 2 })).await.output(), "3");
    let mut session = agent.session().await;
    assert_unauthorized(session.legacy("ping", json!({})).await);
    let batch = json!([request("tools/list", json!({})), request("ping", json!({}))]);
    assert_unauthorized(session.client.post(&session.path, batch).await);
    let reasons = app.activity("outcome=refused", 2).await;
    assert_eq!((text(&reasons[0]["method"]), text(&reasons[0]["caller"])), ("ping", "robot"));
    assert_eq!(reasons[0]["reason"], "The authorizer answered false.");
    assert_eq!(reasons[0]["reasonCode"], json!({ "authorizer": "answered_false" }));
    app.activity("outcome=ok", 1).await;

    let stream = session.stream().await;
    session.path += "?no=1";
    for method in [Method::GET, Method::DELETE] {
        assert_unauthorized(session.client.send(method, &session.path, "").await);
    }
    app.set(&record, "access", rule("false")).await;
    stream.ends().await;
    assert!(agent.listen().await.is_none());
    let viewer = app.user("viewer").await;
    assert_eq!(viewer.get(&record).await.json["access"]["authorizer"]["expression"], "********");
}

#[tokio::test]
async fn an_authorizer_is_checked_when_it_is_saved() {
    let app = TestApp::start().await;
    let function = |name: &str| json!({ "authorizer": { "function": name } });
    let cases = [
        (python(SCRIPT), rule("auth.claims.email.endsWith("), "expression", "invalid_expression"),
        (python(SCRIPT), function("check"), "function", "invalid_function_name"),
        (stdio("x"), function("_check"), "function", "needs_script"),
    ];
    for (transport, access, field, code) in cases {
        let server = json!({ "name": "x", "transport": transport, "access": access });
        let reply = app.admin.post("mcp-servers", server).await;
        reply.invalid(&format!("access.authorizer.{field}"), code);
    }
}

#[tokio::test]
async fn a_function_checks_a_shared_token_and_anything_but_true_refuses() {
    let app = TestApp::start().await;
    app.add_secret("shared", TOKEN).await;
    for (language, source) in [("python", PYTHON), ("javascript", JAVASCRIPT)] {
        let env = json!({ "TOKEN": "${secret:shared/key}" });
        let script =
            json!({ "type": "script", "language": language, "source": source, "env": env });
        let record = app.add_server(language, script).await;
        let guard = async |name: &str| {
            let access = json!({ "public": true, "authorizer": { "function": name } });
            app.set(&record, "access", access).await
        };
        guard("_check").await;
        let agent = app.anonymous().header("x-token", TOKEN).at(language);
        assert_eq!(agent.tools().await, ["echo"]);
        assert_eq!(agent.call("echo", json!({})).await.output(), "{}");
        assert_unauthorized(app.anonymous().at(language).call("echo", json!({})).await);
        agent.ask("toolyard/authorize", json!({ "name": "_truthy" })).await.expect(404);

        let cases = [
            ("_check", "answered_false"),
            ("_truthy", "not_boolean"),
            ("_throws", "failed"),
            ("_absent", "no_function"),
            ("_slow", "timeout"),
        ];
        for (name, denial) in cases {
            if name == "_slow" {
                app.edit(&record, "timeoutSeconds", json!(1)).await;
            }
            let sample = json!({ "body": request("tools/list", json!({})) });
            let test = json!({ "authorizer": { "function": name }, "request": sample });
            let verdict = app.admin.post(&of_endpoint(&record, "authorizer-test"), test).await;
            assert_eq!(verdict.json["denial"], denial, "{language}: {}", verdict.text);
            assert!(!verdict.text.contains(TOKEN));
            guard(name).await;
            assert_unauthorized(app.anonymous().at(language).call("echo", json!({})).await);
        }
    }
}

#[tokio::test]
async fn a_servers_authorizer_holds_behind_a_toolset() {
    let app = TestApp::start().await;
    let source = r#"auth.claims.name == "good" && !has(headers.no)
        && (body.method != "tools/call" || body.params.name == "add")"#;
    let (guarded, open) =
        (serve(&app, "sum", rule(source)).await, serve(&app, "open", json!({})).await);
    let tool = |server: &str, name| json!({ "serverId": crate::support::mcp::id_of(server), "tool": "add", "name": name });
    let tools = [tool(&guarded, "guarded"), tool(&open, "free")];
    app.admin.create("toolsets", json!({ "name": "kit", "tools": tools })).await;
    let key =
        async |name| app.add_key(json!({ "name": name, "endpoints": ["kit"] })).await.1.at("kit");
    let (good, bad, arguments) = (key("good").await, key("bad").await, json!({ "a": 1, "b": 2 }));

    assert_eq!(good.tools().await, ["guarded", "free"]);
    assert_eq!(good.call("guarded", arguments.clone()).await.output(), "3");
    assert_eq!(bad.tools().await, ["free"]);
    assert_unauthorized(bad.call("guarded", arguments.clone()).await);

    // Each request of a session is judged by its own headers, and a batch by each of its calls.
    let params = json!({ "name": "guarded", "arguments": arguments });
    let mut session = good.session().await;
    assert_eq!(session.legacy("tools/call", params.clone()).await.output(), "3");
    session.client = session.client.header("no", "1");
    assert_unauthorized(session.legacy("tools/call", params.clone()).await);
    let batch = session.client.post(&session.path, json!([request("tools/call", params)])).await;
    assert_eq!(batch.json[0]["error"]["message"], "Unauthorized");
}
