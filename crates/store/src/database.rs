//! Connecting and migrating. All that differs between the two databases goes through here.

pub(crate) mod postgres;
pub(crate) mod sqlite;

use std::path::PathBuf;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Executor, SqlSafeStr};
use url::Position;

use crate::seal::Sealed;
use crate::{Config, Error, Result, files};

/// Each migration's name and SQL. Its place in the list, from 1, is its version.
const MIGRATIONS: &[(&str, &str)] = &[
    ("initial", include_str!("../migrations/0001_initial.sql")),
    ("serving", include_str!("../migrations/0002_serving.sql")),
    ("identity", include_str!("../migrations/0003_identity.sql")),
    ("upstream accounts", include_str!("../migrations/0004_upstream_accounts.sql")),
    ("agents", include_str!("../migrations/0005_agents.sql")),
    ("history", include_str!("../migrations/0006_history.sql")),
    ("watch", include_str!("../migrations/0007_watch.sql")),
    ("replicas", include_str!("../migrations/0008_replicas.sql")),
    ("lasting tools", include_str!("../migrations/0009_lasting_tools.sql")),
];

pub const SCHEMA_VERSION: i64 = MIGRATIONS.len() as i64;

#[derive(Clone)]
pub(crate) struct Database {
    pub pool: AnyPool,
    /// Whether it is PostgreSQL, which other replicas may be serving too.
    pub is_shared: bool,
}

impl Database {
    pub async fn connect(config: &Config) -> Result<Self> {
        files::create_folder(&config.data_dir)?;
        Self::open_pool(config).await
    }

    /// Creates neither a folder nor a file.
    pub async fn connect_existing(config: &Config) -> Result<Option<Self>> {
        if !config.is_postgres() && !sqlite::exists(config)? {
            return Ok(None);
        }
        Self::open_pool(config).await.map(Some)
    }

    async fn open_pool(config: &Config) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let pool = match config.postgres_url() {
            Some(url) => postgres::pool(url).await?,
            None => sqlite::pool(config).await?,
        };
        Ok(Self { pool, is_shared: config.is_postgres() })
    }

    /// On PostgreSQL the migrator holds a lock, so replicas that start together take turns.
    pub async fn migrate(&self) -> Result<()> {
        self.migrate_to(SCHEMA_VERSION, &mut *self.pool.acquire().await?).await
    }

    pub async fn migrate_to(&self, version: i64, sql: &mut AnyConnection) -> Result<()> {
        let migrations = (1..).zip(MIGRATIONS).map(|(version, &(name, sql))| {
            let sql = if self.is_shared { postgres::with_byte_order(sql) } else { sql.to_owned() };
            let sql = AssertSqlSafe(sql).into_sql_str();
            Migration::new(version, name.into(), MigrationType::Simple, sql, false)
        });
        let outcome = Migrator::with_migrations(migrations.collect())
            .run_direct(Some(version), sql, false)
            .await;
        outcome.map_err(|error| match error {
            MigrateError::VersionMissing(_) => too_new(),
            MigrateError::VersionMismatch(version) => Error::Setup(format!(
                "Another build of Toolyard wrote this database: its migration {version} differs."
            )),
            other => Error::Database(other.into()),
        })
    }

    /// Empties SQLite's write-ahead log, which holds earlier versions of pages.
    pub async fn erase_log(&self) -> Result<()> {
        if self.is_shared { Ok(()) } else { sqlite::erase_log(&self.pool).await }
    }

    /// Writes the files anew, so that not even the unused ends of pages hold a replaced value.
    pub async fn rewrite(&self) -> Result<()> {
        if !self.is_shared {
            return sqlite::rewrite(&self.pool).await;
        }
        let tables = Sealed::ALL.map(Sealed::table).join(", ");
        self.pool.execute(AssertSqlSafe(format!("VACUUM FULL {tables}"))).await?;
        Ok(())
    }
}

pub(crate) fn too_new() -> Error {
    Error::Setup("A newer version of Toolyard wrote this database. Upgrade to open it.".to_owned())
}

impl Config {
    /// For messages about a database that has been reached. It holds no credential.
    pub fn database_name(&self) -> String {
        match self.postgres_url().map(url::Url::parse) {
            Some(Ok(url)) => {
                format!("postgres://{}", &url[Position::BeforeHost..Position::AfterPath])
            }
            _ => sqlite::beside(self, "").unwrap_or_default().display().to_string(),
        }
    }

    pub fn is_postgres(&self) -> bool {
        self.postgres_url().is_some()
    }

    /// The files that hold the database or let their reader into it. They may lie outside the data
    /// folder.
    pub fn database_files(&self) -> Result<Vec<PathBuf>> {
        match self.postgres_url() {
            Some(url) => postgres::credential_files(url),
            None => ["", "-wal", "-shm"].iter().map(|end| sqlite::beside(self, end)).collect(),
        }
    }

    fn postgres_url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| postgres::is_url(url))
    }
}
