//! Making a backup, and getting everything back from it on either database.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};
use toolyard_testing::TestDatabase;

use super::{contents, on_sqlite, run};
use crate::support::{Setup, TestApp, stdio, wait_until};

pub const KEY: &str = "a master key of more than 32 characters";

/// Gives the new file.
pub async fn back_up(setup: &Setup, name: &str) -> String {
    run(setup, &["backup", name]).await.succeeds();
    setup.folder.path().join(name).to_str().unwrap().to_owned()
}

/// Each table's name and rows.
pub fn tables(file: &str) -> Vec<(String, Vec<Value>)> {
    let mut tables: Vec<(String, Vec<Value>)> = Vec::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        if entry.is_array() {
            tables.last_mut().unwrap().1.push(entry);
        } else if let Some(name) = entry["table"].as_str() {
            tables.push((name.to_owned(), Vec::new()));
        }
    }
    tables.iter_mut().for_each(|(_, rows)| rows.sort_by_key(Value::to_string));
    tables
}

#[tokio::test]
async fn everything_moves_from_sqlite_to_postgres_and_back() {
    let app = on_sqlite().await.with("MASTER_KEY", KEY).start().await;
    app.add_secret("api", "the secret value").await;
    let transport = app.setup.remote.transport("mcp", "${secret:api/key}");
    let odd = "日本語 \"quoted\" \\ '; -- \u{2028} 🦀\nsecond line";
    let server = json!({ "name": "Remote", "description": odd, "transport": transport });
    let path = app.admin.create("mcp-servers", server).await;
    let record = app.admin.get(&path).await.json;
    let first = back_up(&app.setup, "first").await;
    assert!(!fs::read_to_string(&first).unwrap().contains("the secret value"));

    let (postgres, mut file) = (TestDatabase::new(), first.clone());
    let mut targets = Vec::new();
    for url in [&postgres.url, ""] {
        let setup = Setup::new().await.with("MASTER_KEY", KEY).with("DATABASE_URL", url);
        assert!(run(&setup, &["restore", &file]).await.succeeds().contains("master key fits"));
        file = back_up(&setup, "next").await;
        assert_eq!(tables(&file), tables(&first));
        let moved = setup.start().await;
        assert_eq!(moved.admin.get(&path).await.json, record);
        assert_eq!(
            moved.agent("remote").await.call("whoami", json!({})).await.output(),
            "the secret value"
        );
        targets.push(moved);
    }
}

#[tokio::test]
async fn one_made_during_writes_is_a_single_moment() {
    let app = TestApp::start().await;
    let (written, is_done) = (AtomicUsize::new(0), AtomicBool::new(false));
    let writing = async {
        while !is_done.load(SeqCst) {
            app.add_server(&format!("s{}", written.load(SeqCst)), stdio("x")).await;
            written.fetch_add(1, SeqCst);
        }
    };
    let backing_up = async {
        for round in 0..5 {
            wait_until("more is written", async || written.load(SeqCst) > round * 3).await;
            let before = written.load(SeqCst);
            let tables = tables(&back_up(&app.setup, &format!("backup-{round}")).await);
            let count = |name| tables.iter().find(|(table, _)| table == name).unwrap().1.len();
            assert!(count("servers") >= before);
            assert_eq!([count("slugs"), count("server_transports")], [count("servers"); 2]);
        }
        is_done.store(true, SeqCst);
    };
    tokio::join!(writing, backing_up);
}

#[tokio::test]
async fn tables_that_others_have_put_beside_toolyards_are_left_out() {
    let setup = Setup::new().await.with("MASTER_KEY", KEY).start().await.stop("TERM").await;
    let before = tables(&back_up(&setup, "before").await);
    let others = "CREATE TABLE old_users (name TEXT); CREATE TABLE heartbeat (beat INTEGER)";
    setup.run_sql(others.into()).await;
    let file = back_up(&setup, "after").await;
    assert_eq!(tables(&file), before);
    run(&Setup::new().await.with("MASTER_KEY", KEY), &["restore", &file]).await.succeeds();
}

#[tokio::test]
async fn the_file_is_private_and_replaces_only_a_backup_and_only_when_asked() {
    let app = Setup::new().await.with("MASTER_KEY", KEY).start().await;
    let said = run(&app.setup, &["backup", "backup"]).await.succeeds();
    assert!(said.contains("TOOLYARD_MASTER_KEY") && !said.contains(KEY), "{said}");
    let file = app.setup.folder.path().join("backup");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let first = fs::read(&file).unwrap();

    app.add_secret("later", "value").await;
    run(&app.setup, &["backup", "backup"]).await.fails_with("already exists");
    assert_eq!(fs::read(&file).unwrap(), first);
    run(&app.setup, &["backup", "backup", "--replace"]).await.succeeds();
    assert!(fs::read_to_string(&file).unwrap().contains("later"));
    run(&app.setup, &["backup", "log", "--replace"]).await.fails_with("is not a backup");
    run(&app.setup, &["backup", "nowhere/backup"]).await.fails_with("nowhere");
}

#[tokio::test]
async fn a_place_with_no_database_is_an_error_and_stays_as_it_is() {
    let setup = Setup::new().await;
    run(&setup, &["backup", "backup"]).await.fails_with("There is no Toolyard database");
    assert!(contents(setup.folder.path()).is_empty());
}

#[tokio::test]
async fn one_that_fails_midway_or_on_a_newer_sqlite_file_leaves_no_file() {
    let setup = on_sqlite().await.start().await.stop("TERM").await;
    let files = || contents(setup.folder.path()).into_keys().collect::<Vec<PathBuf>>();
    let before = files();
    setup.run_sql("UPDATE activity_state SET last_id = 'no number'".into()).await;
    run(&setup, &["backup", "backup"]).await.fails_with("The database failed");
    setup.run_sql("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1".into()).await;
    run(&setup, &["backup", "backup"]).await.fails_with("A newer version of Toolyard");
    assert_eq!(files(), before);
}

/// Runs a command, and gives the most memory that it was seen to have held, in KiB.
#[cfg(target_os = "linux")]
async fn peak_memory(setup: &Setup, command: &str, file: &str) -> u64 {
    let mut child =
        setup.command(command).arg(file).stdout(std::process::Stdio::null()).spawn().unwrap();
    let (status, mut peak) = (format!("/proc/{}/status", child.id().unwrap()), 0);
    wait_until("the command ends", async || {
        let status = fs::read_to_string(&status).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
        peak = peak.max(line.map_or(0, |line| line.replace("kB", "").trim().parse().unwrap()));
        child.try_wait().unwrap().inspect(|exit| assert!(exit.success())).is_some()
    })
    .await;
    peak
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_large_sqlite_database_is_never_held_in_memory() {
    let setup = on_sqlite().await.start().await.stop("TERM").await;
    let payloads = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
        INSERT INTO activity_payloads (id, position, sealed) SELECT i, i, hex(zeroblob(2000)) FROM n";
    setup.run_sql(payloads.into()).await;
    let file = setup.folder.path().join("backup").to_str().unwrap().to_owned();
    let peaks = [
        peak_memory(&setup, "backup", &file).await,
        peak_memory(&on_sqlite().await, "restore", &file).await,
    ];
    let size = fs::metadata(file).unwrap().len() / 1024;
    assert!(peaks.iter().all(|peak| (1..size).contains(peak)), "{peaks:?} of {size} KiB");
}
