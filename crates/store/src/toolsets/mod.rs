//! Toolset records.

mod save;

use std::collections::{BTreeSet, HashMap};

use serde_json::value::RawValue;
use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{Toolset, ToolsetSummary, ToolsetTool};

use crate::column::{Columns, json};
use crate::endpoints::is_public;
use crate::{Error, Result, Store};

impl Store {
    pub async fn toolsets(&self) -> Result<Vec<ToolsetSummary>> {
        let select = sqlx::query(
            "SELECT id, name, slug, description, enabled, access, updated_at,
                 (SELECT COUNT(*) FROM toolset_tools WHERE toolset_id = id) AS tools,
                 (SELECT COUNT(DISTINCT server_id) FROM toolset_tools WHERE toolset_id = id)
                     AS servers
             FROM toolsets JOIN slugs ON record_id = id ORDER BY name_key",
        );
        let summary = |row: &AnyRow| {
            Ok(ToolsetSummary {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                slug: row.try_get("slug")?,
                description: row.try_get("description")?,
                enabled: row.flag("enabled")?,
                public: is_public(row)?,
                tool_count: row.number("tools")?,
                server_count: row.number("servers")?,
                updated_at: row.time("updated_at")?,
            })
        };
        select.fetch_all(self.pool()).await?.iter().map(summary).collect()
    }

    /// Without the sizes and states of its tools.
    pub async fn toolset(&self, id: &str) -> Result<Toolset> {
        read(self.pool(), id).await
    }

    /// Adds the size of each tool that its server was last known to have, and its state.
    pub async fn with_sizes(&self, mut toolset: Toolset) -> Result<Toolset> {
        let servers: BTreeSet<_> = toolset.tools.iter().map(|t| t.server_id.clone()).collect();
        for server in servers {
            let known = Error::unless_missing(self.known_tools(&server).await)?;
            let sizes: HashMap<_, _> = known.iter().flatten().filter_map(|t| measure(t)).collect();
            let standing = Error::unless_missing(self.standing(&server).await)?;
            for tool in toolset.tools.iter_mut().filter(|tool| tool.server_id == server) {
                (tool.schema_bytes, tool.description_bytes) =
                    sizes.get(&tool.tool).copied().unzip();
                tool.state = standing.as_ref().and_then(|standing| standing.state(&tool.tool));
            }
        }
        Ok(toolset)
    }
}

/// A definition's name, with the bytes of the rest of it and of its description.
fn measure(tool: &RawValue) -> Option<(String, (u32, u32))> {
    let mut members: serde_json::Map<_, _> = serde_json::from_str(tool.get()).ok()?;
    let name = members.get("name")?.as_str()?.to_owned();
    let description = members.remove("description").unwrap_or_default();
    let sizes = (json(&members).len() as u32, description.as_str().map_or(0, str::len) as u32);
    Some((name, sizes))
}

/// One statement, so that the tools belong to the revision.
pub(crate) async fn read(sql: impl Executor<'_, Database = Any>, id: &str) -> Result<Toolset> {
    let rows = sqlx::query(
        "SELECT toolsets.*, slugs.slug, slugs.access, server_id, tool, picked.name AS tool_name,
                picked.description AS tool_description, servers.name AS server_name,
                server_slugs.slug AS server_slug
         FROM toolsets
         JOIN slugs ON slugs.record_id = toolsets.id
         LEFT JOIN toolset_tools AS picked ON toolset_id = toolsets.id
         LEFT JOIN servers ON servers.id = server_id
         LEFT JOIN slugs AS server_slugs ON server_slugs.record_id = server_id
         WHERE toolsets.id = $1 ORDER BY place",
    )
    .bind(id)
    .fetch_all(sql)
    .await?;
    let row = rows.first().ok_or_else(|| Error::not_found("toolset"))?;
    Ok(Toolset {
        id: id.to_owned(),
        name: row.try_get("name")?,
        slug: row.try_get("slug")?,
        description: row.try_get("description")?,
        enabled: row.flag("enabled")?,
        version: row.try_get("version")?,
        tools: rows.iter().filter_map(|row| read_tool(row).transpose()).collect::<Result<_>>()?,
        hold_changes: row.flag("holds_changes")?,
        access: row.json("access")?,
        revision: row.number("revision")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

/// An empty toolset is one row with no tool.
fn read_tool(row: &AnyRow) -> Result<Option<ToolsetTool>> {
    let Some(server_id) = row.try_get("server_id")? else { return Ok(None) };
    Ok(Some(ToolsetTool {
        server_id,
        tool: row.try_get("tool")?,
        name: Some(row.try_get("tool_name")?),
        description: row.unless_empty("tool_description")?,
        server_name: row.try_get("server_name")?,
        server_slug: row.try_get("server_slug")?,
        ..ToolsetTool::default()
    }))
}
