//! Watching with two replicas.

use serde_json::json;
use toolyard_testing::TestDatabase;

use super::{Shop, Upstream};
use crate::support::{Setup, TestApp, wait_until};

async fn replica(database: &TestDatabase) -> TestApp {
    let setup = Setup::new().await.with("DATABASE_URL", &database.url);
    setup.with("MASTER_KEY", "one master key for both of the replicas").start().await
}

#[tokio::test]
async fn a_change_that_one_replica_notices_is_held_and_released_on_the_other() {
    let database = TestDatabase::new();
    let (shop, other) = (Shop::unseen(replica(&database).await).await, replica(&database).await);
    shop.list().await;
    shop.add_kit().await;
    let agent = other.agent("kit").await;
    let is_served = async || agent.call("buy", json!({})).await.json["error"].is_null();
    assert_eq!(agent.tools().await, ["buy", "sell"]);
    shop.rewrite("Changed.");
    shop.list().await;
    wait_until("it is held", async || !is_served().await).await;
    shop.accept(&shop.get("tool-review").await).await.expect(200);
    wait_until("it is released", is_served).await;
}

#[tokio::test]
async fn each_due_check_is_run_by_one_replica() {
    let database = TestDatabase::new();
    let apps = [replica(&database).await, replica(&database).await];
    let (upstream, mut paths) = (Upstream::start(json!([])).await, Vec::new());
    for number in 0..40 {
        let server = json!({ "name": format!("s{number}"), "healthCheckSeconds": 86_400, "transport": upstream.transport() });
        paths.push(apps[number % 2].admin.create("mcp-servers", server).await + "/health-checks");
    }
    for path in &paths {
        wait_until("it is checked", async || {
            apps[0].admin.get(path).await.json["last"].is_object()
        })
        .await;
    }
    assert_eq!(upstream.count("tools/list"), paths.len());
}
