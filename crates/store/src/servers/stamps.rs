//! Stamps each change of status, so that a console can ask for just those that it has not seen.

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{ServerStatus, StatusChanges, limits};

use super::read_status;
use crate::column::Columns;
use crate::{Change, Error, Result, Store};

const STATUS: &str = "SELECT id, enabled, health, stage, tool_count, checked_at, tools_changed,
    updated_at, status_stamp FROM servers";

impl Store {
    /// Read this before the statuses that are to be kept up to date.
    pub async fn status_stamp(&self) -> Result<u64> {
        let select = sqlx::query_scalar("SELECT stamp FROM status_clock");
        Ok(i64::unsigned_abs(select.fetch_one(self.pool()).await?))
    }

    pub async fn status_changes(&self, since: u64) -> Result<StatusChanges> {
        let stamp = self.status_stamp().await?;
        if stamp <= since {
            return Ok(StatusChanges { items: Vec::new(), stamp });
        }
        let sql = format!(
            "{STATUS} WHERE status_stamp > 0 AND status_stamp > $1 ORDER BY status_stamp LIMIT $2"
        );
        let select = sqlx::query(sqlx::AssertSqlSafe(sql)).bind(since as i64);
        let rows = select.bind(i64::from(limits::PAGE)).fetch_all(self.pool()).await?;
        let stamp = match rows.get(limits::PAGE as usize - 1) {
            Some(last) => i64::unsigned_abs(last.try_get("status_stamp")?),
            None => stamp,
        };
        Ok(StatusChanges { items: rows.iter().map(read).collect::<Result<_>>()?, stamp })
    }

    pub async fn server_status(&self, id: &str) -> Result<ServerStatus> {
        let select = sqlx::query(sqlx::AssertSqlSafe(format!("{STATUS} WHERE id = $1"))).bind(id);
        read(&select.fetch_optional(self.pool()).await?.ok_or_else(|| Error::not_found("server"))?)
    }
}

impl Change<'_> {
    /// The clock's row stays locked until the commit, so stamps become visible in their order.
    pub(super) async fn stamp_status(&mut self, id: &str) -> Result<()> {
        sqlx::query("UPDATE status_clock SET stamp = stamp + 1").execute(self.sql()).await?;
        let update = sqlx::query(
            "UPDATE servers SET status_stamp = (SELECT stamp FROM status_clock) WHERE id = $1",
        );
        update.bind(id).execute(self.sql()).await?;
        Ok(())
    }
}

fn read(row: &AnyRow) -> Result<ServerStatus> {
    Ok(ServerStatus {
        id: row.try_get("id")?,
        enabled: row.flag("enabled")?,
        status: read_status(row)?,
        updated_at: row.time("updated_at")?,
    })
}
