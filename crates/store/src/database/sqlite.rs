//! All that is particular to SQLite.

use std::path::PathBuf;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, Executor};

use crate::{Config, Error, Result, files};

/// A commit is on disk before it is acknowledged, and deleted content is overwritten with zeros.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;";

pub async fn pool(config: &Config) -> Result<AnyPool> {
    let url = url::Url::from_file_path(create_file(config)?).expect("a canonical path is absolute");
    let options = AnyPoolOptions::new()
        // One of them follows the changes.
        .max_connections(5)
        .min_connections(1)
        // Each connection has a thread and a page cache, which an idle backend gives back.
        .idle_timeout(Duration::from_secs(30))
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SETTINGS).await.map(drop) })
        });
    Ok(options.connect(&format!("sqlite://{}", url.path())).await?)
}

pub async fn erase_log(pool: &AnyPool) -> Result<()> {
    let (is_blocked,): (i64,) =
        sqlx::query_as("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(pool).await?;
    if is_blocked != 0 {
        tracing::warn!("a long read keeps replaced values in the write-ahead log for now");
    }
    Ok(())
}

pub async fn rewrite(pool: &AnyPool) -> Result<()> {
    // The working copy is as large as the database, so it must not be in memory.
    pool.execute("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY").await?;
    erase_log(pool).await
}

/// The path of the database with `suffix` added, the same whichever link leads to it.
pub fn beside(config: &Config, suffix: &str) -> Result<PathBuf> {
    let path = file(config)?;
    let mut name = path.canonicalize().unwrap_or(path).into_os_string();
    name.push(suffix);
    Ok(name.into())
}

pub fn exists(config: &Config) -> Result<bool> {
    let path = file(config)?;
    Ok(files::unless_missing(&path, path.metadata())?.is_some_and(|file| file.len() > 0))
}

fn file(config: &Config) -> Result<PathBuf> {
    let Some(url) = &config.database_url else { return Ok(config.data_dir.join("toolyard.db")) };
    match url.parse::<SqliteConnectOptions>() {
        Ok(options) if url.starts_with("sqlite:") && !url.contains(":memory:") => {
            Ok(options.get_filename().to_owned())
        }
        // The URL is not quoted, since it may hold a password.
        _ => Err(Error::Setup(
            "The database URL must name a SQLite file, as in sqlite:///srv/yard.db, or a \
             PostgreSQL database, as in postgres://user:password@host/name."
                .to_owned(),
        )),
    }
}

/// Creates the file owner-only, which SQLite copies for its log.
fn create_file(config: &Config) -> Result<PathBuf> {
    let path = file(config)?;
    // Closing a file drops the locks that this process's other connections hold on it.
    if !path.exists() {
        files::touch(&path)?;
    }
    path.canonicalize().map_err(Error::at(&path))
}
