//! What processes on one database share, and what must be alike on both databases.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, Weak};
use std::task::Poll;
use std::time::{Duration, SystemTime};

use futures::future::{BoxFuture, join_all};
use serde_json::json;
use tokio::sync::Notify;
use toolyard_api::Role;
use toolyard_store::{Charge, Config, Listener, Store, Touched};
use toolyard_testing::TestDatabase;

use crate::support::{TestStore, commit, parse, server};

const MINUTE: Duration = Duration::from_secs(60);

/// The ids of the records that it has heard of, with `*` for everything.
#[derive(Default)]
struct Ear(Mutex<Vec<String>>, Notify);

impl Listener for Ear {
    fn committed<'a>(&'a self, touched: &'a Touched) -> BoxFuture<'a, ()> {
        let all = touched.everything.then(|| "*".to_owned());
        self.0.lock().unwrap().extend(touched.records.iter().cloned().chain(all));
        self.1.notify_one();
        Box::pin(async {})
    }

    fn fell_behind(&self) {}
}

impl Ear {
    async fn on(store: &Store) -> Arc<Self> {
        let ear = Arc::new(Self::default());
        store.set_listener(Arc::downgrade(&ear) as Weak<dyn Listener>);
        store.follow().await.unwrap();
        ear
    }

    async fn hears(&self, count: usize) -> Vec<String> {
        while self.0.lock().unwrap().len() < count {
            tokio::time::timeout(2 * MINUTE, self.1.notified()).await.unwrap();
        }
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

#[tokio::test]
async fn each_process_hears_of_each_change_once_and_of_a_gap() {
    let test = TestStore::new().await;
    let other = Store::open(&test.config).await.unwrap();
    let (own, others) = (Ear::on(&test.store).await, Ear::on(&other).await);
    let first = test.create(json!({ "name": "first" })).await.record.id;
    assert_eq!(others.hears(1).await, [&*first]);
    let mut change = other.begin().await.unwrap();
    let second = change.create_server(server(json!({ "name": "second" }))).await;
    change.commit().await.unwrap();
    assert_eq!(own.hears(2).await, [first, second.unwrap().record.id]);

    test.run_sql("DELETE FROM changes").await;
    assert_eq!(own.hears(1).await, ["*"]);
}

#[tokio::test]
async fn a_commit_is_heard_of_wherever_its_caller_leaves_it() {
    let test = TestStore::new().await;
    let ear = Ear::on(&test.store).await;
    for waits in 0.. {
        let mut change = test.store.begin().await.unwrap();
        let made = change.create_server(server(json!({ "name": format!("s{waits}") }))).await;
        let (id, mut committing, mut left) =
            (made.unwrap().record.id, Box::pin(change.commit()), waits);
        let has_ended = poll_fn(|context| match committing.as_mut().poll(context) {
            Poll::Pending if left > 0 => {
                left -= 1;
                Poll::Pending
            }
            outcome => Poll::Ready(outcome.is_ready()),
        })
        .await;
        drop(committing);
        // The next writer gets its turn once that one has committed or rolled back.
        test.store.begin().await.unwrap().commit().await.unwrap();
        if test.store.server(&id).await.is_ok() {
            assert_eq!(ear.hears(1).await, [id]);
        }
        if has_ended {
            break;
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn following_changes_lets_sqlites_other_connections_go() {
    let test = TestStore::on(None, None).await;
    let _ear = Ear::on(&test.store).await;
    let log = test.path("toolyard.db-wal").canonicalize().unwrap();
    let connections = || {
        let files = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        files.filter(|file| file.path().read_link().is_ok_and(|path| path == log)).count()
    };
    join_all((0..20).map(|_| test.store.users())).await;
    assert!(connections() > 1);
    let idling = async {
        while connections() > 1 {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    tokio::time::timeout(3 * MINUTE, idling).await.unwrap();
}

#[tokio::test]
async fn a_lease_has_one_holder_until_it_is_released_or_lapses() {
    let TestStore { store, .. } = &TestStore::new().await;
    let tries = join_all((0..8).map(|_| store.lease("work", 60 * MINUTE))).await;
    let mut held: Vec<_> = tries.into_iter().filter_map(Result::unwrap).collect();
    assert_eq!(held.len(), 1);
    store.release(held.remove(0)).await;

    let lapsed = store.lease("work", Duration::ZERO).await.unwrap().unwrap();
    assert!(store.lease("work", 60 * MINUTE).await.unwrap().is_some());
    store.release(lapsed).await;
    assert!(store.lease("work", MINUTE).await.unwrap().is_none());
}

#[tokio::test]
async fn an_allowance_is_never_overdrawn_and_comes_back_with_time() {
    let TestStore { store, .. } = &TestStore::new().await;
    let now = SystemTime::now();
    let spend = async |minutes: u32, at| {
        let charge = Charge { cost: MINUTE * minutes, credit: 3 * MINUTE };
        store.spend("calls", charge, at).await.unwrap()
    };
    assert_eq!(spend(4, now).await, Err(MINUTE));
    let spent = join_all((0..8).map(|_| spend(1, now))).await;
    assert_eq!(spent.iter().filter(|spent| spent.is_ok()).count(), 3);
    assert_eq!(spend(2, now + MINUTE).await, Err(MINUTE));
    assert_eq!(spend(1, now + MINUTE).await, Ok(()));
}

#[tokio::test]
async fn names_sort_by_their_code_points_whatever_the_locale() {
    let test = TestStore::new().await;
    let names = ["a b", "a-c", "a_a", "ab", "z", "é", "あ"];
    for name in names.iter().rev() {
        commit!(test, create_user(name, Role::Viewer, "hash")).await.unwrap();
        test.create(json!({ "name": name })).await;
    }
    let users = test.store.users().await.unwrap();
    assert_eq!(users.iter().map(|user| &user.username).collect::<Vec<_>>(), names);
    let page = test.store.list_servers(&parse(json!({})), Role::Admin).await.unwrap();
    assert_eq!(page.items.iter().map(|server| &server.name).collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn of_replicas_that_start_together_on_postgres_one_makes_the_key() {
    let (database, folder) = (TestDatabase::new(), tempfile::tempdir().unwrap());
    let configs = ["a", "b", "c", "d"].map(|name| Config {
        data_dir: folder.path().join(name),
        database_url: Some(database.url.clone()),
        master_key: None,
    });
    let opened = join_all(configs.iter().map(Store::open)).await;
    assert_eq!(opened.iter().filter(|store| store.is_ok()).count(), 1);
    for (config, opened) in configs.iter().zip(opened) {
        assert_eq!(config.data_dir.join("master.key").exists(), opened.is_ok());
        let message = opened.err().map(|error| error.to_string());
        assert!(message.as_ref().is_none_or(|text| text.contains("same key")), "{message:?}");
    }
}

#[tokio::test]
async fn the_migrations_leave_no_text_column_to_the_locale_of_postgres() {
    let test = TestStore::on(Some(TestDatabase::new()), None).await;
    let select = sqlx::query_scalar(
        "SELECT concat(table_name, '.', column_name) FROM information_schema.columns
         JOIN information_schema.tables USING (table_schema, table_name)
         WHERE table_schema = current_schema() AND table_type = 'BASE TABLE'
             AND data_type <> 'bigint' AND collation_name IS DISTINCT FROM 'C'
             AND table_name <> '_sqlx_migrations'",
    );
    let columns: Vec<String> = select.fetch_all(&test.raw().await).await.unwrap();
    assert_eq!(columns, Vec::<String>::new());
}
