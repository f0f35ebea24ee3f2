//! What becomes a revision, who is named for it, and restoring one.

use serde_json::json;
use toolyard_api::{MASK, limits};

use super::{column, of_record};
use crate::support::mcp::id_of;
use crate::support::{TestApp, python, stdio};

#[tokio::test]
async fn every_way_of_writing_a_server_is_a_revision_and_a_refused_one_is_not() {
    let app = TestApp::start().await;
    let path = app.add_server("Weather", stdio("one")).await;
    app.edit(&path, "description", json!("Forecasts")).await;
    app.set(&path, "access", json!({ "public": true })).await;
    for action in ["disable", "disable", "add_tags"] {
        let change = json!({ "ids": [id_of(&path)], "action": action, "tags": ["ops"] });
        app.admin.post("mcp-servers/bulk", change).await.expect(200);
    }
    let server = json!({ "name": "Weather", "enabled": false, "transport": stdio("two") });
    let item = json!({ "server": server, "replaces": id_of(&path) });
    let clash =
        json!({ "server": { "name": "Other", "slug": "weather", "transport": stdio("x") } });
    app.admin.post("imports", json!({ "servers": [item, clash] })).await.expect(409);
    app.admin.post("imports", json!({ "servers": [item] })).await.expect(200);
    let change = json!({ "ids": [id_of(&path)], "action": "delete" });
    app.admin.post("mcp-servers/bulk", change).await.expect(200);

    let revisions = app.revisions(&path).await;
    assert_eq!(column(&revisions, "revision"), json!([7, 6, 5, 4, 3, 2, 1]));
    assert_eq!(
        column(&revisions, "action"),
        json!(["deleted", "imported", "edited", "edited", "edited", "edited", "created"])
    );
    assert_eq!(
        column(&revisions, "changed"),
        json!([
            [],
            ["transport.command"],
            ["tags"],
            ["enabled"],
            ["access.public"],
            ["description"],
            null
        ])
    );
}

#[tokio::test]
async fn who_outlives_the_person_and_tokens_are_named_as_such() {
    let app = TestApp::start().await;
    let path = app.add_server("Weather", stdio("one")).await;
    let ann_path = app.add_user("ann", "developer").await;
    let ann = app.sign_in("ann").await;
    let token = ann.post("account/tokens", json!({ "name": "deploy" })).await.json;
    for client in [&ann, &app.anonymous().bearer(token["token"].as_str().unwrap())] {
        client.put(&path, json!({ "name": "Weather", "transport": stdio("x") })).await.expect(200);
    }
    app.admin.delete(&ann_path).await.expect(204);
    let id = id_of(&ann_path);
    assert_eq!(
        column(&app.revisions(&path).await, "actor"),
        json!([
            { "kind": "personal_token", "name": "ann", "userId": id, "token": "deploy" },
            { "kind": "person", "name": "ann", "userId": id },
            { "kind": "admin_token", "name": "" },
        ])
    );
}

#[tokio::test]
async fn a_masked_value_shows_as_changed_stays_masked_and_comes_back() {
    let app = TestApp::start().await;
    let transport = |token: &str| {
        let mut transport = app.setup.remote.transport("mcp", token);
        transport["headers"]["X-Same"] = json!("hidden-constant");
        transport["oauth"] = json!({ "clientId": "client", "clientSecret": token });
        transport
    };
    let path = app.add_server("Remote", transport("hidden-first")).await;
    let first = app.admin.get(&format!("{path}/transport")).await.json;
    app.edit(&path, "transport", transport("hidden-second")).await;

    let changes = app.admin.get(&of_record(&path, "comparison?from=1&to=2")).await.json;
    let masked = |field| json!({ "field": field, "before": MASK, "after": MASK });
    let fields = ["transport.headers.Authorization", "transport.oauth.clientSecret"];
    assert_eq!(changes["changes"], json!(fields.map(masked)));
    let viewer = app.user("viewer").await;
    for part in ["revisions", "comparison?to=1", "comparison?from=2&to=1", "restore?revision=1"] {
        let reply = app.admin.get(&of_record(&path, part)).await.expect(200);
        assert!(!reply.text.contains("hidden-"), "{}", reply.text);
        viewer.get(&of_record(&path, part)).await.problem(403, "forbidden");
    }
    assert!(app.files_holding("hidden-").is_empty());

    app.restore(&path, 1, json!({ "base": 1 })).await.problem(409, "stale_revision");
    assert!(!app.restore(&path, 1, json!({})).await.expect(200).text.contains("hidden-"));
    assert_eq!(app.admin.get(&format!("{path}/transport")).await.json, first);
    let latest = &app.revisions(&path).await[0];
    assert_eq!((&latest["revision"], &latest["restoredFrom"]), (&json!(3), &json!(1)));
}

#[tokio::test]
async fn a_restored_script_is_what_its_endpoint_serves() {
    let app = TestApp::start().await;
    let path = app.add_server("Maths", python("def first():\n    return 1\n")).await;
    app.edit(&path, "transport", python("def second():\n    return 2\n")).await;
    let agent = app.agent("maths").await;
    assert_eq!(agent.tools().await, ["second"]);
    app.restore(&path, 1, json!({})).await.expect(200);
    assert_eq!(agent.tools().await, ["first"]);
}

#[tokio::test]
async fn toolsets_and_agents_have_revisions_that_name_what_they_use() {
    let app = TestApp::start().await;
    let server = app.add_server("Weather", stdio("x")).await;
    let toolset = app.add_toolset("Trips", &[(&server, "forecast")]).await;
    let agent = app.add_agent_on("Planner", &toolset).await;
    app.edit(&server, "name", json!("Climate")).await;
    app.edit(&toolset, "version", json!("2")).await;
    app.edit(&agent, "instructions", json!("Be thorough.")).await;

    for (path, edited, field, text) in [
        (&toolset, "version", "tools", "forecast: Climate / forecast"),
        (&agent, "instructions", "toolsetId", "Trips"),
    ] {
        app.set(path, "access", json!({ "apiKey": false })).await;
        let changed = column(&app.revisions(path).await, "changed");
        assert_eq!(changed, json!([["access.apiKey"], [edited], null]));
        let whole = app.admin.get(&of_record(path, "comparison?to=1")).await.json;
        let shown = json!({ "field": field, "before": "", "after": text });
        assert!(whole["changes"].as_array().unwrap().contains(&shown), "{whole}");
        app.restore(path, 1, json!({ "keepAccess": true })).await.expect(200);
        assert_eq!(app.revisions(path).await[0]["changed"], json!([edited]));
    }
    assert_eq!(app.admin.get(&agent).await.json["instructions"], "Be brief.");
}

#[tokio::test]
async fn the_latest_revisions_are_kept_and_paged_until_an_admin_erases_them() {
    let app = TestApp::start().await;
    let path = app.add_server("Busy", stdio("x")).await;
    for version in 0..=limits::REVISIONS {
        app.edit(&path, "version", json!(version.to_string())).await;
    }
    let (mut numbers, mut cursor) = (Vec::new(), String::new());
    while cursor != "null" {
        let page = app.admin.get(&of_record(&path, &format!("revisions?cursor={cursor}"))).await;
        numbers.extend(column(&page.json["items"], "revision").as_array().unwrap().clone());
        cursor = page.json["nextCursor"].to_string();
    }
    assert_eq!(json!(numbers), json!((3..=limits::REVISIONS + 2).rev().collect::<Vec<_>>()));

    app.admin.delete(&of_record(&path, "revisions")).await.expect(204);
    assert_eq!(column(&app.revisions(&path).await, "revision"), json!([limits::REVISIONS + 2]));
    app.restore(&path, 50, json!({})).await.problem(404, "not_found");
    assert_eq!(app.audit("").await.0, ["server purged Busy"]);
}

#[tokio::test]
async fn saves_that_change_nothing_push_no_change_out() {
    let app = TestApp::start().await;
    let path = app.add_server("Synced", stdio("first")).await;
    for _ in 0..=limits::REVISIONS {
        app.edit(&path, "transport", stdio("second")).await;
    }
    let last = app.edit(&path, "version", json!("2")).await["revision"].as_u64().unwrap();
    assert_eq!(column(&app.revisions(&path).await, "revision"), json!([last, 2, 1]));
    let comparison = |from, to| of_record(&path, &format!("comparison?from={from}&to={to}"));
    let changes = app.admin.get(&comparison(last - 1, last)).await.expect(200).json;
    assert_eq!(column(&changes["changes"], "field"), json!(["version"]));
    app.admin.get(&comparison(last, last + 1)).await.problem(404, "not_found");
    app.restore(&path, 1, json!({})).await.expect(200);
    assert_eq!(app.admin.get(&path).await.json["transport"]["command"], "first");
}
