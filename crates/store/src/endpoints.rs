//! What every record has as an endpoint, whatever its kind.

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{Access, BUILTIN, EndpointLink, McpEndpoint, RecordKind};

use crate::column::{Columns, json, now};
use crate::query::{Values, without_nul};
use crate::slugs::table_of;
use crate::{Change, Error, Result, Store, fold};

const FOUND: usize = 50;

impl Store {
    /// Its `url` is left empty.
    pub async fn endpoint(&self, id: &str) -> Result<McpEndpoint> {
        let select = sqlx::query(
            "SELECT endpoints.*, (
                 SELECT COUNT(*) FROM servers
                 WHERE per_caller = 0 AND is_personal = 0 AND servers.id IN (
                     SELECT server_id FROM toolset_tools
                     WHERE toolset_id IN ($1, (SELECT toolset_id FROM agents WHERE agents.id = $1))
                     UNION SELECT $1
                 )
             ) AS shared
             FROM endpoints WHERE id = $1",
        );
        let row = select.bind(id).fetch_optional(self.pool()).await?;
        let row = row.ok_or_else(|| Error::not_found("endpoint"))?;
        let EndpointLink { kind, id, name, slug, .. } = read_link(&row)?;
        Ok(McpEndpoint {
            kind,
            id,
            name,
            slug,
            url: String::new(),
            enabled: row.flag("enabled")?,
            access: row.json("access")?,
            shares_state: row.flag("shared")?,
            keeps_payloads: row.flag("keeps_payloads")?,
        })
    }

    /// The id of the record that is switched on and has this slug.
    pub async fn served_at(&self, slug: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT id FROM endpoints WHERE slug = $1 AND enabled = 1");
        Ok(select.bind(without_nul(slug.to_owned())).fetch_optional(self.pool()).await?)
    }

    /// The slugs of the records that are switched on.
    pub async fn served_slugs(&self) -> Result<Vec<String>> {
        let select = sqlx::query_scalar("SELECT slug FROM endpoints WHERE enabled = 1");
        Ok(select.fetch_all(self.pool()).await?)
    }

    /// Whether any endpoint uses the built-in authorization server.
    pub async fn has_builtin_oauth(&self) -> Result<bool> {
        let select = sqlx::query("SELECT slug FROM slugs WHERE access LIKE $1 LIMIT 1");
        let select = select.bind(format!(r#"%"provider":"{BUILTIN}"%"#));
        Ok(select.fetch_optional(self.pool()).await?.is_some())
    }

    pub async fn find_endpoints(&self, search: &str) -> Result<Vec<EndpointLink>> {
        let mut values = Values::default();
        let holding = values.holding(&fold(search.trim()));
        let sql = format!(
            "SELECT * FROM endpoints WHERE slug {holding} OR name_key {holding}
             ORDER BY slug LIMIT {FOUND}"
        );
        values.query(sql).fetch_all(self.pool()).await?.iter().map(read_link).collect()
    }
}

impl Change<'_> {
    /// Counts as a save of the record, so that an older form cannot undo it.
    pub async fn set_access(&mut self, id: &str, access: &Access) -> Result<()> {
        let table = table_of(self.edit_endpoint(id).await?);
        let sql =
            format!("UPDATE {table} SET revision = revision + 1, updated_at = $2 WHERE id = $1");
        sqlx::query(sqlx::AssertSqlSafe(sql)).bind(id).bind(now()).execute(self.sql()).await?;
        self.store_access(id, access, "").await?;
        self.refuse_function_without_script(id, "").await?;
        self.note_edit(id).await
    }

    pub async fn set_recording(&mut self, id: &str, keeps_payloads: bool) -> Result<()> {
        self.edit_endpoint(id).await?;
        self.audit_recording(id, keeps_payloads).await?;
        sqlx::query("UPDATE slugs SET keeps_payloads = $2 WHERE record_id = $1")
            .bind(id)
            .bind(i64::from(keeps_payloads))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// With none, the endpoint keeps the access that it has.
    pub(crate) async fn write_access(&mut self, id: &str, access: Option<&Access>) -> Result<()> {
        let Some(access) = access else { return Ok(()) };
        self.store_access(id, access, "access.").await?;
        // A server's row is written after this, so it is checked then.
        if self.edit_endpoint(id).await? != RecordKind::Server {
            self.refuse_function_without_script(id, "access.").await?;
        }
        Ok(())
    }

    async fn store_access(&mut self, id: &str, access: &Access, prefix: &str) -> Result<()> {
        let access = &self.checked_access(access, prefix).await?;
        self.audit_access(id, access).await?;
        let update = sqlx::query("UPDATE slugs SET access = $2 WHERE record_id = $1");
        update.bind(id).bind(json(access)).execute(self.sql()).await?;
        Ok(())
    }

    /// Begins a change to an endpoint that must exist, and gives its kind.
    pub(crate) async fn edit_endpoint(&mut self, id: &str) -> Result<RecordKind> {
        self.touched.records.insert(id.to_owned());
        let select = sqlx::query("SELECT kind FROM slugs WHERE record_id = $1").bind(id);
        select.fetch_optional(self.sql()).await?.ok_or(Error::not_found("endpoint"))?.word("kind")
    }
}

/// Reads a row of the view `endpoints`.
pub(crate) fn read_link(row: &AnyRow) -> Result<EndpointLink> {
    Ok(EndpointLink {
        kind: row.word("kind")?,
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        slug: row.try_get("slug")?,
        public: is_public(row)?,
    })
}

pub(crate) fn is_public(row: &AnyRow) -> Result<bool> {
    Ok(row.json::<Access>("access")?.public)
}
