//! The tables as a freshly migrated database describes them, so that no migration can add one
//! unseen, and no table that an operator or a tool has put beside them counts.

use sqlx::AnyConnection;
use sqlx::any::AnyPoolOptions;

use crate::database::Database;
use crate::{Error, Result};

/// The migrator's own table. A restore fills it by migrating.
const MIGRATIONS: &str = "_sqlx_migrations";
/// What running processes tell one another, which means nothing to later ones.
const TRANSIENT: [&str; 4] = ["changes", "leases", "allowances", "setup_tokens"];

/// Each gives a table, a column, and its type.
const SQLITE_COLUMNS: &str = "
    SELECT t.name, c.name, LOWER(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY t.name, c.cid";
const POSTGRES_COLUMNS: &str = "
    SELECT t.relname::text, c.attname::text, format_type(c.atttypid, NULL)
    FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace
    JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    WHERE t.relkind = 'r' AND n.nspname = current_schema() ORDER BY t.relname, c.attnum";

/// Gives a table and one that it refers to.
const REFERENCES: &str = "
    SELECT t.name, k.\"table\" FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
    WHERE t.type = 'table'";

pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

pub(crate) struct Column {
    pub name: String,
    /// Otherwise it is text.
    pub is_number: bool,
}

impl Table {
    pub fn quoted_name(&self) -> String {
        quoted(&self.name)
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub fn column_list(&self) -> String {
        self.columns.iter().map(|column| quoted(&column.name)).collect::<Vec<_>>().join(", ")
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(crate) fn is_postgres(sql: &AnyConnection) -> bool {
    sql.backend_name() == "PostgreSQL"
}

async fn columns(sql: &mut AnyConnection) -> Result<Vec<(String, String, String)>> {
    let query = if is_postgres(sql) { POSTGRES_COLUMNS } else { SQLITE_COLUMNS };
    Ok(sqlx::query_as(query).fetch_all(sql).await?)
}

pub(crate) async fn is_empty(sql: &mut AnyConnection) -> Result<bool> {
    Ok(columns(sql).await?.is_empty())
}

pub(crate) async fn has_migrations(sql: &mut AnyConnection) -> Result<bool> {
    Ok(columns(sql).await?.iter().any(|(table, ..)| table == MIGRATIONS))
}

/// The tables that a backup of this schema holds, each after those that it refers to.
pub(crate) async fn tables(version: i64) -> Result<Vec<Table>> {
    let pool = AnyPoolOptions::new().max_connections(1).connect("sqlite::memory:").await?;
    let (sql, model) = (&mut *pool.acquire().await?, Database { pool, is_shared: false });
    model.migrate_to(version, sql).await?;
    let mut columns = columns(sql).await?;
    columns.retain(|(table, ..)| table != MIGRATIONS && !TRANSIENT.contains(&&**table));
    let table_of = |columns: &[(String, String, String)]| {
        let column = |(table, name, kind): &(String, String, String)| match kind.as_str() {
            "bigint" | "text" => Ok(Column { name: name.clone(), is_number: kind == "bigint" }),
            _ => Err(Error::Setup(format!("A backup cannot hold {table}.{name}, of type {kind}."))),
        };
        let name = columns[0].0.clone();
        Ok(Table { name, columns: columns.iter().map(column).collect::<Result<_>>()? })
    };
    let mut left: Vec<_> =
        columns.chunk_by(|a, b| a.0 == b.0).map(table_of).collect::<Result<_>>()?;

    let mut references: Vec<(String, String)> = sqlx::query_as(REFERENCES).fetch_all(sql).await?;
    let mut ordered = Vec::new();
    while let Some(first) = left.first() {
        let is_free = |table: &Table| references.iter().all(|(child, _)| *child != table.name);
        let Some(place) = left.iter().position(is_free) else {
            return Err(Error::Setup(format!("The references of {} form a cycle.", first.name)));
        };
        let table = left.remove(place);
        references.retain(|(_, parent)| *parent != table.name);
        ordered.push(table);
    }
    Ok(ordered)
}
