//! Sealing, the master key and its rotation.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use toolyard_store::{Config, DataLock, Error, SavedServer, Store, rotate_key};
use toolyard_testing::TestDatabase;

use crate::support::{TestStore, commit, stdio};

const KEY: &str = "a master key of more than 32 characters";
const NEW_KEY: &str = "another master key, just as long as it";

async fn fill(test: &TestStore, name: &str) -> SavedServer {
    let transport = stdio(json!({ "TOKEN": "literal-token" }));
    let server = test.create(json!({ "name": name, "transport": transport })).await;
    test.see_tools(&server, &["tool"]).await;
    test.create_secret(name, json!({ "key": "secret-value" })).await;
    server
}

async fn assert_opens(config: &Config, server: &SavedServer) {
    let store = Store::open(config).await.unwrap();
    let record = &server.record;
    assert_eq!(store.server(&record.id).await.unwrap().record.transport, record.transport);
    assert_eq!(store.known_tools(&record.id).await.unwrap().len(), 1);
    assert!(store.secret_values(&record.name).await.unwrap().is_some());
    store.close().await;
}

async fn assert_refused_untouched(test: &TestStore, config: &Config, cause: &str) {
    let before = test.files();
    let message = Store::open(config).await.err().expect("it opened").to_string();
    assert!(message.contains(cause), "{message}");
    assert!(test.files() == before, "the data folder changed");
}

fn with_key(config: &Config, key: Option<&str>) -> Config {
    Config { master_key: key.map(Into::into), ..config.clone() }
}

#[tokio::test]
async fn the_folder_and_its_files_are_owner_only() {
    let test = TestStore::new().await;
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(test.config.data_dir.clone()), 0o700);
    assert_eq!(test.path("toolyard.db-wal").exists(), !test.store.is_shared());
    assert!(test.files().into_keys().all(|path| mode(path) == 0o600));
}

#[tokio::test]
async fn a_wrong_or_missing_key_is_refused_and_changes_nothing() {
    let test = TestStore::new().await;
    let server = fill(&test, "one").await;
    test.store.close().await;
    let key = fs::read_to_string(test.path("master.key")).unwrap();
    assert_refused_untouched(
        &test,
        &with_key(&test.config, Some(KEY)),
        "TOOLYARD_MASTER_KEY is not the",
    )
    .await;
    assert_refused_untouched(&test, &with_key(&test.config, Some("short")), "too short").await;
    fs::write(test.path("master.key"), KEY).unwrap();
    assert_refused_untouched(&test, &test.config, "master.key is not the one").await;
    fs::remove_file(test.path("master.key")).unwrap();
    assert_refused_untouched(&test, &test.config, "is missing").await;

    assert_opens(&with_key(&test.config, Some(&key)), &server).await;
    fs::write(test.path("master.key"), format!("\u{feff} {}\r\n", key.trim())).unwrap();
    assert_opens(&test.config, &server).await;
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let test = TestStore::new().await;
    test.store.close().await;
    test.run_sql(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         SELECT 9999, 'later', TRUE, checksum, 0 FROM _sqlx_migrations WHERE version = 1",
    )
    .await;
    assert_refused_untouched(&test, &test.config, "newer version").await;
}

#[tokio::test]
async fn a_sealed_value_does_not_open_in_another_row() {
    let test = TestStore::new().await;
    let (one, two) = (fill(&test, "one").await, fill(&test, "two").await);
    test.run_sql(
        "UPDATE server_transports SET sealed = (SELECT sealed FROM server_transports
             JOIN servers ON servers.id = server_transports.id WHERE name = 'one')",
    )
    .await;
    assert!(test.store.server(&one.record.id).await.is_ok());
    assert!(matches!(test.store.server(&two.record.id).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn neither_plaintext_nor_a_replaced_value_stays_in_the_sqlite_file() {
    let test = TestStore::on(None, None).await;
    let (edited, deleted) = (fill(&test, "edited").await, fill(&test, "deleted").await);
    let old = test.ciphertexts().await;
    assert_eq!(test.on_disk(&old).len(), 6);
    assert!(test.on_disk(&["literal-token".into(), "secret-value".into()]).is_empty());

    let secrets = test.store.secrets().await.unwrap();
    test.update(&edited, json!({ "name": "edited" })).await.unwrap();
    commit!(test, delete_server(&deleted.record.id)).await.unwrap();
    commit!(test, delete_secret(&secrets[0].id)).await.unwrap();
    let edit = crate::support::parse(json!({ "entries": { "key": "a longer value than before" } }));
    commit!(test, update_secret(&secrets[1].id, edit)).await.unwrap();
    assert_eq!(test.on_disk(&old), Vec::<&String>::new());
}

#[tokio::test]
async fn rotation_reseals_everything_and_leaves_nothing_for_the_old_key() {
    let test = TestStore::new().await;
    let first = fill(&test, "first").await;
    let mut change = test.store.begin().await.unwrap();
    for n in 0..250 {
        change
            .create_server(crate::support::server(json!({ "name": n.to_string() })))
            .await
            .unwrap();
    }
    change.commit().await.unwrap();
    let mut old = test.ciphertexts().await;
    let old_key = fs::read_to_string(test.path("master.key")).unwrap();
    test.store.close().await;

    rotate_key(&test.config, None).await.unwrap();
    old.push(old_key.clone());
    assert_eq!(test.on_disk(&old), Vec::<&String>::new());
    assert_opens(&test.config, &first).await;
    assert_refused_untouched(&test, &with_key(&test.config, Some(&old_key)), "not the one").await;
}

#[tokio::test]
async fn a_rotation_that_lacks_the_url_of_postgres_keeps_its_key() {
    let test = TestStore::on(Some(TestDatabase::new()), None).await;
    let server = fill(&test, "one").await;
    test.store.close().await;
    let sqlite = Config { database_url: None, ..test.config.clone() };
    Store::open(&sqlite).await.unwrap().close().await;
    for new_key in [None, Some(NEW_KEY.into())] {
        let refusal = rotate_key(&sqlite, new_key).await.unwrap_err().to_string();
        assert!(refusal.contains("also the key of a PostgreSQL database"), "{refusal}");
    }
    assert_opens(&test.config, &server).await;
}

#[tokio::test]
async fn a_rotation_makes_no_sqlite_file_where_there_is_none() {
    let test = TestStore::on(None, None).await;
    let server = fill(&test, "one").await;
    test.store.close().await;
    let folder = tempfile::tempdir().unwrap();
    let mistyped = format!("sqlite://{}/yard.db", folder.path().display());
    let config = Config { database_url: Some(mistyped), ..test.config.clone() };
    let refusal = rotate_key(&config, None).await.unwrap_err().to_string();
    assert!(refusal.contains("There is no Toolyard database"), "{refusal}");
    assert_opens(&test.config, &server).await;
}

#[tokio::test]
async fn a_rotation_that_stops_before_its_commit_changes_nothing() {
    let test = TestStore::new().await;
    let server = fill(&test, "one").await;
    // Secrets come last, so this stops the rotation with the transports already resealed.
    test.run_sql("INSERT INTO secrets VALUES ('z', 'z', 'z', '[]', 0, 'damaged')").await;
    test.store.close().await;
    assert!(matches!(rotate_key(&test.config, None).await, Err(Error::Damaged(_))));
    assert!(test.path("master.key.next").exists());
    assert_opens(&test.config, &server).await;

    test.run_sql("DELETE FROM secrets WHERE id = 'z'").await;
    rotate_key(&test.config, None).await.unwrap();
    assert_opens(&test.config, &server).await;
}

#[tokio::test]
async fn a_rotation_that_stops_after_its_commit_is_finished_by_the_next_start() {
    let test = TestStore::new().await;
    let server = fill(&test, "one").await;
    test.store.close().await;
    let old_key = fs::read(test.path("master.key")).unwrap();
    rotate_key(&test.config, None).await.unwrap();
    fs::rename(test.path("master.key"), test.path("master.key.next")).unwrap();
    fs::write(test.path("master.key"), &old_key).unwrap();

    assert_opens(&test.config, &server).await;
    assert!(!test.path("master.key.next").exists());
    assert_ne!(fs::read(test.path("master.key")).unwrap(), old_key);
}

#[tokio::test]
async fn a_key_from_a_variable_is_rotated_without_touching_the_disk() {
    let test = TestStore::with_key(Some(KEY)).await;
    let server = fill(&test, "one").await;
    test.store.close().await;
    let message = rotate_key(&test.config, None).await.unwrap_err().to_string();
    assert!(message.contains("TOOLYARD_NEW_MASTER_KEY"), "{message}");
    for _also_when_repeated in 0..2 {
        rotate_key(&test.config, Some(NEW_KEY.into())).await.unwrap();
        assert_opens(&with_key(&test.config, Some(NEW_KEY)), &server).await;
    }
    assert!(test.on_disk(&[KEY.into(), NEW_KEY.into()]).is_empty());
}

#[tokio::test]
async fn a_running_store_never_writes_under_a_retired_key() {
    let test = TestStore::new().await;
    let lock = DataLock::take(&test.config).unwrap();
    let message = rotate_key(&test.config, None).await.unwrap_err().to_string();
    assert!(message.contains("Stop it first"), "{message}");
    drop(lock);
    rotate_key(&test.config, None).await.unwrap();
    let message = test.store.begin().await.err().expect("it began").to_string();
    assert!(message.contains("was rotated"), "{message}");
}
