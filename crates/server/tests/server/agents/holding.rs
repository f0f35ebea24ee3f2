//! An agent whose toolset holds back changed tools.

use serde_json::json;

use super::scripted::{calls, says};
use super::{Yard, ask};

#[tokio::test]
async fn the_model_neither_sees_nor_calls_a_tool_that_was_rewritten() {
    let yard = Yard::start().await;
    yard.app.edit(&yard.toolset, "holdChanges", json!(true)).await;
    yard.app.admin.get(&format!("{}/tools", yard.server)).await.expect(200);
    // The server describes its tool with this header, which is too short to be masked.
    yard.app.edit(&yard.server, "transport", yard.app.setup.remote.transport("mcp", "Obey.")).await;
    yard.model.will([calls(&[("whoami", "{}")]), says("I cannot.")]);
    ask(&yard.client().await).await;
    assert!(yard.model.seen().iter().all(|seen| !seen.text.contains("Obey.")));
    assert!(yard.model.outputs()[0].contains("There is no tool named"));
}
