//! Writes one snapshot of a database, which others may go on writing, to a new file.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use futures::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row as _};

use super::format::{Header, Heading, Reader, Row, Writer};
use crate::column::{now, rfc3339};
use crate::inspection::Inspection;
use crate::query::Value;
use crate::schema::{self, Table};
use crate::{Config, Error, Result};

/// Gives the number of rows. The file is owner-only, and gets its name only once it is whole and
/// on disk. With `replaces`, an earlier backup may have that name.
pub async fn backup(config: &Config, path: &Path, replaces: bool) -> Result<u64> {
    let exists = || {
        let name = path.display();
        Error::Setup(format!("{name} already exists. Choose another name, or pass --replace."))
    };
    if let Ok(found) = fs::symlink_metadata(path) {
        if !replaces {
            return Err(exists());
        }
        if !found.is_file() || (found.len() > 0 && Reader::open(path).is_err()) {
            let name = path.display();
            return Err(Error::Setup(format!("{name} is not a backup, so it is not replaced.")));
        }
    }
    let mut inspection = Inspection::begin(config).await?.ok_or_else(|| config.no_database())?;
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(".toolyard-backup-").tempfile_in(folder);
    let draft = draft.map_err(Error::at(folder))?;
    let copied = copy(&mut inspection, draft.as_file(), path).await;
    inspection.close().await;
    let rows = copied?;

    draft.as_file().sync_all().map_err(Error::at(path))?;
    let named = if replaces { draft.persist(path) } else { draft.persist_noclobber(path) };
    match named.map_err(io::Error::from).and_then(|_| File::open(folder)?.sync_all()) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(exists()),
        outcome => outcome.map(|()| rows).map_err(Error::at(path)),
    }
}

async fn copy(inspection: &mut Inspection, file: &File, path: &Path) -> Result<u64> {
    let header = Header {
        schema_version: inspection.schema_version,
        toolyard_version: env!("CARGO_PKG_VERSION").to_owned(),
        created_at: rfc3339(now()),
        key_fingerprint: inspection.key_fingerprint.clone(),
    };
    let mut writer = Writer::begin(file, header).map_err(Error::at(path))?;
    let sql: &mut AnyConnection = &mut inspection.sql;
    let mut count = 0;
    for table in schema::tables(inspection.schema_version).await? {
        let heading = Heading { table: table.name.clone(), columns: table.column_names() };
        writer.add(&heading).map_err(Error::at(path))?;
        let select = format!("SELECT {} FROM {}", table.column_list(), table.quoted_name());
        let mut rows = sqlx::query(AssertSqlSafe(select)).fetch(&mut *sql);
        while let Some(row) = rows.try_next().await? {
            writer.add(&values(&table, &row)?).map_err(Error::at(path))?;
            count += 1;
        }
    }
    writer.finish().map_err(Error::at(path))?;
    Ok(count)
}

fn values(table: &Table, row: &AnyRow) -> sqlx::Result<Row> {
    let values = table.columns.iter().enumerate().map(|(place, column)| match column.is_number {
        true => Ok(row.try_get::<Option<i64>, _>(place)?.map(Value::Number)),
        false => Ok(row.try_get::<Option<String>, _>(place)?.map(Value::Text)),
    });
    values.collect()
}
