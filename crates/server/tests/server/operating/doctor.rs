//! `toolyard doctor` names each fault with its remedy, and changes nothing.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tokio::net::TcpSocket;

use super::{contents, on_sqlite, run};
use crate::support::{Setup, TestApp};

/// With the flags that the test gives, on a machine whose own kernel is no fault.
async fn doctor(setup: &Setup, flags: &[&str]) -> super::Said {
    run(setup, &[&["doctor", "--isolate", "false"], flags].concat()).await
}

#[track_caller]
fn assert_line(report: &str, mark: &str, text: &str) {
    let is_it = |line: &str| line.trim_start().starts_with(mark) && line.contains(text);
    assert!(report.lines().any(is_it), "no {mark} with {text} in:\n{report}");
}

#[tokio::test]
async fn a_running_backend_is_found_in_order() {
    let app = TestApp::start().await;
    let report = run(&app.setup, &["doctor", "--public-url", &app.url]).await;
    let is_confined = app.admin.get("capabilities").await.json["isolation"]["files"] == true;
    let report = if is_confined { report.succeeds() } else { report.fails_with("Landlock") };
    for text in
        ["python3: Python 3.", "node: v", "current schema", "master key fits", "as Toolyard"]
    {
        assert_line(&report, "ok", text);
    }
}

#[tokio::test]
async fn it_makes_no_sqlite_database_and_changes_none() {
    let setup = on_sqlite().await;
    let report = doctor(&setup, &[]).await.succeeds();
    assert_line(&report, "warning", "The first start makes one");
    assert_line(&report, "warning", "Isolation is off");
    assert!(contents(setup.folder.path()).is_empty());

    let setup = setup.start().await.stop("TERM").await;
    let before = contents(setup.folder.path());
    doctor(&setup, &[]).await.succeeds();
    assert!(contents(setup.folder.path()) == before);
}

#[tokio::test]
async fn a_runtime_that_is_missing_or_broken_is_named() {
    let setup = Setup::new().await;
    let bin = setup.folder.path().join("bin");
    fs::create_dir(&bin).unwrap();
    fs::write(bin.join("npm"), "#!/bin/sh\necho 'its own words' >&2; exit 1").unwrap();
    fs::set_permissions(bin.join("npm"), fs::Permissions::from_mode(0o755)).unwrap();
    let setup = setup.with_variable("PATH", bin.to_str().unwrap());
    let report = doctor(&setup, &[]).await.fails_with("3 faults");
    assert_line(&report, "FAULT", "Install Python 3.9+");
    assert_line(&report, "FAULT", "Install Node.js 20+");
    assert_line(&report, "FAULT", "npm is installed, but fails");
    assert_line(&report, "its own words", "");
    assert_line(&report, "warning", "Install uv");
}

#[tokio::test]
async fn a_wrong_key_and_a_newer_or_damaged_sqlite_file_are_faults() {
    let setup = on_sqlite().await.start().await.stop("TERM").await;
    let (key, file) = (setup.data_dir().join("master.key"), setup.data_dir().join("toolyard.db"));
    fs::set_permissions(&key, fs::Permissions::from_mode(0o644)).unwrap();
    assert_line(&doctor(&setup, &[]).await.succeeds(), "warning", "chmod 600");
    fs::write(&key, "another key of more than 32 characters").unwrap();
    doctor(&setup, &[]).await.fails_with("is not the one that sealed this database");
    fs::remove_file(&key).unwrap();
    doctor(&setup, &[]).await.fails_with("The master key is missing");

    let mut bytes = fs::read(&file).unwrap();
    setup.run_sql("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1".into()).await;
    doctor(&setup, &[]).await.fails_with("A newer version of Toolyard");
    bytes[10 * 4096..11 * 4096].fill(0xff);
    fs::write(&file, bytes).unwrap();
    doctor(&setup, &[]).await.fails_with("is damaged");
}

#[tokio::test]
async fn a_postgres_that_does_not_answer_is_a_fault_that_hides_its_password() {
    // Bound, so that the port stays ours, but not listening.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = closed.local_addr().unwrap();
    let url = format!("postgres://yard:hunter2@{address}/yard");
    let report = doctor(&Setup::new().await, &["--database-url", &url]).await;
    assert!(!report.fails_with("--database-url").contains("hunter2"));
}

#[tokio::test]
async fn a_public_url_that_leads_nowhere_or_elsewhere_is_a_fault() {
    let app = TestApp::start().await;
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let nowhere = format!("http://{}", closed.local_addr().unwrap());
    let (own, unknown_path) = (app.url.trim_start_matches("http://"), format!("{}/sub", app.url));
    for (url, listen, advice) in [
        (&nowhere, own, "check the name, the proxy and its certificate"),
        (&nowhere, nowhere.trim_start_matches("http://"), "start Toolyard"),
        (&app.setup.remote.url, own, "not as Toolyard's API"),
        (&unknown_path, own, "passes /sub/api/v1 on"),
    ] {
        doctor(&app.setup, &["--public-url", url, "--listen", listen]).await.fails_with(advice);
    }
}
