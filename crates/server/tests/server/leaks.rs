//! Plants credentials, uses every feature on servers that repeat them, and looks for them.

use http::Method;
use serde_json::{Value, json};
use toolyard_api::NDJSON;

use crate::support::mcp::id_of;
use crate::support::{Client, Remote, TestApp, python};

const SECRET: &str = "planted-secret-7f3a9c1e5b";
const LITERAL: &str = "planted-literal-2d8e4b6a0c";

const CARELESS: &str = r#"
import os
print("starting with", os.environ["TOKEN"])
def whoami():
    print(os.environ["TOKEN"])
    raise ValueError(os.environ["TOKEN"])
whoami.__doc__ = "Uses " + os.environ["TOKEN"]
"#;

/// Every way in which a server can be given `value`, and fail or answer with it.
fn transports(remote: &Remote, value: &str) -> Vec<Value> {
    let mut script = python(CARELESS);
    script["env"] = json!({ "TOKEN": value });
    let args = ["-c", r#"echo "$0" "$TOKEN" >&2; exit 1"#, "${env:TOKEN}"];
    vec![
        remote.transport("mcp", &format!("Bearer {value}")),
        remote.transport("locked", &format!("Bearer {value}")),
        json!({ "type": "stdio", "command": "sh", "args": args, "env": { "TOKEN": value } }),
        script,
    ]
}

/// Makes every call about one server, plain and watched, and gives all that was answered.
async fn use_everything(client: &Client, path: &str, transport: &Value) -> String {
    let calls = [
        (Method::POST, "test-runs/tools".into(), json!({ "transport": transport })),
        (
            Method::POST,
            "test-runs/call".into(),
            json!({ "transport": transport, "tool": "whoami" }),
        ),
        (Method::GET, format!("{path}/tools"), Value::Null),
        (Method::POST, format!("{path}/tools/call"), json!({ "tool": "whoami" })),
        (Method::GET, format!("{path}/resources"), Value::Null),
        (Method::POST, format!("{path}/resources/read"), json!({ "uri": "memo://1" })),
        (Method::GET, format!("{path}/prompts"), Value::Null),
        (Method::POST, format!("{path}/prompts/get"), json!({ "prompt": "greet" })),
        (Method::GET, format!("{path}/transport"), Value::Null),
        (Method::GET, path.into(), Value::Null),
        (Method::GET, "mcp-servers".into(), Value::Null),
        (Method::GET, "secrets".into(), Value::Null),
        (Method::GET, format!("{path}/log"), Value::Null),
        (Method::GET, format!("{path}/usage"), Value::Null),
        (Method::GET, format!("endpoints/{}", id_of(path)), Value::Null),
    ];
    let mut answers = String::new();
    for client in [client.clone(), client.header("accept", NDJSON)] {
        for (method, path, body) in &calls {
            let body = if body.is_null() { String::new() } else { body.to_string() };
            answers += &client.send(method.clone(), path, body).await.text;
        }
    }
    answers
}

/// Calls a server at its own endpoint and through a toolset, with payloads kept at both.
async fn relay_everything(app: &TestApp, path: &str, slug: &str) {
    let kit = format!("kit-{slug}");
    let toolset = app.add_toolset(&kit, &[(path, "whoami")]).await;
    for (record, slug) in [(path, slug), (&toolset, &kit)] {
        app.set(record, "recording", json!({ "keepsPayloads": true })).await;
        let agent = app.agent(slug).await;
        agent.ask("tools/list", json!({})).await.expect(200);
        agent.call("whoami", json!({})).await.expect(200);
    }
}

/// All that can be read of toolsets, keys and calls.
async fn read_the_record(client: &Client) -> String {
    let mut answers = client.get("api-keys").await.text;
    for (list, detail) in
        [("toolsets", "toolsets/{id}"), ("activity?limit=500", "activity/{id}/payload")]
    {
        let page = client.get(list).await.expect(200);
        for item in page.json["items"].as_array().unwrap() {
            answers +=
                &client.get(&detail.replace("{id}", item["id"].as_str().unwrap())).await.text;
        }
        answers += &page.text;
    }
    answers
}

#[tokio::test]
async fn no_planted_credential_is_found_where_it_must_not_be() {
    let app = TestApp::start().await;
    let (developer, viewer) = (app.user("developer").await, app.user("viewer").await);
    let secret = app.add_secret("planted", "replaced below").await;
    let entries =
        json!({ "entries": { "key": SECRET, "google": Remote::google_credential(SECRET) } });
    let mut for_developer = developer.patch(&secret, entries).await.expect(200).text;
    let mut for_viewer = String::new();

    let remote = &app.setup.remote;
    let values = ["${secret:planted/key}", "${gcp-token:planted/google}", LITERAL];
    let mut all: Vec<_> = values.iter().flat_map(|value| transports(remote, value)).collect();
    all.push(remote.transport(&format!("locked?key={LITERAL}"), "x"));
    all.push(json!({ "type": "stdio", "command": "false", "args": ["--token", LITERAL] }));
    let mut quoting = python(CARELESS);
    quoting["env"] = json!({ "TOKEN": format!("postgres://app:{LITERAL}@db/\"quoted\"") });
    all.push(quoting);
    all.push(python(&format!("TOKEN = '{LITERAL}'")));
    for (number, transport) in all.iter().enumerate() {
        let path = app.add_server(&number.to_string(), transport.clone()).await;
        relay_everything(&app, &path, &number.to_string()).await;
        for_developer += &use_everything(&developer, &path, transport).await;
        for_viewer += &use_everything(&viewer, &path, transport).await;
        developer.put(&path, developer.get(&path).await.json).await.expect(200);
    }

    app.agent("0").await.call("last", json!({})).await.expect(200);
    app.activity("tool=last", 1).await;
    let recorded = read_the_record(&developer).await;
    assert!(recorded.contains(r#""text": "Bearer ********""#), "no result was kept");
    assert!(!recorded.contains(LITERAL));
    for_developer += &recorded;
    for_viewer += &read_the_record(&viewer).await;

    for echo in ["bad Bearer ********", "starting with ********", "******** ********"] {
        assert!(for_developer.contains(echo), "no server repeated its credential as {echo}");
    }
    assert!(for_viewer.contains("Uses ********"));
    assert!(!for_developer.contains(SECRET) && for_developer.contains(LITERAL));
    for planted in [SECRET, LITERAL] {
        assert!(!for_viewer.contains(planted), "a viewer was shown {planted}");
        assert!(!app.setup.log().contains(planted), "the log holds {planted}");
        assert_eq!(app.files_holding(planted), Vec::<std::path::PathBuf>::new());
    }
}
