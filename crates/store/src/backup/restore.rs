//! Loads a backup: migrates to its schema, inserts its rows, and migrates on, in one transaction.

use std::path::Path;

use sqlx::{AnyConnection, AssertSqlSafe, Executor};

use super::format::{Entry, Header, Heading, Reader, Row};
use crate::database::Database;
use crate::query::Value;
use crate::schema::{self, Table};
use crate::{Config, DataLock, Error, Result, SCHEMA_VERSION, master_key};

const BATCH_ROWS: usize = 32;
const BATCH_BYTES: usize = 1 << 20;
const POSTGRES_SETTINGS: &str =
    "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0;";

pub struct Restored {
    pub rows: u64,
    /// When the backup was made.
    pub created_at: String,
    /// Whether the master key is in place. A wrong one is refused.
    pub has_key: bool,
}

/// The whole file and the key are checked before the target is so much as created.
pub async fn restore(config: &Config, path: &Path) -> Result<Restored> {
    let (mut reader, header) = open(path)?;
    while reader.next()?.is_some() {}
    let has_key = master_key::fits_backup(config, &header.key_fingerprint)?;

    let _lock = DataLock::take(config)?;
    let database = Database::connect(config).await?;
    let loaded = load(&database, config, path).await;
    database.pool.close().await;
    let rows = loaded.map_err(|error| Error::Setup(format!("Nothing was restored. {error}")))?;
    Ok(Restored { rows, created_at: header.created_at, has_key })
}

fn open(path: &Path) -> Result<(Reader<'_>, Header)> {
    let (reader, header) = Reader::open(path)?;
    if header.schema_version > SCHEMA_VERSION {
        return Err(reader.too_new());
    }
    Ok((reader, header))
}

async fn load(database: &Database, config: &Config, path: &Path) -> Result<u64> {
    let (mut reader, header) = open(path)?;
    let mut sql = database.pool.begin().await?;
    if database.is_shared {
        sql.execute(POSTGRES_SETTINGS).await?;
    }
    if !schema::is_empty(&mut sql).await? {
        return Err(Error::Setup(format!(
            "The database at {} is not empty. Restore into a new folder or a newly created \
             database, before Toolyard first starts there.",
            config.database_name()
        )));
    }
    database.migrate_to(header.schema_version, &mut sql).await?;
    let mut awaited = schema::tables(header.schema_version).await?;
    // A migration may have put in a first row, which the backup holds too.
    for table in awaited.iter().rev() {
        sql.execute(AssertSqlSafe(format!("DELETE FROM {}", table.quoted_name()))).await?;
    }

    let (mut batch, mut count) = (None::<Batch>, 0);
    loop {
        let entry = reader.next()?;
        if let Some(Entry::Row(row)) = entry {
            let batch = batch.as_mut().filter(|batch| batch.takes(&row));
            let batch = batch.ok_or_else(|| reader.damaged("a row does not fit its table"))?;
            batch.add(row, &mut sql).await?;
            count += 1;
            continue;
        }
        if let Some(mut last) = batch {
            last.insert(&mut sql).await?;
        }
        let Some(Entry::Table(Heading { table: name, columns })) = entry else { break };
        // Only names that the schema has ever enter a statement.
        let is_it = |table: &Table| table.name == name && table.column_names() == columns;
        let table = awaited.iter().position(is_it).map(|place| awaited.remove(place));
        let unknown = || reader.damaged(&format!("its table {name:?} is not as in its schema"));
        batch = Some(Batch { table: table.ok_or_else(unknown)?, rows: Vec::new(), bytes: 0 });
    }
    if let Some(table) = awaited.first() {
        return Err(reader.damaged(&format!("it lacks the table {}", table.name)));
    }
    database.migrate_to(SCHEMA_VERSION, &mut sql).await?;
    if database.is_shared {
        // Until it has figures, the planner takes every table to be small.
        for table in schema::tables(SCHEMA_VERSION).await? {
            sql.execute(AssertSqlSafe(format!("ANALYZE {}", table.quoted_name()))).await?;
        }
    }
    sql.commit().await?;
    Ok(count)
}

/// Rows that wait to go into their table in one statement.
struct Batch {
    table: Table,
    rows: Vec<Row>,
    bytes: usize,
}

impl Batch {
    fn takes(&self, row: &Row) -> bool {
        let mut cells = row.iter().zip(&self.table.columns);
        row.len() == self.table.columns.len()
            && cells.all(|(value, column)| {
                value.as_ref().is_none_or(|v| matches!(v, Value::Number(_)) == column.is_number)
            })
    }

    async fn add(&mut self, row: Row, sql: &mut AnyConnection) -> Result<()> {
        let size = |value: &Value| if let Value::Text(text) = value { text.len() } else { 0 };
        self.bytes += row.iter().flatten().map(size).sum::<usize>();
        self.rows.push(row);
        if self.rows.len() == BATCH_ROWS || self.bytes > BATCH_BYTES {
            self.insert(sql).await?;
        }
        Ok(())
    }

    async fn insert(&mut self, sql: &mut AnyConnection) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let (table, width) = (&self.table, self.table.columns.len());
        let tuple = |row: usize| {
            (1..=width)
                .map(|place| format!("${}", row * width + place))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let tuples = (0..self.rows.len()).map(tuple).collect::<Vec<_>>().join("), (");
        let (name, columns) = (table.quoted_name(), table.column_list());
        let mut insert =
            sqlx::query(AssertSqlSafe(format!("INSERT INTO {name} ({columns}) VALUES ({tuples})")));
        for (value, column) in self.rows.drain(..).flatten().zip(table.columns.iter().cycle()) {
            insert = match value {
                Some(Value::Number(number)) => insert.bind(number),
                // SQLite holds the character NUL, and PostgreSQL does not.
                Some(Value::Text(text)) if schema::is_postgres(sql) => {
                    insert.bind(crate::query::without_nul(text))
                }
                Some(Value::Text(text)) => insert.bind(text),
                None if column.is_number => insert.bind(None::<i64>),
                None => insert.bind(None::<String>),
            };
        }
        self.bytes = 0;
        insert.execute(sql).await?;
        Ok(())
    }
}
