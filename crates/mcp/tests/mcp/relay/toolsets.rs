//! Tools picked from several servers, served as one.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolyard_mcp::Target;
use toolyard_mcp::relay::{Limits, Serves, ToolsetTool};

use super::support::*;

fn toolset(tools: &[(&str, &Arc<Target>, &str)]) -> Serves {
    let picked = tools.iter().map(|&(name, target, tool)| {
        let description = (name != tool).then(|| format!("Was {tool}."));
        let upstream = shared(target.clone());
        (name.to_owned(), ToolsetTool { upstream, tool: tool.to_owned(), description, hold: None })
    });
    Serves::Toolset(picked.collect())
}

async fn names(client: &Client) -> Vec<Value> {
    let reply = client.request("tools/list", json!({})).await;
    reply["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
}

#[tokio::test]
async fn tools_are_renamed_and_routed_by_lookup() {
    let one = named("one", with_value(faulty(&[]), "one"));
    let two = named("two", with_value(faulty(&["--probe", "answer"]), "two"));
    let site = Site::serving(toolset(&[("echo", &two, "given"), ("given", &one, "given")])).await;
    for era in ERAS {
        let client = site.client(era, "ann").await;
        let schema = json!({"type": "object"});
        let listed = json!([
            {"name": "echo", "inputSchema": schema, "description": "Was given."},
            {"name": "given", "inputSchema": schema},
        ]);
        assert_eq!(client.request("tools/list", json!({})).await["result"]["tools"], listed);
        assert_eq!(client.ask("echo").await["value"], "two");
        assert_eq!(client.ask("given").await["value"], "one");
    }
}

#[tokio::test]
async fn a_definition_keeps_its_unknown_fields_and_long_numbers() {
    let target = server(faulty(&["--list", "odd"]));
    let site = Site::serving(toolset(&[("tidy", &target, "has space")])).await;
    let client = site.client(Era::Modern, "ann").await;
    let listed = client.start("tools/list", json!({})).await.next_text().await.unwrap();
    let kept = r#"{"name":"tidy","inputSchema":null,"x":{"max":18446744073709551616.0},"#;
    assert!(listed.contains(kept), "{listed}");
}

#[tokio::test]
async fn what_is_not_listed_cannot_be_called() {
    let site = Site::serving(toolset(&[("shown", &server(faulty(&[])), "line")])).await;
    let client = site.client(Era::Legacy, "ann").await;
    for tool in ["pid", "line", "SHOWN"] {
        assert_eq!(client.call(tool, json!({})).await["error"]["code"], -32602);
    }
    for method in ["resources/read", "resources/subscribe", "prompts/list", "Tools/Call"] {
        let reply = client.request(method, json!({"name": "pid", "uri": "test://a"})).await;
        assert_eq!(reply["error"]["code"], -32601);
    }
    let params = r#"{"name":"pid","name":"shown","Name":"pid"}"#;
    let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let sent = text_of(&Messages::of(client.post(body)).await.only().await["result"]);
    assert!(sent.ends_with(r#""params":{"name":"line"}}"#), "{sent}");
}

#[tokio::test]
async fn a_broken_hung_or_slow_server_hides_no_others_tools_and_the_slow_one_is_announced() {
    let good = named("good", faulty(&[]));
    let broken = named("broken", command("sh", &["-c", "exit 1"]));
    let hung = named("hung", command("sleep", &["600"]));
    let slow = named("slow", faulty(&["--delay", "5000"]));
    let tools = [
        ("a", &broken, "pid"),
        ("b", &hung, "pid"),
        ("c", &good, "pid"),
        ("d", &good, "gone"),
        ("e", &slow, "pid"),
    ];
    let limits = Limits { patience: Duration::from_secs(3), ..Limits::default() };
    let site = Site::new(Yard::new(), endpoint(toolset(&tools)), limits).await;
    let client = site.client(Era::Legacy, "ann").await;
    let mut stream = client.listen(&[]).await;
    assert!(client.ask("c").await.is_number());
    assert_eq!(names(&client).await, ["c"]);
    assert_eq!(client.call("a", json!({})).await["error"]["data"]["stage"], "start");
    assert_eq!(stream.next().await["method"], "notifications/tools/list_changed");
    assert_eq!(names(&client).await, ["c", "e"]);
}

#[tokio::test]
async fn an_edited_toolset_is_announced_and_its_new_server_is_followed() {
    for era in ERAS {
        let site = Site::serving(toolset(&[])).await;
        let client = site.client(era, "ann").await;
        let mut stream = client.listen(&[]).await;
        site.edit(endpoint(toolset(&[("notify", &server(faulty(&[])), "notify")])));
        let changed = json!("notifications/tools/list_changed");
        assert_eq!(stream.next().await["method"], changed);
        client.call("notify", json!({"method": changed})).await;
        assert_eq!(stream.next().await["method"], changed);
    }
}
