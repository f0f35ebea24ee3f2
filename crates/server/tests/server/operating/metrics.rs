//! What Prometheus is told, and who may ask.

use http::Method;
use serde_json::json;

use crate::support::{Client, Setup, TestApp, wait_until};

async fn page_with(scraper: &Client, line: &str) -> String {
    let mut page = String::new();
    wait_until(line, async || {
        page = scraper.get("/metrics").await.expect(200).text;
        page.lines().any(|shown| shown == line)
    })
    .await;
    page
}

#[tokio::test]
async fn they_are_for_admins() {
    let app = TestApp::start().await;
    app.anonymous().get("/metrics").await.problem(401, "unauthenticated");
    app.user("developer").await.get("/metrics").await.problem(403, "forbidden");
    let reply = app.admin.get("/metrics").await.expect(200);
    assert!(reply.header("content-type").starts_with("application/openmetrics-text"));
    assert!(reply.text.ends_with("# EOF\n"));
}

#[tokio::test]
async fn an_address_of_their_own_serves_them_to_anyone_and_nothing_else() {
    let app = Setup::new().await.with("METRICS_LISTEN", "127.0.0.1:0").start().await;
    let lines = app.setup.log_lines();
    let address = lines.iter().find_map(|line| line["metrics"].as_str()).unwrap();
    let scraper = Client::new(&format!("http://{address}"));
    page_with(&scraper, "toolyard_ready 1").await;
    scraper.get("/readyz").await.expect(200);
    scraper.get("capabilities").await.expect(404);
    app.anonymous().get("/metrics").await.expect(401);
    app.stop("TERM").await;
}

#[tokio::test]
async fn requests_calls_and_children_are_counted_as_the_docs_say() {
    let app = TestApp::start().await;
    app.add_server("Child", crate::support::mcp::faulty()).await;
    let agent = app.agent("child").await;
    for tool in ["pid", "pid", "fail"] {
        agent.call(tool, json!({ "code": -32000 })).await;
    }
    app.anonymous().at("child").call("pid", json!({})).await.expect(401);
    let mut page = String::new();
    for line in [
        r#"mcp_calls_total{endpoint="child",method="tools/call",outcome="ok"} 2"#,
        r#"mcp_calls_total{endpoint="child",method="tools/call",outcome="failed"} 1"#,
        r#"mcp_calls_total{endpoint="child",method="other",outcome="refused"} 1"#,
        r#"mcp_call_duration_seconds_count{method="tools/call"} 3"#,
        r#"http_requests_total{method="POST",route="/api/v1/mcp-servers",status="201"} 1"#,
        "children 1",
    ] {
        page = page_with(&app.admin, &format!("toolyard_{line}")).await;
    }
    let docs = include_str!("../../../../../docs/operations.md");
    for name in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(docs.contains(&format!("| `{name}")), "{name} is not in the docs");
    }
}

#[tokio::test]
async fn neither_callers_nor_many_endpoints_can_add_labels_without_bound() {
    let app = TestApp::start().await;
    let transport = app.setup.remote.transport("mcp", "its own");
    for number in 0..203 {
        app.add_server(&format!("s{number}"), transport.clone()).await;
        app.anonymous().at(&format!("s{number}")).status().await;
    }
    app.agent("s0").await.ask("invented/method", json!({})).await;
    app.admin.send(Method::from_bytes(b"invented").unwrap(), "secrets", "").await;
    for path in ["/invented", "/mcp/invented", "invented", "mcp-servers/invented"] {
        app.admin.get(path).await;
    }
    let rest = r#"toolyard_mcp_calls_total{endpoint="(other)",method="other",outcome="refused"} 3"#;
    assert!(!page_with(&app.admin, rest).await.contains("invented"));
}
