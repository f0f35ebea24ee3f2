//! Restoring and erasing deleted records.

use serde_json::json;

use super::{column, of_record};
use crate::support::mcp::id_of;
use crate::support::{TestApp, python, stdio};

#[tokio::test]
async fn a_restored_record_goes_on_from_its_history_and_its_old_keys_stay_shut_out() {
    let app = TestApp::start().await;
    let path = app.add_server("Maths", python("def one():\n    return 1\n")).await;
    let before = app.admin.get(&path).await.json;
    let (key, holder) = app.add_key(json!({ "endpoints": ["maths"] })).await;
    assert_eq!(holder.at("maths").status().await, 200);
    app.admin.delete(&path).await.expect(204);
    let listed = app.admin.get("deleted-records?q=MATH&kind=server").await.json;
    assert_eq!(listed["items"][0]["deletedBy"]["kind"], "admin_token");

    app.restore(&path, 2, json!({})).await.expect(200);
    app.restore(&path, 2, json!({ "base": 2 })).await.problem(409, "stale_revision");
    let after = app.admin.get(&path).await.json;
    assert_eq!((&after["revision"], &after["createdAt"]), (&json!(3), &before["createdAt"]));
    assert_eq!(holder.at("maths").status().await, 403);
    assert_eq!(app.admin.get(&key).await.json["endpoints"], json!([]));
    assert_eq!(app.agent("maths").await.tools().await, ["one"]);
    assert_eq!(app.admin.get("deleted-records").await.json["items"], json!([]));
    assert_eq!(app.edit(&path, "version", json!("2")).await["revision"], 4);
}

#[tokio::test]
async fn a_name_and_slug_that_were_taken_meanwhile_have_to_be_replaced() {
    let app = TestApp::start().await;
    let path = app.add_server("Weather", stdio("old")).await;
    app.admin.delete(&path).await.expect(204);
    app.add_server("WEATHER", stdio("new")).await;
    assert_eq!(app.plan(&path, 2).await["taken"], json!(["name", "slug"]));
    let refusal = app.restore(&path, 2, json!({})).await.problem(409, "already_exists");
    assert_eq!(column(&refusal["errors"], "field"), json!(["name", "slug"]));
    let reply = app.restore(&path, 2, json!({ "name": "Old", "slug": "Not a slug" })).await;
    reply.invalid("slug", "invalid_slug");
    app.restore(&path, 2, json!({ "name": " Old ", "slug": "old" })).await.expect(200);
    assert_eq!(app.admin.get(&path).await.json["name"], "Old");
}

#[tokio::test]
async fn what_has_gone_is_named_and_left_out_only_on_request() {
    let app = TestApp::start().await;
    let secret = app.add_secret("api", "a value").await;
    let north =
        app.add_server("North", app.setup.remote.transport("mcp", "${secret:api/key}")).await;
    let south = app.add_server("South", stdio("x")).await;
    let toolset = app.add_toolset("Trips", &[(&north, "a"), (&north, "b"), (&south, "c")]).await;
    let agent = app.add_agent_on("Planner", &toolset).await;
    for path in [&agent, &toolset, &north, &secret] {
        app.admin.delete(path).await.expect(204);
    }

    for (path, kind, name, field) in
        [(&agent, "toolset", "Trips", "toolsetId"), (&toolset, "server", "North", "tools")]
    {
        assert_eq!(app.plan(path, 2).await["missing"], json!([{ "kind": kind, "name": name }]));
        let refusal = app.restore(path, 2, json!({})).await.invalid(field, "no_such_record");
        assert_eq!(refusal["subject"], name);
        app.restore(path, 2, json!({ "dropMissing": true })).await.expect(200);
    }
    assert_eq!(app.admin.get(&agent).await.json["toolsetId"], json!(null));
    assert_eq!(column(&app.admin.get(&toolset).await.json["tools"], "tool"), json!(["c"]));

    let missing = json!([{ "kind": "secret", "name": "api/key" }]);
    assert_eq!(app.plan(&north, 2).await["missing"], missing);
    app.restore(&north, 2, json!({})).await.expect(200);
    app.restore(&toolset, 1, json!({ "widenAccess": true })).await.expect(200);
    assert_eq!(
        column(&app.admin.get(&toolset).await.json["tools"], "tool"),
        json!(["a", "b", "c"])
    );
}

#[tokio::test]
async fn deleted_records_are_paged_and_only_they_can_be_erased() {
    let app = TestApp::start().await;
    let live = app.add_server("Live", stdio("x")).await;
    let item = |n: u32| json!({ "server": { "name": format!("s{n}"), "transport": stdio("x") } });
    let servers: Vec<_> = (0..51).map(item).collect();
    let created = &app.admin.post("imports", json!({ "servers": servers })).await.json["created"];
    let change = json!({ "ids": column(created, "id"), "action": "delete" });
    app.admin.post("mcp-servers/bulk", change).await.expect(200);
    let first = app.admin.get("deleted-records").await.json;
    let second =
        app.admin.get(&format!("deleted-records?cursor={}", first["nextCursor"])).await.json;
    assert_eq!(first["items"][0]["name"], "s50");
    assert_eq!(column(&second["items"], "name"), json!(["s0"]));

    let path = format!("deleted-records/{}", second["items"][0]["id"].as_str().unwrap());
    app.admin.delete(&path).await.expect(204);
    app.admin.get(&of_record(&path, "revisions")).await.problem(404, "not_found");
    app.admin.delete(&format!("deleted-records/{}", id_of(&live))).await.problem(404, "not_found");
    assert_eq!(app.audit("q=s0").await.0, ["server deleted s0", "server purged s0"]);
}
