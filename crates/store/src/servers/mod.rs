//! Server records.

mod bulk;
mod catalog;
mod checks;
mod compare;
mod list;
mod review;
mod save;
mod stamps;
mod status;

use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
pub use status::Sighting;
pub(crate) use status::plain_name;
use toolyard_api::{Server, Status};

use crate::column::Columns;
use crate::seal::{Key, Sealed};
use crate::{Error, Result, Store, fold};

/// A server with its transport unmasked.
#[derive(Clone, Debug)]
pub struct SavedServer {
    pub record: Server,
    /// Whether activity keeps the arguments and results of its endpoint.
    pub keeps_payloads: bool,
    /// The revision that last changed the transport.
    transport_revision: u32,
}

impl Store {
    pub async fn server(&self, id: &str) -> Result<SavedServer> {
        read(self.pool(), &self.key, id).await
    }
}

async fn read(sql: impl Executor<'_, Database = Any>, key: &Key, id: &str) -> Result<SavedServer> {
    let row = sqlx::query(
        "SELECT name, slug, description, tags, enabled, version, timeout_seconds, revision,
                transport_revision, health, stage, tool_count, checked_at, created_at, updated_at,
                tools_changed, check_seconds, per_caller, access, keeps_payloads, sealed
         FROM servers
         JOIN slugs ON slugs.record_id = servers.id
         JOIN server_transports ON server_transports.id = servers.id
         WHERE servers.id = $1",
    )
    .bind(id)
    .fetch_optional(sql)
    .await?
    .ok_or_else(|| Error::not_found("server"))?;
    let record = Server {
        id: id.to_owned(),
        name: row.try_get("name")?,
        slug: row.try_get("slug")?,
        description: row.try_get("description")?,
        tags: row.json("tags")?,
        enabled: row.flag("enabled")?,
        version: row.try_get("version")?,
        timeout_seconds: row.number("timeout_seconds")?,
        transport: key.open(Sealed::Transport, id, row.try_get("sealed")?)?,
        per_caller: row.flag("per_caller")?,
        health_check_seconds: row.optional_number("check_seconds")?,
        access: row.json("access")?,
        revision: row.number("revision")?,
        status: read_status(&row)?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    };
    Ok(SavedServer {
        record,
        keeps_payloads: row.flag("keeps_payloads")?,
        transport_revision: row.number("transport_revision")?,
    })
}

fn read_status(row: &AnyRow) -> Result<Status> {
    let stage: Option<&str> = row.try_get("stage")?;
    Ok(Status {
        health: row.word("health")?,
        stage: stage.map(|_| row.word("stage")).transpose()?,
        tool_count: row.try_get::<i64, _>("tool_count")?.try_into().ok(),
        checked_at: row.optional_time("checked_at")?,
        sign_in_again: false,
        tools_changed: row.flag("tools_changed")?,
    })
}

/// What a search looks in, besides tool names. No word of a search can span two lines.
fn search_text(name: &str, slug: &str, description: &str, tags: &[String]) -> String {
    fold(&[name, slug, &tags.join("\n"), description].join("\n"))
}
