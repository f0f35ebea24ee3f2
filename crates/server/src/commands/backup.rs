//! `toolyard backup` and `toolyard restore`, and what they say of the master key.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use toolyard_store::Restored;

use crate::cli::{Storage, say};
use crate::drain::Signals;

#[derive(Args)]
pub struct BackupOptions {
    /// The file to write
    file: PathBuf,
    /// Replace an earlier backup of that name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
pub struct RestoreOptions {
    /// A file that `toolyard backup` wrote
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

pub async fn backup(BackupOptions { file, replace, storage }: BackupOptions) -> Result<()> {
    let config = storage.config()?;
    let mut signals = Signals::catch()?;
    // Dropping the backup removes its unfinished file.
    let rows = tokio::select! {
        rows = toolyard_store::backup(&config, &file, replace) => rows?,
        () = signals.next() => bail!("Interrupted. No backup was written."),
    };
    let key = match config.master_key.is_none() && config.key_file().exists() {
        true => config.key_file().display().to_string(),
        false => "the value of TOOLYARD_MASTER_KEY".to_owned(),
    };
    say(&format!(
        "Backed up {rows} rows to {}.\n\
         Its secrets are encrypted, and the master key is not in it. Keep a copy of {key} \
         somewhere else: without that key, the backup is of no use.",
        file.display()
    ));
    Ok(())
}

pub async fn restore(RestoreOptions { file, storage }: RestoreOptions) -> Result<()> {
    let config = storage.config()?;
    let Restored { rows, created_at, has_key } = toolyard_store::restore(&config, &file).await?;
    let advice = match has_key {
        true => {
            "The master key fits. Start Toolyard with the same key and storage settings.".into()
        }
        false => format!(
            "Toolyard will not start without the master key that was in use then. Copy it to {}, \
             or set TOOLYARD_MASTER_KEY.",
            config.key_file().display()
        ),
    };
    say(&format!("Restored {rows} rows, as they were at {created_at}.\n{advice}"));
    Ok(())
}
