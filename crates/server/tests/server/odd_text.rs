//! Text that only one of the databases can take gets the same answer on both.

use serde_json::json;

use crate::support::{PASSWORD, TestApp, stdio};

#[tokio::test]
async fn a_nul_is_refused_or_finds_nothing() {
    let app = TestApp::start().await;
    app.add_server("Weather", stdio("x")).await;
    for path in ["mcp-servers/a%00", "toolsets/%00", "agents/%00", "endpoints/%00"] {
        app.admin.get(path).await.problem(404, "not_found");
    }
    for path in ["mcp-servers?q=w%00x", "mcp-servers?tag=%00", "activity?tool=%00"] {
        app.admin.get(path).await.problem(422, "invalid_input");
    }
    app.anonymous().sign_in("a\0b", PASSWORD).await.problem(422, "invalid_input");
    let toolset = json!({ "name": "t", "tools": [{ "serverId": "\0", "tool": "t" }] });
    app.admin.post("toolsets", toolset).await.problem(422, "invalid_input");
    app.anonymous().get("/.well-known/oauth-protected-resource/mcp/%00").await.expect(404);
}
