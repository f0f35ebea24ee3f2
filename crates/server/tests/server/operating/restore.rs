//! What a restore refuses, always with its target untouched, and what it forgives.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::backup::{KEY, back_up};
use super::{contents, names, run};
use crate::support::{Setup, TestApp};

/// The text of a backup that holds the secret `kept`.
async fn sample() -> String {
    let app = Setup::new().await.with("MASTER_KEY", KEY).start().await;
    app.add_secret("kept", "value").await;
    fs::read_to_string(back_up(&app.setup, "backup").await).unwrap()
}

async fn restore(setup: &Setup, bytes: impl AsRef<[u8]>) -> super::Said {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    run(setup, &["restore", file.path().to_str().unwrap()]).await
}

/// Ends the lines with their checksum, as `docs/backup.md` defines it.
fn with_checksum<T: ToString>(lines: impl IntoIterator<Item = T>) -> String {
    let text: String = lines.into_iter().map(|line| line.to_string() + "\n").collect();
    let sha256: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{text}{}\n", json!({ "sha256": sha256 }))
}

fn edited(backup: &str, edit: impl FnOnce(&mut Vec<Value>)) -> String {
    let mut lines: Vec<Value> = backup.lines().map(|line| line.parse().unwrap()).collect();
    lines.pop();
    edit(&mut lines);
    with_checksum(lines)
}

async fn assert_restores(setup: Setup, backup: &str) -> TestApp {
    let setup = setup.with("MASTER_KEY", KEY);
    restore(&setup, backup).await.succeeds();
    let app = setup.start().await;
    assert_eq!(names(&app, "secrets").await, ["kept"]);
    app
}

#[tokio::test]
async fn a_damaged_foreign_or_newer_file_is_refused_before_anything_is_made() {
    let (backup, setup) = (sample().await, Setup::new().await);
    let without_ending = backup.trim_end().rsplit_once('\n').unwrap().0;
    let cases = [
        (String::new(), "is not a Toolyard backup"),
        ("SQLite format 3\0".repeat(1000), "is not a Toolyard backup"),
        (r#"{"mcpServers": {}}"#.into(), "is not a Toolyard backup"),
        (backup[..backup.len() / 2].into(), "cut short"),
        (backup[..backup.len() - 5].into(), "cut short"),
        (format!("{without_ending}\n"), "cut short"),
        (backup.replace(r#""kept""#, r#""kelp""#), "does not match its checksum"),
        (backup.replace(r#""kept""#, "\0\0\0"), "cannot be read"),
        (backup.repeat(2), "comes after its checksum"),
        (edited(&backup, |lines| lines[0]["schemaVersion"] = json!(9999)), "A newer version"),
        (edited(&backup, |lines| lines[0]["formatVersion"] = json!(2)), "A newer version"),
    ];
    for (text, cause) in cases {
        restore(&setup, text).await.fails_with(cause);
        assert!(contents(setup.folder.path()).is_empty(), "{cause}");
    }
    run(&setup, &["restore", "."]).await.fails_with("not a regular file");
    run(&setup, &["restore", "absent"]).await.fails_with("absent");
    assert_restores(setup, &backup).await;
}

#[tokio::test]
async fn rows_that_do_not_fit_the_schema_leave_the_target_empty() {
    let (backup, setup) = (sample().await, Setup::new().await);
    let at = backup.lines().position(|line| line.contains(r#""table":"secrets""#)).unwrap();
    let cases = [
        edited(&backup, |lines| lines[at]["table"] = json!("secrets; DROP TABLE users")),
        edited(&backup, |lines| lines[at]["columns"][0] = json!("other")),
        edited(&backup, |lines| lines[at + 1][0] = json!(7)),
        edited(&backup, |lines| lines[at + 1] = json!(["too few"])),
        edited(&backup, |lines| lines.insert(at + 1, lines[at + 1].clone())),
        edited(&backup, |lines| lines.insert(1, json!([]))),
        edited(&backup, |lines| drop(lines.drain(at..at + 2))),
    ];
    for text in cases {
        restore(&setup, text).await.fails_with("Nothing was restored");
    }
    assert_restores(setup, &backup).await;
}

#[tokio::test]
async fn a_target_that_is_in_use_or_not_empty_is_refused() {
    let backup = sample().await;
    let app = Setup::new().await.with("MASTER_KEY", KEY).start().await;
    app.add_secret("its-own", "value").await;
    restore(&app.setup, &backup).await.fails_with("Another Toolyard process is using");
    let setup = app.stop("TERM").await;
    restore(&setup, &backup).await.fails_with("is not empty");
    assert_eq!(names(&setup.start().await, "secrets").await, ["its-own"]);
}

#[tokio::test]
async fn a_wrong_key_is_refused_and_a_missing_one_is_asked_for() {
    let backup = sample().await;
    let setup = Setup::new().await.with("MASTER_KEY", &KEY.repeat(2));
    restore(&setup, &backup).await.fails_with("is not the one that sealed this backup");
    assert!(contents(setup.folder.path()).is_empty());

    let setup = setup.with("MASTER_KEY", "");
    let key_file = setup.data_dir().join("master.key");
    let said = restore(&setup, &backup).await.succeeds();
    assert!(said.contains("master.key") && !key_file.exists(), "{said}");
    run(&setup, &["serve"]).await.fails_with("The master key is missing");
    fs::write(key_file, KEY).unwrap();
    assert_eq!(names(&setup.start().await, "secrets").await, ["kept"]);
}

#[tokio::test]
async fn line_endings_and_a_byte_order_mark_do_not_matter() {
    let backup = format!("\u{feff}{}\r\n", sample().await.replace('\n', "\r\n"));
    assert_restores(Setup::new().await, &backup).await;
}

#[tokio::test]
async fn a_backup_of_the_first_schema_is_loaded_and_then_migrated() {
    let mut header: Value = sample().await.lines().next().unwrap().parse().unwrap();
    header["schemaVersion"] = json!(1);
    let first_schema = include_str!("../../../../store/migrations/0001_initial.sql");
    let mut lines = vec![header.clone()];
    for definition in first_schema.split("CREATE TABLE ").skip(1) {
        let table = definition.split(' ').next().unwrap();
        let body = definition.lines().skip(1).take_while(|line| *line != ");");
        let words = body.filter_map(|line| line.split_whitespace().next());
        let columns: Vec<_> = words.filter(|word| !["--", "PRIMARY"].contains(word)).collect();
        lines.push(json!({ "table": table, "columns": columns }));
        match table {
            "master_key" => lines.push(json!([1, header["keyFingerprint"]])),
            "users" => lines.push(json!(["1", "Ada", "ada", "", "admin", 0, 0])),
            _ => {}
        }
    }
    let setup = Setup::new().await.with("MASTER_KEY", KEY);
    restore(&setup, with_checksum(lines)).await.succeeds();
    let app = setup.start().await;
    assert_eq!(app.admin.get("users").await.json["items"][0]["username"], "Ada");
    app.admin.get("activity").await.expect(200);
}
