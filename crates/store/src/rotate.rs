//! Seals everything under a new master key. The new key is safe before the one transaction that
//! switches to it, so an interruption at any point leaves a database that opens.

use secrecy::{ExposeSecret, SecretString};
use sqlx::AssertSqlSafe;
use toolyard_api::RawJson;

use crate::database::postgres;
use crate::master_key::{self, next_key_file};
use crate::seal::{Key, Sealed};
use crate::{Change, Config, DataLock, Error, Result, Store, files};

/// Rotates to `new_key`, or without one to a generated key that replaces the key file.
pub async fn rotate_key(config: &Config, new_key: Option<SecretString>) -> Result<()> {
    if !config.data_dir.is_dir() {
        let folder = config.data_dir.display();
        return Err(Error::Setup(format!("There is no data folder at {folder}.")));
    }
    let _lock = DataLock::take(config)?;
    master_key::refuse_if_file_serves_postgres(config)?;
    match new_key {
        Some(text) => rotate_to_given(config, text).await,
        None if config.master_key.is_some() => Err(Error::Setup(
            "The key comes from TOOLYARD_MASTER_KEY, so give the new one in TOOLYARD_NEW_MASTER_KEY."
                .to_owned(),
        )),
        None => rotate_to_generated(config).await,
    }
}

async fn rotate_to_generated(config: &Config) -> Result<()> {
    let store = Store::open_existing(config).await?;
    reseal(&store, &master_key::generate(&next_key_file(config))?).await?;
    master_key::promote_next(&store.database, config).await?;
    store.close().await;
    Ok(())
}

async fn rotate_to_given(config: &Config, text: SecretString) -> Result<()> {
    let key = Key::new(text.expose_secret(), "TOOLYARD_NEW_MASTER_KEY")?;
    let store = match Store::open_existing(config).await {
        Ok(store) => store,
        // An earlier run may have been interrupted after its commit.
        Err(error) => {
            let rotated = Config { master_key: Some(text), ..config.clone() };
            Store::open_existing(&rotated).await.map_err(|_| error)?
        }
    };
    reseal(&store, &key).await?;
    store.database.rewrite().await?;
    store.close().await;
    files::remove(&next_key_file(config))?;
    files::remove(&config.key_file())
}

async fn reseal(store: &Store, new_key: &Key) -> Result<()> {
    let mut change = store.begin().await?;
    if store.is_shared() {
        postgres::refuse_if_served(change.sql()).await?;
    }
    for kind in Sealed::ALL {
        reseal_table(&mut change, kind, new_key).await?;
    }
    sqlx::query("UPDATE master_key SET fingerprint = $1")
        .bind(&new_key.fingerprint)
        .execute(change.sql())
        .await?;
    change.commit().await
}

async fn reseal_table(change: &mut Change<'_>, kind: Sealed, new_key: &Key) -> Result<()> {
    let table = kind.table();
    let select = format!("SELECT id, sealed FROM {table} WHERE id > $1 ORDER BY id LIMIT 128");
    let head = format!("UPDATE {table} SET sealed = fresh.column2 FROM (");
    let tail = format!(") AS fresh WHERE {table}.id = fresh.column1");
    let mut after = String::new();
    loop {
        let batch: Vec<(String, String)> =
            sqlx::query_as(AssertSqlSafe(&*select)).bind(&after).fetch_all(change.sql()).await?;
        let Some((last, _)) = batch.last() else { return Ok(()) };
        after = last.clone();
        let reseal = |(id, sealed): (String, String)| {
            let value: RawJson = change.key().open(kind, &id, &sealed)?;
            let sealed = new_key.seal(kind, &id, &value);
            Ok([id.into(), sealed.into()])
        };
        let rows = batch.into_iter().map(reseal).collect::<Result<_>>()?;
        change.write_rows(&head, rows, &tail).await?;
    }
}
