//! Starting, stopping, restarting and rotating the key.

use std::process::Output;

use serde_json::json;

use crate::support::{Setup, TestApp, python, signal, stdio, wait_until};

#[track_caller]
fn assert_refused(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(message.contains(cause), "{message}");
}

/// Gives the process id of a script that has just been started.
async fn start_child(app: &TestApp) -> (String, String) {
    let path = app.add_server("Child", python("import os\ndef pid(): return os.getpid()")).await;
    let reply = app.admin.post(&format!("{path}/tools/call"), json!({ "tool": "pid" })).await;
    let pid = reply.output();
    assert!(signal("0", &pid));
    (path, pid)
}

#[tokio::test]
async fn a_crash_loses_no_record_and_no_session() {
    let app = TestApp::start().await;
    app.add_user("ada", "developer").await;
    let reply = app.anonymous().sign_in("ada", crate::support::PASSWORD).await;
    let path = app.add_server("Kept", stdio("x")).await;
    let record = app.admin.get(&path).await.json;
    let app = app.crash().await.start().await;
    let ada = app.anonymous().header("cookie", &reply.cookie("toolyard_session"));
    assert_eq!(ada.get(&path).await.expect(200).json, record);
}

#[tokio::test]
async fn a_signal_stops_the_children() {
    for name in ["TERM", "INT"] {
        let app = TestApp::start().await;
        let (_, pid) = start_child(&app).await;
        app.stop(name).await;
        assert!(!signal("0", pid), "a child outlived SIG{name}");
    }
}

#[tokio::test]
async fn deleting_a_server_stops_its_child() {
    let app = TestApp::start().await;
    let (path, pid) = start_child(&app).await;
    app.admin.delete(&path).await.expect(204);
    wait_until("the child ends", async || !signal("0", &pid)).await;
}

#[tokio::test]
async fn a_running_backend_keeps_its_folder_to_itself() {
    let app = TestApp::start().await;
    for command in ["serve", "rotate-key"] {
        assert_refused(&app.setup.run(command).await, "Another Toolyard process is using");
    }
}

#[tokio::test]
async fn a_sqlite_file_is_served_once_whichever_folder_leads_to_it() {
    let app = Setup::new().await.with("DATABASE_URL", "").start().await;
    let database = format!("sqlite://{}/toolyard.db", app.setup.data_dir().display());
    let elsewhere = Setup::new().await.with("DATABASE_URL", &database).with("DATA_DIR", ".");
    for command in ["serve", "rotate-key"] {
        assert_refused(&elsewhere.run(command).await, "toolyard.db. Stop it first.");
    }
}

#[tokio::test]
async fn rotated_secrets_still_work_and_the_old_key_does_not() {
    let app = TestApp::start().await;
    app.add_secret("api", "the value").await;
    let path =
        app.add_server("Remote", app.setup.remote.transport("mcp", "${secret:api/key}")).await;
    let setup = app.stop("TERM").await;
    let old_key = std::fs::read_to_string(setup.data_dir().join("master.key")).unwrap();
    assert!(setup.run("rotate-key").await.status.success());

    let app = setup.start().await;
    app.admin.get(&format!("{path}/tools")).await.expect(200);
    assert_eq!(app.setup.remote.last_credential().unwrap(), "the value");
    let setup = app.stop("TERM").await.with("MASTER_KEY", &old_key);
    assert_refused(&setup.run("serve").await, "is not the one that sealed this database");
}

#[tokio::test]
async fn a_bad_setting_stops_the_start_and_names_the_cause() {
    let taken = Setup::new().await;
    let cases = [
        ("LISTEN", taken.remote.url.trim_start_matches("http://"), "Cannot listen on"),
        ("PUBLIC_URL", "tools.example", "starts with http://"),
        ("DATABASE_URL", "sqlite::memory:", "must name a SQLite file"),
        ("MASTER_KEY", "short", "too short"),
    ];
    for (name, value, cause) in cases {
        assert_refused(&Setup::new().await.with(name, value).run("serve").await, cause);
    }
    assert_refused(&taken.run("rotate-key").await, "There is no data folder");
}

#[tokio::test]
async fn the_limits_on_children_are_settings() {
    let setup = Setup::new().await.with("LIVE_SERVERS", "3").with("ISOLATE", "false");
    let isolation = &setup.start().await.anonymous().get("capabilities").await.json["isolation"];
    assert_eq!((&isolation["liveServers"], &isolation["files"]), (&json!(3), &json!(false)));
}

#[tokio::test]
async fn a_rotation_from_elsewhere_stops_writes_and_only_the_log_says_why() {
    let app = TestApp::start().await;
    app.setup.run_sql("UPDATE master_key SET fingerprint = 'another'".to_owned()).await;
    let reply = app.admin.post("secrets", json!({ "name": "s", "entries": { "k": "v" } })).await;
    assert!(!reply.problem(500, "internal").to_string().contains("rotated"));
    assert!(app.setup.log().contains("The master key was rotated"));
}
