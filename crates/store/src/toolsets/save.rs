//! Creating, replacing and deleting a toolset, and keeping the servers that toolsets use.

use std::collections::{BTreeMap, HashMap};

use toolyard_api::{
    FieldCode, FieldError, Problem, ProblemCode, RecordKind, RecordLink, RevisionAction, Toolset,
    ToolsetInput, ToolsetTool, limits, settle_names,
};

use super::read;
use crate::column::{new_id, now};
use crate::{Change, Error, Result, fold};

impl Change<'_> {
    pub async fn create_toolset(&mut self, input: ToolsetInput) -> Result<Toolset> {
        self.refuse_if_full("toolsets", limits::TOOLSETS).await?;
        let toolset = self.save_toolset(&new_id(), input).await?;
        self.note_revision(&toolset.id, toolset.clone(), RevisionAction::Created).await?;
        Ok(toolset)
    }

    pub async fn update_toolset(&mut self, id: &str, mut input: ToolsetInput) -> Result<Toolset> {
        let stored = read(self.sql(), id).await?;
        Error::if_stale("toolset", input.revision, stored.revision)?;
        input.slug.get_or_insert(stored.slug);
        let toolset = self.save_toolset(id, input).await?;
        self.note_revision(&toolset.id, toolset.clone(), RevisionAction::Edited).await?;
        Ok(toolset)
    }

    pub async fn delete_toolset(&mut self, id: &str) -> Result<()> {
        self.refuse_if_in_agents(id).await?;
        self.note_deletion(id, RecordKind::Toolset).await?;
        let delete = sqlx::query("DELETE FROM toolsets WHERE id = $1").bind(id);
        if delete.execute(self.sql()).await?.rows_affected() == 0 {
            return Err(Error::not_found("toolset"));
        }
        self.release_slug(id).await
    }

    /// Refuses to delete these servers while a toolset has a tool of any of them.
    pub(crate) async fn refuse_if_in_toolsets(&mut self, server_ids: &[String]) -> Result<()> {
        let mut toolsets = BTreeMap::new();
        for server_id in server_ids {
            let select = sqlx::query_as(
                "SELECT name_key, id, name FROM toolsets
                 WHERE id IN (SELECT toolset_id FROM toolset_tools WHERE server_id = $1)",
            );
            let rows: Vec<(String, String, String)> =
                select.bind(server_id).fetch_all(self.sql()).await?;
            for (order, id, name) in rows {
                toolsets.insert(order, RecordLink { kind: RecordKind::Toolset, id, name });
            }
        }
        let used_by: Vec<_> = toolsets.into_values().collect();
        let users = match used_by.as_slice() {
            [] => return Ok(()),
            [only] => format!("the toolset {} uses", only.name),
            many => format!("{} toolsets use", many.len()),
        };
        let detail = format!("A server cannot be deleted while {users} its tools.");
        Err(Problem { used_by, ..Problem::new(ProblemCode::InUse, detail) }.into())
    }

    pub(crate) async fn save_toolset(
        &mut self,
        id: &str,
        mut input: ToolsetInput,
    ) -> Result<Toolset> {
        self.find_servers(&mut input.tools).await?;
        settle_names(&mut input.tools);
        self.claim_names(RecordKind::Toolset, id, &input.name, input.slug.as_deref()).await?;
        self.write_access(id, input.access.as_ref()).await?;
        sqlx::query(
            "INSERT INTO toolsets (id, name, name_key, description, enabled, version, revision,
                 created_at, updated_at, holds_changes)
             VALUES ($1, $2, $3, $4, $5, $6, 1, $7, $7, $8)
             ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, description = $4,
                 enabled = $5, version = $6, revision = toolsets.revision + 1, updated_at = $7,
                 holds_changes = $8",
        )
        .bind(id)
        .bind(&input.name)
        .bind(fold(&input.name))
        .bind(&input.description)
        .bind(i64::from(input.enabled))
        .bind(&input.version)
        .bind(now())
        .bind(i64::from(input.hold_changes))
        .execute(self.sql())
        .await?;
        let delete = sqlx::query("DELETE FROM toolset_tools WHERE toolset_id = $1");
        delete.bind(id).execute(self.sql()).await?;
        let rows = (0_i64..).zip(input.tools).map(|(place, tool)| {
            [
                id.to_owned().into(),
                place.into(),
                tool.server_id.into(),
                tool.tool.into(),
                tool.name.unwrap_or_default().into(),
                tool.description.unwrap_or_default().into(),
            ]
        });
        let insert =
            "INSERT INTO toolset_tools (toolset_id, place, server_id, tool, name, description)";
        self.write_rows(insert, rows.collect(), "").await?;
        read(self.sql(), id).await
    }

    /// Sets each tool's `server_slug`, or refuses with every tool whose server does not exist.
    async fn find_servers(&mut self, tools: &mut [ToolsetTool]) -> Result<()> {
        let mut slugs: HashMap<String, Option<String>> = HashMap::new();
        let mut errors = Vec::new();
        for (index, tool) in tools.iter_mut().enumerate() {
            let id = &tool.server_id;
            if !slugs.contains_key(id) {
                let select = sqlx::query_scalar(
                    "SELECT slug FROM slugs WHERE record_id = $1 AND kind = 'server'",
                );
                slugs.insert(id.clone(), select.bind(id).fetch_optional(self.sql()).await?);
            }
            match &slugs[id] {
                Some(slug) => tool.server_slug.clone_from(slug),
                None => {
                    let field = format!("tools.{index}.serverId");
                    errors.push(FieldError::about(field, FieldCode::NoSuchRecord, id));
                }
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
    }
}
