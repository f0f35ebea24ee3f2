//! A full disk refuses writes and harms nothing, and they work again once there is room.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use super::{assert_intact, names, on_sqlite, serve_through};
use crate::support::TestApp;

/// Adds secrets until several in a row have been refused. Gives the names of those that were not.
async fn fill(app: &TestApp) -> Vec<String> {
    let (mut kept, mut refusals) = (Vec::new(), 0);
    for number in 100..400 {
        let name = format!("s{number}");
        let secret = json!({ "name": name, "entries": { "key": "x".repeat(30_000) } });
        let reply = app.admin.post("secrets", secret).await;
        if reply.status == 201 {
            kept.push(name);
            continue;
        }
        assert!(reply.problem(507, "storage_full")["detail"].as_str().unwrap().contains("disk"));
        refusals += 1;
        // More than there are connections, each of which must get over its failure.
        if refusals == 12 {
            assert!(!kept.is_empty());
            assert_eq!(names(app, "secrets").await, kept);
            return kept;
        }
    }
    panic!("the disk never filled");
}

/// Writes again, and checks a copy of the files as a crash would leave them.
async fn assert_recovers(app: TestApp, data_dir: &Path, mut kept: Vec<String>) {
    for number in 900..912 {
        kept.push(format!("s{number}"));
        app.add_secret(&format!("s{number}"), &"x".repeat(30_000)).await;
    }
    let copy = on_sqlite().await;
    fs::create_dir(copy.data_dir()).unwrap();
    for file in ["toolyard.db", "toolyard.db-wal", "master.key"] {
        fs::copy(data_dir.join(file), copy.data_dir().join(file)).unwrap();
    }
    app.stop("TERM").await;
    assert_intact(&copy.data_dir()).await;
    assert_eq!(names(&copy.start().await, "secrets").await, kept);
}

#[tokio::test]
async fn sqlite_at_the_limit_on_file_size() {
    let app = on_sqlite().await.start().await;
    let limit = |current| {
        let pid = Pid::from_raw(app.pid() as i32);
        prlimit(pid, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();
    };
    let data_dir = app.setup.data_dir();
    let log_bytes = fs::metadata(data_dir.join("toolyard.db-wal")).unwrap().len();
    limit(Some(log_bytes + (1 << 20)));
    let kept = fill(&app).await;
    limit(None);
    assert_recovers(app, &data_dir, kept).await;
}

/// The small disk is mounted in namespaces of the backend's own, which some systems forbid.
#[tokio::test]
async fn sqlite_on_a_small_disk() {
    let setup = on_sqlite().await;
    fs::create_dir(setup.data_dir()).unwrap();
    let mount = "mount -t tmpfs -o size=12m tmpfs toolyard-data";
    let mut trial = std::process::Command::new("unshare");
    trial.args(["-Urm", "sh", "-c", mount]).current_dir(setup.folder.path());
    if !trial.status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this user cannot mount a tmpfs");
    }
    let script = format!(r#"{mount} && exec "$0" "$@""#);
    let command = serve_through(&setup, "unshare", &["-Urm", "sh", "-c", &script]);
    let app = setup.start_as(command).await;

    let data_dir = PathBuf::from(format!("/proc/{}/cwd/toolyard-data", app.pid()));
    fs::write(data_dir.join("ballast"), vec![0; 9 << 20]).unwrap();
    let kept = fill(&app).await;
    fs::remove_file(data_dir.join("ballast")).unwrap();
    assert_recovers(app, &data_dir, kept).await;
}
