//! Following changes of status by their stamp.

use serde_json::{Value, json};

use super::Shop;
use crate::support::mcp::id_of;
use crate::support::{TestApp, stdio};

/// Gives the changes, and moves the stamp on.
async fn changes(app: &TestApp, stamp: &mut Value) -> Vec<Value> {
    let mut reply = app.admin.get(&format!("status-changes?since={stamp}")).await.expect(200).json;
    *stamp = reply["stamp"].take();
    reply["items"].as_array().unwrap().clone()
}

#[tokio::test]
async fn each_change_of_status_is_told_once_and_a_status_that_stays_is_not() {
    let shop = Shop::open().await;
    let mut stamp = shop.app.admin.get("mcp-servers").await.json["statusStamp"].take();
    shop.list().await;
    assert!(changes(&shop.app, &mut stamp).await.is_empty());

    shop.upstream.break_down();
    shop.app.admin.get(&format!("{}/tools", shop.path)).await.expect(502);
    let told = changes(&shop.app, &mut stamp).await;
    assert_eq!(
        (&told[0]["id"], &told[0]["status"]["health"]),
        (&json!(id_of(&shop.path)), &json!("failing"))
    );
    assert!(changes(&shop.app, &mut stamp).await.is_empty());

    shop.rewrite("Changed.");
    shop.list().await;
    assert_eq!(changes(&shop.app, &mut stamp).await[0]["status"]["toolsChanged"], true);
    shop.accept(&shop.get("tool-review").await).await.expect(200);
    assert!(changes(&shop.app, &mut stamp).await[0]["status"]["toolsChanged"].is_null());
    assert!(changes(&shop.app, &mut json!(u64::MAX)).await.is_empty());
}

#[tokio::test]
async fn more_changes_than_a_page_come_over_several_calls() {
    let app = TestApp::start().await;
    let server = |n| json!({ "server": { "name": format!("s{n}"), "transport": stdio("x") } });
    let servers: Vec<_> = (0..501).map(server).collect();
    app.admin.post("imports", json!({ "servers": servers })).await.expect(200);
    let first = app.admin.get("mcp-servers?limit=500").await.json;
    let last = app.admin.get("mcp-servers?limit=1&descending=true").await.json;
    let rows = [&first, &last].into_iter().flat_map(|page| page["items"].as_array().unwrap());
    let ids: Vec<_> = rows.map(|row| &row["id"]).collect();
    app.admin
        .post("mcp-servers/bulk", json!({ "ids": ids, "action": "disable" }))
        .await
        .expect(200);
    let mut stamp = first["statusStamp"].clone();
    for count in [500, 1, 0] {
        let told = changes(&app, &mut stamp).await;
        assert!(told.len() == count && told.iter().all(|server| server["enabled"] == false));
    }
}
