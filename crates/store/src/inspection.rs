//! Reads a database as it is at one moment, without its key, and neither makes nor migrates it.

use sqlx::{Any, Executor, Transaction};

use crate::database::{self, Database};
use crate::{Config, Error, Result, SCHEMA_VERSION, Store, schema};

/// SQLite's transactions are snapshots by themselves. A backup takes as long as its disk does.
const POSTGRES_SETTINGS: &str = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0;";

pub struct Inspection {
    database: Database,
    pub(crate) sql: Transaction<'static, Any>,
    pub schema_version: i64,
    pub key_fingerprint: String,
}

impl Inspection {
    /// None where Toolyard has never started. A database from a newer version is refused.
    pub async fn begin(config: &Config) -> Result<Option<Self>> {
        let Some(database) = Database::connect_existing(config).await? else { return Ok(None) };
        let taken = Self::of(database.clone()).await;
        if !matches!(taken, Ok(Some(_))) {
            database.pool.close().await;
        }
        taken
    }

    async fn of(database: Database) -> Result<Option<Self>> {
        let mut sql = database.pool.begin().await?;
        if database.is_shared {
            sql.execute(POSTGRES_SETTINGS).await?;
        }
        if !schema::has_migrations(&mut sql).await? {
            return Ok(None);
        }
        let latest = sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations");
        let schema_version = match latest.fetch_one(&mut *sql).await? {
            0 => return Ok(None),
            version if version > SCHEMA_VERSION => return Err(database::too_new()),
            version => version,
        };
        let fingerprint = sqlx::query_scalar("SELECT fingerprint FROM master_key");
        let fingerprint = fingerprint.fetch_optional(&mut *sql).await?;
        Ok(fingerprint.map(|key_fingerprint| Self {
            database,
            sql,
            schema_version,
            key_fingerprint,
        }))
    }

    /// Reads every page of a SQLite file. PostgreSQL looks after its own.
    pub async fn check(&mut self) -> Result<()> {
        if self.database.is_shared {
            return Ok(());
        }
        let check = sqlx::query_scalar("PRAGMA quick_check(1)");
        let verdict: String = check.fetch_one(&mut *self.sql).await?;
        if verdict == "ok" { Ok(()) } else { Err(Error::Setup(verdict)) }
    }

    pub async fn close(self) {
        drop(self.sql);
        self.database.pool.close().await;
    }
}

impl Store {
    /// For a command that has no business making a database where there is none.
    pub async fn open_existing(config: &Config) -> Result<Self> {
        Inspection::begin(config).await?.ok_or_else(|| config.no_database())?.close().await;
        Self::open(config).await
    }
}

impl Config {
    pub fn no_database(&self) -> Error {
        let place = self.database_name();
        Error::Setup(format!(
            "There is no Toolyard database at {place} (see --data-dir and --database-url)."
        ))
    }
}
