//! Agent records, and keeping the toolsets that they use.

use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{
    Agent, AgentInput, AgentSummary, FieldCode, FieldError, Model, RecordKind, RecordLink,
    RevisionAction, limits, placeholder,
};

use crate::column::{Columns, json, new_id, now};
use crate::endpoints::is_public;
use crate::seal::{Key, Sealed};
use crate::{Change, Error, Result, Store, fold};

/// What is encrypted at rest.
#[derive(Serialize, Deserialize)]
struct Private {
    instructions: String,
    model: Model,
}

impl Store {
    pub async fn agents(&self) -> Result<Vec<AgentSummary>> {
        let select = sqlx::query(
            "SELECT agents.id, agents.name, slug, agents.description, agents.enabled, access,
                    model_name, toolset_id, toolsets.name AS toolset_name, agents.updated_at
             FROM agents
             JOIN slugs ON record_id = agents.id
             LEFT JOIN toolsets ON toolsets.id = toolset_id
             ORDER BY agents.name_key",
        );
        let summary = |row: &AnyRow| {
            Ok(AgentSummary {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                slug: row.try_get("slug")?,
                description: row.try_get("description")?,
                enabled: row.flag("enabled")?,
                public: is_public(row)?,
                model_name: row.try_get("model_name")?,
                toolset_id: row.try_get("toolset_id")?,
                toolset_name: row.try_get("toolset_name")?,
                updated_at: row.time("updated_at")?,
            })
        };
        select.fetch_all(self.pool()).await?.iter().map(summary).collect()
    }

    pub async fn agent(&self, id: &str) -> Result<Agent> {
        read(self.pool(), &self.key, id).await
    }
}

impl Change<'_> {
    pub async fn create_agent(&mut self, input: AgentInput) -> Result<Agent> {
        self.refuse_if_full("agents", limits::AGENTS).await?;
        let agent = self.save_agent(&new_id(), input).await?;
        self.note_revision(&agent.id, agent.clone(), RevisionAction::Created).await?;
        Ok(agent)
    }

    pub async fn update_agent(&mut self, id: &str, mut input: AgentInput) -> Result<Agent> {
        let stored = self.agent(id).await?;
        Error::if_stale("agent", input.revision, stored.revision)?;
        input.slug.get_or_insert(stored.slug);
        let agent = self.save_agent(id, input).await?;
        self.note_revision(&agent.id, agent.clone(), RevisionAction::Edited).await?;
        Ok(agent)
    }

    pub async fn delete_agent(&mut self, id: &str) -> Result<()> {
        self.note_deletion(id, RecordKind::Agent).await?;
        let delete = sqlx::query("DELETE FROM agents WHERE id = $1").bind(id);
        if delete.execute(self.sql()).await?.rows_affected() == 0 {
            return Err(Error::not_found("agent"));
        }
        self.release_slug(id).await
    }

    /// Refuses to delete this toolset while an agent has it.
    pub(crate) async fn refuse_if_in_agents(&mut self, toolset_id: &str) -> Result<()> {
        let select =
            sqlx::query_as("SELECT id, name FROM agents WHERE toolset_id = $1 ORDER BY name_key");
        let rows: Vec<(String, String)> = select.bind(toolset_id).fetch_all(self.sql()).await?;
        let link = |(id, name)| RecordLink { kind: RecordKind::Agent, id, name };
        Error::if_used(rows.into_iter().map(link).collect(), "This toolset cannot be deleted")
    }

    pub(crate) async fn agent(&mut self, id: &str) -> Result<Agent> {
        let key = self.key();
        read(self.sql(), key, id).await
    }

    pub(crate) async fn save_agent(&mut self, id: &str, input: AgentInput) -> Result<Agent> {
        if let Some(toolset_id) = &input.toolset_id {
            let select = sqlx::query("SELECT id FROM toolsets WHERE id = $1").bind(toolset_id);
            if select.fetch_optional(self.sql()).await?.is_none() {
                let error = FieldError::about("toolsetId", FieldCode::NoSuchRecord, toolset_id);
                return Err(error.into());
            }
        }
        self.claim_names(RecordKind::Agent, id, &input.name, input.slug.as_deref()).await?;
        self.write_access(id, input.access.as_ref()).await?;
        let private = Private { instructions: input.instructions, model: input.model };
        let entry = private.model.api_key.iter().flat_map(|k| placeholder::secret_refs(k)).next();
        sqlx::query(
            "INSERT INTO agents (id, name, name_key, description, enabled, version, toolset_id,
                 secret_name, entry_key, model_name, limits, mcp_description, tool_description,
                 sealed, revision, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, NULLIF($7, ''), $8, $9, $10, $11, $12, $13, $14, 1,
                 $15, $15)
             ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, description = $4,
                 enabled = $5, version = $6, toolset_id = NULLIF($7, ''), secret_name = $8,
                 entry_key = $9, model_name = $10, limits = $11, mcp_description = $12,
                 tool_description = $13, sealed = $14, revision = agents.revision + 1,
                 updated_at = $15",
        )
        .bind(id)
        .bind(&input.name)
        .bind(fold(&input.name))
        .bind(&input.description)
        .bind(i64::from(input.enabled))
        .bind(&input.version)
        .bind(input.toolset_id.unwrap_or_default())
        .bind(entry.map_or("", |entry| entry.name))
        .bind(entry.map_or("", |entry| entry.key))
        .bind(&private.model.name)
        .bind(json(&input.limits))
        .bind(&input.mcp_description)
        .bind(&input.tool_description)
        .bind(self.key().seal(Sealed::Agent, id, &private))
        .bind(now())
        .execute(self.sql())
        .await?;
        self.agent(id).await
    }
}

async fn read(sql: impl Executor<'_, Database = Any>, key: &Key, id: &str) -> Result<Agent> {
    let select = sqlx::query(
        "SELECT agents.*, slug, access, toolsets.name AS toolset_name
         FROM agents
         JOIN slugs ON record_id = agents.id
         LEFT JOIN toolsets ON toolsets.id = toolset_id
         WHERE agents.id = $1",
    );
    let row =
        select.bind(id).fetch_optional(sql).await?.ok_or_else(|| Error::not_found("agent"))?;
    let Private { instructions, model } = key.open(Sealed::Agent, id, row.try_get("sealed")?)?;
    Ok(Agent {
        id: id.to_owned(),
        name: row.try_get("name")?,
        slug: row.try_get("slug")?,
        description: row.try_get("description")?,
        enabled: row.flag("enabled")?,
        version: row.try_get("version")?,
        instructions,
        model,
        toolset_id: row.try_get("toolset_id")?,
        toolset_name: row.try_get("toolset_name")?,
        limits: row.json("limits")?,
        mcp_description: row.try_get("mcp_description")?,
        tool_description: row.try_get("tool_description")?,
        access: row.json("access")?,
        revision: row.number("revision")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}
