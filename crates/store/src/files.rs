//! The data folder and the files in it, which only their owner may read.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::database::sqlite;
use crate::{Config, Error, Result};

/// While this is held, no other process can serve the data folder or its SQLite file, or rotate
/// its key. Opening the store takes no lock.
pub struct DataLock {
    _files: Vec<File>,
}

impl DataLock {
    pub fn take(config: &Config) -> Result<Self> {
        create_folder(&config.data_dir)?;
        let mut files = vec![lock(&config.data_dir.join("lock"), &config.data_dir)?];
        if !config.is_postgres() {
            files.push(lock(&sqlite::beside(config, "-lock")?, &sqlite::beside(config, "")?)?);
        }
        Ok(Self { _files: files })
    }
}

fn lock(path: &Path, subject: &Path) -> Result<File> {
    let file = touch(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Setup(format!(
            "Another Toolyard process is using {}. Stop it first. Replicas need PostgreSQL, and a \
             data folder each.",
            subject.display()
        ))),
        Err(TryLockError::Error(cause)) => Err(Error::at(path)(cause)),
    }
}

/// A folder that already holds something keeps its permissions: others may depend on them.
pub(crate) fn create_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::at(path))?;
    if fs::read_dir(path).map_err(Error::at(path))?.next().is_none() {
        // A mounted volume may be writable yet someone else's. Its files are still owner-only.
        if let Err(error) = fs::set_permissions(path, Permissions::from_mode(0o700)) {
            tracing::warn!(%error, path = %path.display(), "cannot make the folder owner-only");
        }
    }
    Ok(())
}

/// Opens the file, creating it empty when it is missing.
pub(crate) fn touch(path: &Path) -> Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path).map_err(Error::at(path))
}

/// Gives the file its whole content or none, also across a power cut.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    let draft = path.with_added_extension("draft");
    let mut file = touch(&draft)?;
    file.set_len(0)
        .and_then(|()| file.write_all(text.as_bytes()))
        .and_then(|()| file.sync_all())
        .map_err(Error::at(&draft))?;
    rename(&draft, path)
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().unwrap_or(Path::new("."));
    fs::rename(from, to).and_then(|()| File::open(folder)?.sync_all()).map_err(Error::at(to))
}

pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    unless_missing(path, fs::read_to_string(path))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    unless_missing(path, fs::remove_file(path)).map(drop)
}

pub(crate) fn unless_missing<T>(path: &Path, outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(Error::at(path)),
    }
}
