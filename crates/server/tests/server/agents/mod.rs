//! Agents: their records, `ask` at their endpoints, and Try.

mod asking;
mod holding;
mod records;
#[path = "../../../../agent/tests/agent/scripted.rs"]
mod scripted;
mod secrecy;
mod trying;

use serde_json::{Value, json};

use self::scripted::ScriptedModel;
use crate::support::mcp::{Agent, id_of};
use crate::support::{Setup, TestApp};

const MODEL_KEY: &str = "sk-the-models-own-key";
const SERVER_KEY: &str = "the-servers-own-key";

/// A backend with an agent at `/mcp/helper`, whose toolset has the loopback server's `whoami`.
struct Yard {
    app: TestApp,
    model: ScriptedModel,
    /// The paths of the records.
    agent: String,
    toolset: String,
    server: String,
    secret: String,
}

impl Yard {
    async fn start() -> Self {
        Self::on(Setup::new().await).await
    }

    async fn on(setup: Setup) -> Self {
        let (app, model) = (setup.start().await, ScriptedModel::start([]).await);
        let secret = app.add_secret("model", MODEL_KEY).await;
        app.add_secret("server", SERVER_KEY).await;
        let transport = app.setup.remote.transport("mcp", "${secret:server/key}");
        let server = app.add_server("Remote", transport).await;
        let toolset = app.add_toolset("Kit", &[(&server, "whoami")]).await;
        let mut yard = Self { app, model, agent: String::new(), toolset, server, secret };
        yard.agent = yard.app.admin.create("agents", yard.record("Helper")).await;
        yard
    }

    /// As Try takes it.
    fn setup(&self) -> Value {
        let model =
            json!({ "baseUrl": self.model.url, "name": "tiny", "apiKey": "${secret:model/key}" });
        json!({ "instructions": "Be brief.", "model": model, "toolsetId": id_of(&self.toolset) })
    }

    fn record(&self, name: &str) -> Value {
        let mut record = self.setup();
        record["name"] = name.into();
        record
    }

    async fn client(&self) -> Agent {
        self.app.agent("helper").await
    }
}

/// The result of an `ask`.
async fn ask(client: &Agent) -> Value {
    client.call("ask", json!({ "prompt": "Why?" })).await.expect(200).json["result"].take()
}
