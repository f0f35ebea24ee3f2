//! Changed tools, toolsets that hold them back, health checks and status as it changes.

mod changes;
mod checks;
mod holding;
mod postgres;
mod status;
mod upstream;

use serde_json::{Value, json};

use self::upstream::{Upstream, tool};
use crate::support::{Reply, TestApp, wait_until};

/// A backend with the server `shop`, whose tools `buy` and `sell` are the baseline.
struct Shop {
    app: TestApp,
    upstream: Upstream,
    path: String,
}

impl Shop {
    async fn open() -> Self {
        let shop = Self::unseen(TestApp::start().await).await;
        shop.list().await;
        shop
    }

    async fn unseen(app: TestApp) -> Self {
        let upstream = Upstream::start(json!([tool("buy", "Buys."), tool("sell", "Sells.")])).await;
        let path = app.add_server("Shop", upstream.transport()).await;
        Self { app, upstream, path }
    }

    fn rewrite(&self, description: &str) {
        self.upstream.offer(json!([tool("buy", description), tool("sell", "Sells.")]));
    }

    /// As the Tools tab does.
    async fn list(&self) {
        self.get("tools").await;
    }

    async fn get(&self, part: &str) -> Value {
        self.app.admin.get(&format!("{}/{part}", self.path)).await.expect(200).json
    }

    async fn is_flagged(&self) -> bool {
        self.get("status").await["status"]["toolsChanged"] == true
    }

    async fn gets_flagged(&self) {
        wait_until("the server is flagged", async || self.is_flagged().await).await;
    }

    async fn accept(&self, review: &Value) -> Reply {
        let digest = json!({ "digest": review["pending"]["digest"] });
        self.app.admin.post(&format!("{}/tool-review/accept", self.path), digest).await
    }

    /// Gives the path of the toolset `kit`, which has both tools and holds back changes.
    async fn add_kit(&self) -> String {
        let kit = self.app.add_toolset("Kit", &[(&self.path, "buy"), (&self.path, "sell")]).await;
        self.app.edit(&kit, "holdChanges", json!(true)).await;
        kit
    }
}
