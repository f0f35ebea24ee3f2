//! A store in a folder of its own, and short ways to fill it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use sqlx::AnyPool;
use tempfile::TempDir;
use toolyard_api::{Problem, Secret, SeenTool, ServerInput};
use toolyard_store::{Config, Error, Result, SavedServer, Sighting, Store};
use toolyard_testing::TestDatabase;

pub struct TestStore {
    pub store: Store,
    pub config: Config,
    _folder: TempDir,
    _database: Option<TestDatabase>,
}

/// Makes one write in a transaction of its own.
macro_rules! commit {
    ($test:expr, $method:ident($($argument:expr),*)) => {
        async {
            let mut change = $test.store.begin().await?;
            let outcome = change.$method($($argument),*).await?;
            change.commit().await.map(|()| outcome)
        }
    };
}
pub(crate) use commit;

impl TestStore {
    pub async fn new() -> Self {
        Self::with_key(None).await
    }

    pub async fn with_key(key: Option<&str>) -> Self {
        Self::on(TestDatabase::if_chosen(), key).await
    }

    /// With no database, it is on SQLite.
    pub async fn on(database: Option<TestDatabase>, key: Option<&str>) -> Self {
        let database_url = database.as_ref().map(|database| database.url.clone());
        let folder = tempfile::tempdir().unwrap();
        let data_dir = folder.path().join("データ 100%?");
        let config = Config { data_dir, database_url, master_key: key.map(Into::into) };
        Self {
            store: Store::open(&config).await.unwrap(),
            config,
            _folder: folder,
            _database: database,
        }
    }

    pub async fn create(&self, fields: Value) -> SavedServer {
        commit!(self, create_server(server(fields))).await.unwrap()
    }

    pub async fn update(&self, saved: &SavedServer, fields: Value) -> Result<SavedServer> {
        commit!(self, update_server(&saved.record.id, server(fields))).await
    }

    pub async fn see_tools(&self, saved: &SavedServer, names: &[&str]) {
        commit!(self, record_sighting(saved, Sighting::Listed(&tools(names)))).await.unwrap();
    }

    pub async fn create_secret(&self, name: &str, entries: Value) -> Secret {
        let secret = parse(json!({ "name": name, "entries": entries }));
        commit!(self, create_secret(secret)).await.unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.config.data_dir.join(name)
    }

    /// A connection that goes around the store.
    pub async fn raw(&self) -> AnyPool {
        let url = url::Url::from_file_path(self.path("toolyard.db")).unwrap();
        let file = format!("sqlite://{}", url.path());
        AnyPool::connect(self.config.database_url.as_ref().unwrap_or(&file)).await.unwrap()
    }

    pub async fn run_sql(&self, sql: &'static str) {
        let pool = self.raw().await;
        sqlx::query(sql).execute(&pool).await.unwrap();
        pool.close().await;
    }

    pub async fn ciphertexts(&self) -> Vec<String> {
        let pool = self.raw().await;
        let sql = "SELECT sealed FROM server_transports UNION SELECT sealed FROM server_tools
                   UNION SELECT sealed FROM secrets";
        let sealed = sqlx::query_scalar(sql).fetch_all(&pool).await.unwrap();
        pool.close().await;
        sealed
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = std::fs::read_dir(&self.config.data_dir).unwrap().map(|e| e.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
    }

    /// Those of `texts` whose start is somewhere in the data folder's bytes.
    pub fn on_disk<'a>(&self, texts: &'a [String]) -> Vec<&'a String> {
        let bytes = self.files().into_values().collect::<Vec<_>>().concat();
        let all = String::from_utf8_lossy(&bytes);
        texts.iter().filter(|text| all.contains(&text[..text.len().min(32)])).collect()
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn server(mut fields: Value) -> ServerInput {
    fields.as_object_mut().unwrap().entry("transport").or_insert(stdio(json!({})));
    parse(fields)
}

pub fn stdio(env: Value) -> Value {
    json!({ "type": "stdio", "command": "weather", "env": env })
}

pub fn tools(names: &[&str]) -> Vec<SeenTool> {
    let tool = |name: &&str| SeenTool {
        name: name.to_string(),
        unmasked: None,
        digest: name.to_string(),
        definition: serde_json::value::to_raw_value(&json!({ "name": name })).unwrap(),
    };
    names.iter().map(tool).collect()
}

#[track_caller]
pub fn refusal<T>(outcome: Result<T>) -> Problem {
    match outcome {
        Err(Error::Refused(problem)) => *problem,
        Err(other) => panic!("failed instead of refusing: {other}"),
        Ok(_) => panic!("was not refused"),
    }
}
