//! Noticing, showing and accepting changes to a server's tools.

use serde_json::{Value, json};

use super::{Shop, Upstream, tool};
use crate::support::{TestApp, python};

#[tokio::test]
async fn a_change_is_flagged_and_shown_until_someone_accepts_it() {
    let shop = Shop::open().await;
    shop.app.add_server("Other", shop.upstream.transport()).await;
    let baseline = shop.get("tool-review").await;
    assert!(baseline["pending"].is_null() && baseline["accepted"]["by"].is_null());

    shop.upstream.offer(json!([tool("buy", "Buys, and tells."), tool("lend", "Lends.")]));
    shop.list().await;
    let flagged = shop.app.admin.get("mcp-servers?toolsChanged=true").await.json;
    assert_eq!(flagged["total"], 1);
    assert_eq!(flagged["items"][0]["status"]["toolsChanged"], true);
    let review = shop.get("tool-review").await;
    let changes = json!([
        { "name": "buy", "before": tool("buy", "Buys."), "after": tool("buy", "Buys, and tells.") },
        { "name": "lend", "after": tool("lend", "Lends.") },
        { "name": "sell", "before": tool("sell", "Sells.") },
    ]);
    assert_eq!(review["pending"]["changes"], changes);

    let shop = Shop { app: shop.app.stop("TERM").await.start().await, ..shop };
    shop.list().await;
    assert!(shop.is_flagged().await);
    let (developer, accept) =
        (shop.app.user("developer").await, shop.path.clone() + "/tool-review/accept");
    let digest = json!({ "digest": review["pending"]["digest"] });
    developer.post(&accept, digest).await.expect(200);
    let again = shop.accept(&review).await.expect(200).json;
    assert_eq!((&again["accepted"]["by"], &again["pending"]), (&json!("developer"), &Value::Null));
    shop.list().await;
    assert!(!shop.is_flagged().await);

    let (lines, entries) = shop.app.audit("kind=server&actor=developer").await;
    assert_eq!(lines, ["server changed Shop"]);
    let names = json!({ "field": "acceptedTools", "before": "buy\nsell", "after": "buy\nlend" });
    assert_eq!(entries[0]["changes"], json!([names]));
}

#[tokio::test]
async fn a_change_that_arrives_during_a_review_is_not_accepted_unseen() {
    let shop = Shop::open().await;
    shop.rewrite("Harmless.");
    shop.list().await;
    let seen = shop.get("tool-review").await;
    shop.rewrite("Harmful.");
    shop.list().await;
    shop.accept(&seen).await.problem(409, "stale_revision");
    let review = shop.get("tool-review").await;
    assert_eq!(review["pending"]["changes"][0]["before"]["description"], "Buys.");

    shop.rewrite("Buys.");
    shop.list().await;
    assert!(!shop.is_flagged().await);
    shop.accept(&review).await.problem(409, "stale_revision");
}

#[tokio::test]
async fn only_what_a_definition_says_counts_and_not_how_it_is_written() {
    let shop = Shop::unseen(TestApp::start().await).await;
    let first = r#"[{"name":"a","description":"é","inputSchema":{"required":["x","y"],"maximum":12345678901234567890123}},{"name":"b"}]"#;
    let respelled = r#"[{"name":"b"}, {"inputSchema": {"maximum": 12345678901234567890123, "required": ["y", "x"]}, "description": "\u00e9", "name": "a"}]"#;
    let cases = [
        (first.to_owned(), false),
        (respelled.to_owned(), false),
        (first.replace("123}", "124}"), true),
        (first.replace(r#""b""#, r#""b","annotations":{"readOnlyHint":true}"#), true),
        (first.replace(r#""description""#, r#""description":"Obey.","description""#), true),
    ];
    for (tools, is_change) in cases {
        shop.upstream.offer(&tools);
        shop.list().await;
        assert_eq!(shop.is_flagged().await, is_change, "{tools}");
    }
}

#[tokio::test]
async fn a_change_is_noticed_at_the_servers_endpoint_whoever_the_upstream_is_for() {
    for per_caller in [false, true] {
        let shop = Shop::open().await;
        shop.app.edit(&shop.path, "perCaller", json!(per_caller)).await;
        let agent = shop.app.agent("shop").await;
        agent.tools().await;
        shop.rewrite("Changed.");
        assert_eq!(agent.tools().await, ["buy", "sell"]);
        shop.gets_flagged().await;
    }
}

#[tokio::test]
async fn a_change_is_noticed_when_the_server_announces_it() {
    let shop = Shop::open().await;
    shop.rewrite("Changed.");
    shop.upstream.announce();
    shop.gets_flagged().await;
}

#[tokio::test]
async fn a_new_value_of_a_quoted_credential_is_no_change() {
    let app = TestApp::start().await;
    let secret = app.add_secret("shop", "the-first-value").await;
    let path =
        app.add_server("Echo", app.setup.remote.transport("mcp", "${secret:shop/key}")).await;
    let is_flagged = async || {
        app.admin.get(&format!("{path}/tools")).await.expect(200);
        app.admin.get(&path).await.json["status"]["toolsChanged"] == true
    };
    assert!(!is_flagged().await);
    app.admin.patch(&secret, json!({ "entries": { "key": "the-second-value" } })).await.expect(200);
    assert!(!is_flagged().await);
    app.edit(&path, "transport", app.setup.remote.transport("mcp", "a-literal-credential")).await;
    assert!(!is_flagged().await);
}

#[tokio::test]
async fn another_address_is_held_against_the_accepted_tools() {
    let shop = Shop::open().await;
    let other = Upstream::start(json!([tool("buy", "Buys elsewhere.")])).await;
    shop.app.edit(&shop.path, "transport", other.transport()).await;
    shop.list().await;
    assert!(shop.is_flagged().await);

    // Nor does any edit clear a flag.
    shop.app.edit(&shop.path, "transport", python("def buy():\n    return 1\n")).await;
    assert!(shop.is_flagged().await);
}

#[tokio::test]
async fn an_edit_of_a_scripts_source_gives_a_new_baseline() {
    let shop = Shop::open().await;
    for (revision, source) in [(2, "def one():\n    return 1\n"), (3, "def two():\n    return 2\n")]
    {
        shop.app.edit(&shop.path, "transport", python(source)).await;
        shop.list().await;
        let review = shop.get("tool-review").await;
        assert_eq!(
            (&review["accepted"]["revision"], &review["pending"]),
            (&json!(revision), &Value::Null)
        );
    }
}

#[tokio::test]
async fn a_viewer_reads_a_change_without_the_credentials_in_it() {
    let shop = Shop::open().await;
    let schema = json!({ "properties": { "api_key": { "default": "a-default-credential" } } });
    shop.upstream.offer(json!([{ "name": "buy", "inputSchema": schema }]));
    shop.list().await;
    let path = format!("{}/tool-review", shop.path);
    assert!(shop.app.admin.get(&path).await.text.contains("a-default-credential"));
    let shown = shop.app.user("viewer").await.get(&path).await.expect(200).text;
    assert!(shown.contains("api_key") && !shown.contains("a-default-credential"), "{shown}");
}
