//! What each release wrote still opens and restores, and reads back the same through the API.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolyard_api::endpoint::{ALL, Method};

use super::backup::{back_up, tables};
use super::{on_sqlite, run};
use crate::oauth::builtin::Flow;
use crate::oauth::provider::Provider;
use crate::oauth::sign_in::{begin, user_with};
use crate::support::mcp::{id_of, in_project};
use crate::support::{Client, PASSWORD, Setup, TestApp, python, stdio, wait_until};
use crate::upstream_accounts::provider::Protected;
use crate::upstream_accounts::{remote, saved};

const RELEASES: &str = "crates/server/tests/releases";
const KEY: &str = "a master key for tests, which guards nothing";
const SECRET: &str = "the fixture's secret, 秘密";
const SCRIPT: &str = "import os\n\ndef secret():\n    return os.environ['SECRET'][::-1]\n";
/// Their answers depend on the clock or the machine, wait for a change, or need a query.
const UNSTEADY: [&str; 6] = ["capabilities", "registry/", "/usage", "/log", "status", "consent"];
/// The times by which rows lapse. They are moved far ahead, so that a fixture never ages.
const LASTING: [(&str, &str); 3] =
    [("oauth_grants", "expires_at"), ("deleted_records", "deleted_at"), ("audit", "at")];

/// Activity is kept however old a fixture gets.
fn keeping(setup: Setup) -> Setup {
    setup.with("MASTER_KEY", KEY).with("ACTIVITY_DAYS", "36500")
}

async fn read(app: &TestApp, client: &Client, path: &str) -> Option<Value> {
    let reply = client.get(path).await;
    (reply.status == 200).then(|| reply.text.replace(&app.url, "URL").parse().unwrap())
}

/// Later releases may add members to an object, and change nothing else.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().all(|(name, v)| holds(&now[name], v))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(in_project(RELEASES)).unwrap();
    let folders: Vec<_> = folders.map(|folder| folder.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

async fn assert_reads_back(app: TestApp, release: &Path) {
    let expected = fs::read_to_string(release.join("expected.json")).unwrap();
    let expected: Value = expected.parse().unwrap();
    let holder = |name: &str| app.anonymous().bearer(expected[name].as_str().unwrap());
    for (path, then) in expected["answers"].as_object().unwrap() {
        let now = read(&app, &holder("personalToken"), path).await.unwrap_or_default();
        assert!(holds(&now, then), "{release:?}, {path}:\n{now:#}\nwas\n{then:#}");
    }
    let reply = holder("apiKey").at("kit").call("secret", json!({})).await;
    assert_eq!(reply.output(), SECRET.chars().rev().collect::<String>());
    let notes = app.admin.get("mcp-servers?q=notes").await.json["items"][0]["id"].take();
    let account = app.admin.post("upstream-account", json!({ "serverId": notes })).await;
    assert_eq!(account.json["state"], "connected");
    app.anonymous().sign_in("ann", PASSWORD).await.expect(200);
    app.add_secret("later", "value").await;
    // This opens every sealed value, also those that no call shows.
    let setup = app.stop("TERM").await.with("NEW_MASTER_KEY", &KEY.repeat(2));
    run(&setup, &["rotate-key"]).await.succeeds();
}

fn with_key_of(setup: Setup, release: &Path) -> Setup {
    keeping(setup).with("MASTER_KEY", &fs::read_to_string(release.join("master.key")).unwrap())
}

#[tokio::test]
async fn each_releases_sqlite_database_opens() {
    for release in releases() {
        let setup = with_key_of(on_sqlite().await, &release);
        fs::create_dir(setup.data_dir()).unwrap();
        fs::copy(release.join("toolyard.db"), setup.data_dir().join("toolyard.db")).unwrap();
        assert_reads_back(setup.start().await, &release).await;
    }
}

#[tokio::test]
async fn each_releases_backup_restores() {
    for release in releases() {
        let setup = with_key_of(Setup::new().await, &release);
        run(&setup, &["restore", release.join("backup.jsonl").to_str().unwrap()]).await.succeeds();
        assert_reads_back(setup.start().await, &release).await;
    }
}

/// Uses every feature once. Gives the credentials that were shown.
async fn fill(app: &TestApp) -> Value {
    let ann = app.admin.get("users").await.json["items"][0]["id"].take();
    let role = json!({ "role": "admin", "email": "ann@example.com" });
    app.admin.patch(&format!("users/{}", ann.as_str().unwrap()), role).await.expect(200);
    let ann = app.sign_in("ann").await;
    let token = ann.post("account/tokens", json!({ "name": "reader" })).await.expect(201).json;

    app.add_secret("api", SECRET).await;
    let mut transport = python(SCRIPT);
    transport["env"] = json!({ "SECRET": "${secret:api/key}", "LITERAL": "kept as typed" });
    let script = json!({ "name": "Script 天気", "slug": "script", "tags": ["one", "two"], "transport": transport });
    let script = ann.create("mcp-servers", script).await;
    ann.get(&format!("{script}/tools")).await.expect(200);
    // This server describes its tool by the header, so the second list is a change.
    let changing = app.add_server("Changing", app.setup.remote.transport("mcp", "one")).await;
    ann.get(&format!("{changing}/tools")).await.expect(200);
    app.edit(&changing, "transport", app.setup.remote.transport("mcp", "two")).await;
    ann.get(&format!("{changing}/tools")).await.expect(200);
    app.edit(&script, "healthCheckSeconds", json!(1)).await;
    let checks = format!("{script}/health-checks");
    wait_until("a check has run", async || ann.get(&checks).await.json["last"].is_object()).await;
    app.edit(&script, "healthCheckSeconds", Value::Null).await;
    let toolset = app.add_toolset("Kit", &[(&script, "secret")]).await;
    app.set(&toolset, "recording", json!({ "keepsPayloads": true })).await;
    let model =
        json!({ "baseUrl": app.setup.remote.url, "name": "tiny", "apiKey": "${secret:api/key}" });
    let agent = json!({ "name": "Helper", "instructions": "Be brief.", "model": model, "toolsetId": id_of(&toolset) });
    ann.create("agents", agent).await;
    let deleted = app.add_server("Deleted", stdio("gone")).await;
    ann.delete(&deleted).await.expect(204);

    let key = ann.post("api-keys", json!({ "name": "robot", "endpoints": ["kit"] })).await.json;
    let robot = app.anonymous().bearer(key["key"].as_str().unwrap());
    robot.at("kit").call("secret", json!({})).await.output();
    app.activity("outcome=ok", 1).await;
    // Past a stranger's allowance, refusals are only counted.
    let stranger = app.anonymous().at("kit");
    futures::future::join_all((0..100).map(|_| stranger.status())).await;

    let provider =
        Provider::add(app, json!({ "clientId": "console", "clientSecret": SECRET })).await;
    user_with(app, &provider, json!({ "sub": "bob" })).await;
    begin(app, &provider, json!({})).await;

    let notes = Protected::start().await;
    let client = json!({ "account": "shared", "clientId": "robot", "clientSecret": "its-secret" });
    let mut sign_in = saved(&app.add_server("Notes", remote(&notes.url, client)).await);
    sign_in["flow"] = json!("client_credentials");
    ann.post("upstream-sign-ins", sign_in).await.expect(201);
    json!({ "personalToken": token["token"], "apiKey": key["key"] })
}

/// The answer to every call that only reads: the lists, and then whatever their ids lead to.
async fn answers(app: &TestApp, client: &Client) -> BTreeMap<String, Value> {
    let reads = ALL.iter().filter(|spec| spec.method == Method::Get && !spec.streams);
    let paths =
        reads.map(|spec| spec.path).filter(|path| !UNSTEADY.iter().any(|u| path.contains(u)));
    let (by_id, lists): (Vec<_>, Vec<_>) = paths.partition(|path| path.contains("{id}"));
    let mut answers = BTreeMap::new();
    for path in lists {
        answers.insert(path.to_owned(), read(app, client, path).await.expect(path));
    }
    // The first read has marked the token as used, and each later start will do so again.
    answers.get_mut("account/tokens").unwrap()["items"][0]
        .as_object_mut()
        .unwrap()
        .remove("lastUsedAt");
    let calls = read(app, client, "activity?outcome=ok").await.unwrap();
    answers.insert("activity?outcome=ok".into(), calls);
    answers.remove("activity");
    let items = answers.values().filter_map(|list| list["items"].as_array()).flatten();
    let ids: Vec<_> = items.map(|item| item["id"].to_string().replace('"', "")).collect();
    for path in by_id.iter().flat_map(|path| ids.iter().map(|id| path.replace("{id}", id))) {
        let answer = read(app, client, &path).await;
        answers.extend(answer.map(|answer| (path, answer)));
    }
    answers
}

#[tokio::test]
#[ignore = "rewrites this version's fixture: see docs/development.md"]
async fn make_the_sqlite_fixture() {
    let flow = Flow::on(keeping(on_sqlite().await).start().await).await;
    flow.tokens().await;
    let mut expected = fill(&flow.app).await;
    let setup = flow.app.stop("TERM").await;
    let in_2100 = 4_102_444_800_000_i64;
    for (table, column) in LASTING {
        setup.run_sql(format!("UPDATE {table} SET {column} = {in_2100}")).await;
    }

    let release = in_project(RELEASES).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&release).unwrap();
    let backup = back_up(&setup, "backup.jsonl").await;
    let mut empty = tables(&backup);
    empty.retain(|(_, rows)| rows.is_empty());
    assert!(empty.is_empty(), "nothing in `fill` writes to {empty:?}");
    fs::write(release.join("backup.jsonl"), fs::read(backup).unwrap()).unwrap();
    fs::copy(setup.data_dir().join("toolyard.db"), release.join("toolyard.db")).unwrap();
    fs::write(release.join("master.key"), format!("{KEY}\n")).unwrap();

    let app = setup.start().await;
    let reader = app.anonymous().bearer(expected["personalToken"].as_str().unwrap());
    expected["answers"] = json!(answers(&app, &reader).await);
    fs::write(release.join("expected.json"), format!("{expected:#}\n")).unwrap();
}
