//! Finds the master key that a database was sealed with, or makes the first one.

use std::path::{Path, PathBuf};

use secrecy::ExposeSecret;
use sqlx::{Any, Executor};

use crate::database::Database;
use crate::seal::Key;
use crate::{Config, Error, Result, column, files};

const VARIABLE: &str = "TOOLYARD_MASTER_KEY";

impl Config {
    pub fn key_file(&self) -> PathBuf {
        self.data_dir.join("master.key")
    }

    /// Fails as a start would on the database with this fingerprint, or on a new one.
    pub fn check_key(&self, fingerprint: Option<&str>) -> Result<()> {
        match fingerprint {
            Some(fingerprint) => find(self, fingerprint).map(drop),
            None => configured(self).map(drop),
        }
    }
}

/// False when there is no key. Another key than the backup's is refused.
pub(crate) fn fits_backup(config: &Config, fingerprint: &str) -> Result<bool> {
    let Some(key) = configured(config)? else { return Ok(false) };
    if key.fingerprint == fingerprint {
        return Ok(true);
    }
    let file = config.key_file().display().to_string();
    let origin = if config.master_key.is_some() { VARIABLE } else { &file };
    Err(Error::Setup(format!(
        "The master key in {origin} is not the one that sealed this backup. Nothing was changed. \
         Supply the key that was in use when the backup was made."
    )))
}

/// Holds the new key from before a rotation commits until it has finished.
pub(crate) fn next_key_file(config: &Config) -> PathBuf {
    config.data_dir.join("master.key.next")
}

/// Is there once the key file has opened a PostgreSQL database.
fn postgres_mark(config: &Config) -> PathBuf {
    config.data_dir.join("master.key.postgres")
}

/// After a move, or a start with no database URL, a SQLite file has the same key. Rotating that one
/// would discard the only key of the database that matters.
pub(crate) fn refuse_if_file_serves_postgres(config: &Config) -> Result<()> {
    let (file, mark) = (config.key_file(), postgres_mark(config));
    if config.is_postgres() || !file.exists() || !mark.exists() {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "{} is also the key of a PostgreSQL database, which would be lost without it. Nothing was \
         changed. Give that database in --database-url, or remove {} if it is no longer used.",
        file.display(),
        mark.display()
    )))
}

/// Migrates the database and gives its key.
pub(crate) async fn unlock(database: &Database, config: &Config) -> Result<Key> {
    // This fails on a new database, which has no table yet. Any other fault recurs below.
    if let Ok(Some(fingerprint)) = stored_fingerprint(&database.pool).await {
        find(config, &fingerprint)?;
    }
    database.migrate().await?;
    let fingerprint = match stored_fingerprint(&database.pool).await? {
        Some(fingerprint) => fingerprint,
        None => settle_first(database, config).await?,
    };
    let found = find(config, &fingerprint)?;
    if database.is_shared && config.master_key.is_none() {
        files::touch(&postgres_mark(config))?;
    }
    match found {
        Found::Configured(key) => {
            // A crash may have come between a commit and this.
            database.erase_log().await?;
            Ok(key)
        }
        Found::Next(key) => {
            promote_next(database, config).await?;
            Ok(key)
        }
    }
}

/// Gives the fingerprint that holds, which is another replica's if that came first.
async fn settle_first(database: &Database, config: &Config) -> Result<String> {
    let given = configured(config)?;
    let is_generated = given.is_none();
    let key = given.map_or_else(|| generate(&config.key_file()), Ok)?;
    let insert = sqlx::query_scalar(
        "INSERT INTO master_key (id, fingerprint) VALUES (1, $1)
         ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING fingerprint",
    );
    let mut transaction = database.pool.begin().await?;
    let fingerprint = insert.bind(&key.fingerprint).fetch_one(&mut *transaction).await?;
    transaction.commit().await?;
    if is_generated && fingerprint != key.fingerprint {
        files::remove(&config.key_file())?;
    }
    Ok(fingerprint)
}

pub(crate) fn rotated() -> Error {
    Error::Setup("The master key was rotated. Restart Toolyard with the new key.".to_owned())
}

/// The last step of a rotation to a generated key.
pub(crate) async fn promote_next(database: &Database, config: &Config) -> Result<()> {
    database.rewrite().await?;
    files::rename(&next_key_file(config), &config.key_file())
}

pub(crate) fn generate(path: &Path) -> Result<Key> {
    let text = column::random_hex(32) + "\n";
    files::write(path, &text)?;
    Key::new(&text, "a new file")
}

enum Found {
    Configured(Key),
    /// A rotation was interrupted after its commit.
    Next(Key),
}

fn find(config: &Config, fingerprint: &str) -> Result<Found> {
    let fits = |key: &Key| key.fingerprint == fingerprint;
    let key = configured(config)?;
    let is_missing = key.is_none();
    if let Some(key) = key.filter(fits) {
        return Ok(Found::Configured(key));
    }
    let file = config.key_file().display().to_string();
    let cause = if config.master_key.is_some() {
        format!("The master key in {VARIABLE} is not the one that sealed this database.")
    } else if let Some(key) = read(&next_key_file(config))?.filter(fits) {
        return Ok(Found::Next(key));
    } else if is_missing {
        format!("The master key is missing: there is no {file}, and {VARIABLE} is not set.")
    } else {
        format!("The master key in {file} is not the one that sealed this database.")
    };
    let advice = if config.is_postgres() {
        format!(
            "Every replica needs the same key: set {VARIABLE} to the first one's, or to the text \
             of its master.key."
        )
    } else {
        "Supply the right key and start again.".to_owned()
    };
    Err(Error::Setup(format!("{cause} Nothing was changed. {advice}")))
}

fn configured(config: &Config) -> Result<Option<Key>> {
    match &config.master_key {
        Some(text) => Key::new(text.expose_secret(), VARIABLE).map(Some),
        None => read(&config.key_file()),
    }
}

fn read(path: &Path) -> Result<Option<Key>> {
    files::read(path)?.map(|text| Key::new(&text, &path.display().to_string())).transpose()
}

pub(crate) async fn stored_fingerprint(
    sql: impl Executor<'_, Database = Any>,
) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT fingerprint FROM master_key");
    Ok(query.fetch_optional(sql).await?)
}
