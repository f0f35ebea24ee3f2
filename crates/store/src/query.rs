//! Statements whose shape depends on the input. Only constants ever enter their text.

use serde::{Deserialize, Serialize};
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use crate::{Change, Result};

const ROWS_A_STATEMENT: usize = 32;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Number(i64),
    Text(String),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

#[derive(Default)]
pub(crate) struct Values(Vec<Value>);

impl Values {
    /// Gives the parameter that stands for the value.
    pub fn add(&mut self, value: impl Into<Value>) -> String {
        self.0.push(value.into());
        format!("${}", self.0.len())
    }

    /// Gives the test, to follow a column, that it holds `part`. No character is a wildcard.
    pub fn holding(&mut self, part: &str) -> String {
        let literal = part.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        format!("LIKE {} ESCAPE '!'", self.add(format!("%{literal}%")))
    }

    pub fn query(self, sql: String) -> Query<'static, Any, AnyArguments> {
        self.0.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, value| match value {
            Value::Number(number) => query.bind(number),
            Value::Text(text) => query.bind(without_nul(text)),
        })
    }
}

/// PostgreSQL cannot take a NUL, and SQLite's `LIKE` stops at one.
pub(crate) fn without_nul(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}

impl Change<'_> {
    /// Runs `head VALUES … tail` with many rows at a time.
    pub(crate) async fn write_rows<const COLUMNS: usize>(
        &mut self,
        head: &str,
        rows: Vec<[Value; COLUMNS]>,
        tail: &str,
    ) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            // A power of two, so that only a few statements need to stay prepared.
            let count = 1 << rows.len().min(ROWS_A_STATEMENT).ilog2();
            let mut values = Values::default();
            let tuple = |row: [Value; COLUMNS]| row.map(|value| values.add(value)).join(", ");
            let tuples = rows.by_ref().take(count).map(tuple).collect::<Vec<_>>().join("), (");
            values.query(format!("{head} VALUES ({tuples}) {tail}")).execute(self.sql()).await?;
        }
        Ok(())
    }
}
