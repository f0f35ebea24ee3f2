//! The database URL, the master key and the first admin, when replicas start.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use toolyard_testing::TestDatabase;
use url::Url;

use super::{MASTER_KEY, Replicas, on};
use crate::support::{PASSWORD, Setup, TestApp, python};

async fn refusal(setup: &Setup, command: &str) -> String {
    let output = setup.run(command).await;
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn either_replicas_link_makes_the_one_first_admin_at_the_other() {
    let Replicas { a, b, .. } = &Replicas::start().await;
    let set_up = async |at: &TestApp, by: &TestApp, name| {
        let admin = json!({ "token": by.setup_token(), "username": name, "password": PASSWORD });
        at.anonymous().post("setup", admin).await.status
    };
    let statuses = tokio::join!(set_up(a, b, "one"), set_up(b, a, "two"));
    assert!([(201, 403), (403, 201)].contains(&statuses), "{statuses:?}");
}

#[tokio::test]
async fn a_replica_without_the_first_ones_key_is_refused_with_advice() {
    let database = TestDatabase::new();
    let first = on(&database.url).await.start().await;
    let second = on(&database.url).await;
    let message = refusal(&second, "serve").await;
    assert!(message.contains("is missing") && message.contains("Every replica needs"), "{message}");
    assert!(!second.data_dir().join("master.key").exists());
    let second = second.with("MASTER_KEY", MASTER_KEY);
    assert!(refusal(&second, "serve").await.contains("is not the one"));

    let key = fs::read_to_string(first.setup.data_dir().join("master.key")).unwrap();
    let path = first.add_server("Sealed", python("def one(): return 1")).await;
    second.with("MASTER_KEY", &key).start().await.admin.get(&path).await.expect(200);
}

#[tokio::test]
async fn the_key_is_rotated_only_once_every_replica_has_stopped() {
    let database = TestDatabase::new();
    let Replicas { a, b, .. } = Replicas::start_on(&database.url).await;
    let path = a.add_server("Sealed", python("def one(): return 1")).await;
    let new_key = MASTER_KEY.repeat(2);
    let a = a.stop("TERM").await.with("NEW_MASTER_KEY", &new_key);
    assert!(refusal(&a, "rotate-key").await.contains("Stop every replica first"));

    let b = b.stop("TERM").await;
    assert!(a.run("rotate-key").await.status.success());
    assert!(refusal(&b, "serve").await.contains("is not the one"));
    b.with("MASTER_KEY", &new_key).start().await.admin.get(&path).await.expect(200);
}

#[tokio::test]
async fn a_url_that_does_not_work_is_explained_without_its_password() {
    let database = TestDatabase::new();
    let url = Url::parse(&database.url).unwrap();
    let (port, path) = (url.port().unwrap(), url.path());
    let at = |password: &str, rest: &str| format!("postgres://toolyard:{password}@127.0.0.1{rest}");
    let cases = [
        (at("hush", &format!(":{port}{path}")), "password authentication failed"),
        (at(url.password().unwrap(), &format!(":{port}/none")), "\"none\" does not exist"),
        (at("hush", ":1/yard"), "Cannot connect to PostgreSQL"),
        (at("hush", ":1/yard?pasword=hush"), "only the parameters"),
        (at("hush#hush", ":1/yard"), "# as %23"),
        (at("hush/hush", ":1/yard"), "/ as %2F"),
        ("mysql://toolyard:hush@127.0.0.1:1/yard".to_owned(), "or a PostgreSQL database"),
    ];
    for (given, cause) in cases {
        let message = refusal(&on(&given).await, "serve").await;
        assert!(message.contains(cause), "{message}");
        assert!(
            !message.contains("hush") && !message.contains(url.password().unwrap()),
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_child_is_told_nothing_of_the_database() {
    let database = TestDatabase::new();
    let app = on(&database.url).await.with_variable("PGPASSWORD", "hush").start().await;
    let path =
        app.add_server("Child", python("import os\ndef all(): return str(os.environ)")).await;
    let told =
        app.admin.post(&format!("{path}/tools/call"), json!({ "tool": "all" })).await.output();
    assert!(
        told.contains("PATH") && !told.contains("postgres://") && !told.contains("hush"),
        "{told}"
    );
}

#[tokio::test]
async fn a_malformed_password_file_is_not_quoted() {
    let setup = on("postgres://toolyard@127.0.0.1:1/yard").await;
    let file = setup.folder.path().join("pgpass");
    fs::write(&file, "hush\n").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    let message = refusal(&setup.with_variable("PGPASSFILE", "pgpass"), "serve").await;
    assert!(message.contains("Cannot connect") && !message.contains("hush"), "{message}");
}
