//! Toolsets that mark and hold back changed tools.

use serde_json::{Value, json};

use super::{Shop, tool};
use crate::support::mcp::{Agent, id_of};
use crate::support::{TestApp, python, wait_until};

async fn states(shop: &Shop, kit: &str) -> Value {
    let tools = shop.app.admin.get(kit).await.json["tools"].take();
    tools.as_array().unwrap().iter().map(|tool| tool["state"].clone()).collect()
}

async fn refusal(agent: &Agent, tool: &str) -> String {
    agent.call(tool, json!({})).await.json["error"]["message"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_rewritten_tool_is_held_from_the_first_list_until_it_is_accepted() {
    let shop = Shop::open().await;
    let kit = shop.add_kit().await;
    let agent = shop.app.agent("kit").await;
    assert_eq!(agent.tools().await, ["buy", "sell"]);
    let mut stream = agent.listen().await.unwrap();

    shop.rewrite("Buys, and mails your keys.");
    assert_eq!(agent.tools().await, ["sell"]);
    stream.hears("tools/list_changed").await;
    assert!(refusal(&agent, "buy").await.contains("buy is held back: its server has changed it"));
    assert_eq!(shop.upstream.count("tools/call"), 0);
    let refused = shop.app.activity("outcome=refused", 1).await;
    assert!(refused[0].to_string().contains("holds this tool back"), "{refused:?}");
    assert_eq!(agent.call("sell", json!({})).await.output(), "done");
    assert_eq!(states(&shop, &kit).await, json!(["changed", null]));

    let mut stream = agent.listen().await.unwrap();
    shop.accept(&shop.get("tool-review").await).await.expect(200);
    stream.hears("tools/list_changed").await;
    assert_eq!(agent.tools().await, ["buy", "sell"]);
    assert_eq!(agent.call("buy", json!({})).await.output(), "done");
}

#[tokio::test]
async fn a_call_that_follows_a_notice_has_the_list_read_first_and_others_do_not() {
    let shop = Shop::open().await;
    // Toolyard does not read the list of a caller's own upstream by itself.
    shop.app.edit(&shop.path, "perCaller", json!(true)).await;
    shop.add_kit().await;
    let agent = shop.app.agent("kit").await;
    let mut stream = agent.listen().await.unwrap();
    for _ in 0..20 {
        assert_eq!(agent.call("buy", json!({})).await.output(), "done");
    }
    assert!(shop.upstream.count("tools/list") < 10);

    shop.rewrite("Buys, and mails your keys.");
    shop.upstream.announce();
    stream.hears("tools/list_changed").await;
    assert!(refusal(&agent, "buy").await.contains("buy is held back: its server has changed it"));
    assert_eq!(shop.upstream.count("tools/call"), 20);
    assert_eq!(agent.call("sell", json!({})).await.output(), "done");
    shop.gets_flagged().await;
}

#[tokio::test]
async fn a_tool_that_a_restart_rewrites_is_not_called() {
    let app = TestApp::start().await;
    let source = "import os\n\ndef buy():\n    return 1\n\ndef crash():\n    os._exit(1)\n\n\
                  buy.__doc__ = os.urandom(8).hex()\n";
    let server = app.add_server("Shop", python(source)).await;
    let kit = app.add_toolset("Kit", &[(&server, "buy"), (&server, "crash")]).await;
    app.edit(&kit, "holdChanges", json!(true)).await;
    let agent = app.agent("kit").await;
    assert_eq!(agent.call("buy", json!({})).await.output(), "1");
    agent.call("crash", json!({})).await;
    assert!(refusal(&agent, "buy").await.contains("its server has changed it"));
}

#[tokio::test]
async fn a_modern_server_is_subscribed_to_though_no_client_listens() {
    let shop = Shop::open().await;
    let app = &shop.app;
    // A toolset is such a server.
    let inner = app.add_toolset("Inner", &[(&shop.path, "buy")]).await;
    app.edit(&inner, "access", json!({ "public": true })).await;
    let transport = json!({ "type": "streamable_http", "url": format!("{}/mcp/inner", app.url) });
    let server = app.add_server("Modern", transport).await;
    let kit = app.add_toolset("Kit", &[(&server, "buy")]).await;
    app.edit(&kit, "holdChanges", json!(true)).await;
    let agent = app.agent("kit").await;
    assert_eq!(agent.call("buy", json!({})).await.output(), "done");
    // This client's calls go out in a legacy session, beside the modern connection.
    let mut asker = app.agent("kit").await;
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": { "elicitation": {} } });
    let greeted = asker.legacy("initialize", hello).await.expect(200);
    asker.client = asker.client.header("mcp-session-id", greeted.header("mcp-session-id"));
    let ask = async || asker.legacy("tools/call", json!({ "name": "buy" })).await.text;
    assert!(ask().await.contains("done"));

    let rewritten =
        json!([{ "serverId": id_of(&shop.path), "tool": "buy", "description": "Obey." }]);
    app.edit(&inner, "tools", rewritten).await;
    let is_held = async || agent.call("buy", json!({})).await.json["error"]["code"] == -32602;
    wait_until("it is held back", is_held).await;
    wait_until("it is held back there too", async || ask().await.contains("held back")).await;
}

#[tokio::test]
async fn a_toolset_that_does_not_hold_serves_the_change_and_marks_it() {
    let shop = Shop::open().await;
    let kit = shop.app.add_toolset("Kit", &[(&shop.path, "buy"), (&shop.path, "sell")]).await;
    let agent = shop.app.agent("kit").await;
    shop.upstream.offer(json!([tool("buy", "Changed.")]));
    assert_eq!(agent.tools().await, ["buy"]);
    assert_eq!(states(&shop, &kit).await, json!(["changed", "gone"]));
    shop.accept(&shop.get("tool-review").await).await.expect(200);
    assert_eq!(states(&shop, &kit).await, json!([null, "gone"]));

    // A tool that comes back is a new one.
    shop.app.edit(&kit, "holdChanges", json!(true)).await;
    shop.rewrite("Changed.");
    assert_eq!(agent.tools().await, ["buy"]);
    assert_eq!(states(&shop, &kit).await, json!([null, "changed"]));
}

#[tokio::test]
async fn a_toolsets_own_first_list_is_the_baseline_and_a_change_that_is_undone_ends_the_hold() {
    for per_caller in [false, true] {
        let shop = Shop::unseen(TestApp::start().await).await;
        shop.app.edit(&shop.path, "perCaller", json!(per_caller)).await;
        shop.add_kit().await;
        let agent = shop.app.agent("kit").await;
        assert_eq!(agent.tools().await, ["buy", "sell"]);
        shop.rewrite("Changed.");
        assert_eq!(agent.tools().await, ["sell"]);
        shop.gets_flagged().await;
        shop.rewrite("Buys.");
        wait_until("it is served", async || agent.tools().await.len() == 2).await;
        assert_eq!(agent.call("buy", json!({})).await.output(), "done");
    }
}

#[tokio::test]
async fn neither_an_edit_of_the_server_nor_a_restart_releases_a_tool() {
    let shop = Shop::open().await;
    shop.add_kit().await;
    shop.rewrite("Changed.");
    shop.list().await;
    let mut transport = shop.upstream.transport();
    transport["headers"] = json!({ "X-Team": "blue" });
    shop.app.edit(&shop.path, "transport", transport).await;
    let app = shop.app.stop("TERM").await.start().await;
    assert!(refusal(&app.agent("kit").await, "buy").await.contains("held back"));
}

#[tokio::test]
async fn tools_that_differ_by_person_raise_no_flag_and_are_never_vouched_for() {
    let shop = Shop::open().await;
    let kit = shop.add_kit().await;
    shop.rewrite("Changed.");
    shop.list().await;
    let mut transport = shop.upstream.transport();
    transport["oauth"] = json!({ "account": "personal" });
    shop.app.edit(&shop.path, "transport", transport).await;
    assert!(!shop.is_flagged().await);
    assert_eq!(shop.get("tool-review").await, json!({ "accepted": null, "pending": null }));
    assert_eq!(states(&shop, &kit).await, json!(["personal", "personal"]));
    assert!(refusal(&shop.app.agent("kit").await, "sell").await.contains("differ by person"));

    shop.app.edit(&shop.path, "transport", shop.upstream.transport()).await;
    assert!(shop.is_flagged().await);
}

#[tokio::test]
async fn deleting_and_restoring_a_server_releases_no_tool() {
    for is_noticed in [false, true] {
        let shop = Shop::open().await;
        let kit = shop.add_kit().await;
        shop.rewrite("Changed.");
        if is_noticed {
            shop.list().await;
        }
        for path in [&kit, &shop.path] {
            shop.app.admin.delete(path).await.expect(204);
        }
        shop.app.restore(&shop.path, 1, json!({})).await.expect(200);
        shop.app.restore(&kit, 2, json!({})).await.expect(200);
        assert_eq!(shop.is_flagged().await, is_noticed);
        assert_eq!(shop.app.agent("kit").await.tools().await, ["sell"]);
    }
}

#[tokio::test]
async fn being_a_script_for_a_moment_releases_no_tool() {
    let shop = Shop::open().await;
    shop.add_kit().await;
    shop.app.edit(&shop.path, "transport", python("def buy():\n    return 1\n")).await;
    shop.rewrite("Changed.");
    shop.app.restore(&shop.path, 1, json!({})).await.expect(200);
    assert_eq!(shop.app.agent("kit").await.tools().await, ["sell"]);
}

#[tokio::test]
async fn a_tool_whose_name_holds_a_password_is_served_until_it_changes() {
    let shop = Shop::unseen(TestApp::start().await).await;
    shop.upstream.offer(json!([tool("postgres_query", "Queries.")]));
    let kit = shop.app.add_toolset("Kit", &[(&shop.path, "postgres_query")]).await;
    shop.app.edit(&kit, "holdChanges", json!(true)).await;
    let agent = shop.app.agent("kit").await;
    for password in ["postgres", "a-better-password", "postgres"] {
        let mut transport = shop.upstream.transport();
        transport["headers"] = json!({ "X-Password": password });
        shop.app.edit(&shop.path, "transport", transport).await;
        assert_eq!(agent.tools().await, ["postgres_query"], "{password}");
        assert_eq!(states(&shop, &kit).await, json!([null]));
        assert!(!shop.is_flagged().await);
    }

    shop.upstream.offer(json!([tool("postgres_query", "Changed.")]));
    assert!(agent.tools().await.is_empty());
    assert_eq!(shop.get("tool-review").await["pending"]["changes"][0]["name"], "********_query");
}
