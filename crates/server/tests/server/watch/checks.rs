//! Health checks.

use serde_json::{Value, json};

use super::{Shop, Upstream};
use crate::support::mcp::faulty;
use crate::support::{TestApp, python, signal, wait_until};

/// Waits for a check that ends after this is called.
async fn next_check(app: &TestApp, path: &str) -> Value {
    let last = async || app.admin.get(&format!("{path}/health-checks")).await.json["last"].take();
    let before = last().await;
    wait_until("a check has run", async || last().await != before).await;
    last().await
}

#[tokio::test]
async fn checks_find_a_failure_a_recovery_and_a_change_only_where_they_are_on() {
    let shop = Shop::unseen(TestApp::start().await).await;
    let spared = Upstream::start(json!([])).await;
    shop.app.add_server("Unchecked", spared.transport()).await;
    let off = json!({ "name": "Off", "enabled": false, "healthCheckSeconds": 1, "transport": spared.transport() });
    shop.app.admin.create("mcp-servers", off).await;

    shop.app.edit(&shop.path, "healthCheckSeconds", json!(1)).await;
    assert!(next_check(&shop.app, &shop.path).await["failure"].is_null());
    let status = shop.get("status").await["status"].take();
    assert_eq!((&status["health"], &status["toolCount"]), (&json!("healthy"), &json!(2)));

    shop.upstream.break_down();
    wait_until("it fails", async || shop.get("status").await["status"]["health"] == "failing")
        .await;
    assert_eq!(shop.get("health-checks").await["last"]["failure"]["output"], "Out of stock.");
    let viewer = shop.app.user("viewer").await;
    let shown = viewer.get(&format!("{}/health-checks", shop.path)).await.expect(200).text;
    assert!(shown.contains("http_status") && !shown.contains("stock"), "{shown}");

    shop.rewrite("Changed.");
    let shop = Shop { app: shop.app.stop("TERM").await.start().await, ..shop };
    shop.gets_flagged().await;
    assert_eq!(shop.get("status").await["status"]["health"], "healthy");
    assert_eq!(spared.count("initialize"), 0);
}

#[tokio::test]
async fn an_interval_outside_the_limits_is_refused() {
    let app = TestApp::start().await;
    for seconds in [0, 86_401] {
        let server = json!({ "name": "x", "healthCheckSeconds": seconds, "transport": faulty() });
        app.admin.post("mcp-servers", server).await.invalid("healthCheckSeconds", "out_of_range");
    }
}

#[tokio::test]
async fn a_check_stops_the_child_that_it_started_and_spares_one_in_use() {
    let app = TestApp::start().await;
    let source =
        "import os\nprint('pid', os.getpid(), flush=True)\ndef pid():\n    return os.getpid()\n";
    let server =
        json!({ "name": "Child", "healthCheckSeconds": 86_400, "transport": python(source) });
    let path = app.admin.create("mcp-servers", server).await;
    let mut pid = String::new();
    wait_until("the check has started it", async || {
        let log = app.admin.get(&format!("{path}/log")).await.text;
        let after = log.split("pid ").nth(1).unwrap_or_default();
        pid = after.chars().take_while(char::is_ascii_digit).collect();
        !pid.is_empty()
    })
    .await;
    wait_until("the child has ended", async || !signal("0", &pid)).await;

    let agent = app.agent("child").await;
    let in_use = agent.call("pid", json!({})).await.output();
    app.edit(&path, "healthCheckSeconds", json!(1)).await;
    next_check(&app, &path).await;
    next_check(&app, &path).await;
    assert_eq!(agent.call("pid", json!({})).await.output(), in_use);
}
