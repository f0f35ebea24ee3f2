//! What was last seen of a server: its health and its tools. None of this counts as a save.

use toolyard_api::{Health, RawJson, SeenTool, Stage};

use super::SavedServer;
use super::review::digest_of;
use crate::column::{now, word};
use crate::seal::Sealed;
use crate::{Change, Error, Result, Store, fold};

/// MCP asks for at most 128. Past this, a name would only slow every search.
const SEARCHED_NAME_CHARACTERS: usize = 200;

/// What an attempt to reach a server found.
#[derive(Clone, Copy)]
pub enum Sighting<'a> {
    Listed(&'a [SeenTool]),
    Answered,
    /// The tools that were known stay known.
    Failed(Stage),
}

impl Store {
    pub async fn known_tools(&self, id: &str) -> Result<Vec<RawJson>> {
        let sealed: Option<Option<String>> = sqlx::query_scalar(
            "SELECT sealed FROM servers LEFT JOIN server_tools ON server_tools.id = servers.id
             WHERE servers.id = $1",
        )
        .bind(id)
        .fetch_optional(self.pool())
        .await?;
        let sealed = sealed.ok_or_else(|| Error::not_found("server"))?;
        sealed.map_or(Ok(Vec::new()), |sealed| self.key.open(Sealed::Tools, id, &sealed))
    }
}

impl Change<'_> {
    /// Does nothing when the server has since been deleted or given another transport.
    pub async fn record_sighting(
        &mut self,
        server: &SavedServer,
        sighting: Sighting<'_>,
    ) -> Result<()> {
        // Everyone reads this, so neither a person's own tools nor their sign-in belong in it.
        let sighting = match sighting {
            _ if !server.record.transport.is_personal() => sighting,
            Sighting::Failed(Stage::SignIn) => return Ok(()),
            Sighting::Listed(_) => Sighting::Answered,
            other => other,
        };
        let (health, stage) = match sighting {
            Sighting::Listed(_) | Sighting::Answered => (Health::Healthy, None),
            Sighting::Failed(stage) => (Health::Failing, Some(stage)),
        };
        let (id, health, stage) = (&server.record.id, word(health), stage.map(word));
        let select = sqlx::query_as(
            "SELECT health, stage FROM servers WHERE id = $1 AND transport_revision = $2",
        );
        let select = select.bind(id).bind(i64::from(server.transport_revision));
        let before: Option<(String, Option<String>)> = select.fetch_optional(self.sql()).await?;
        let Some(before) = before else { return Ok(()) };
        sqlx::query("UPDATE servers SET health = $2, stage = $3, checked_at = $4 WHERE id = $1")
            .bind(id)
            .bind(&health)
            .bind(stage.clone())
            .bind(now())
            .execute(self.sql())
            .await?;
        if let Sighting::Listed(tools) = sighting {
            self.write_tools(id, tools).await?;
            self.compare_tools(server, tools).await?;
        } else if before == (health, stage) {
            return Ok(());
        }
        self.stamp_status(id).await
    }

    async fn write_tools(&mut self, id: &str, tools: &[SeenTool]) -> Result<()> {
        let names = tools.iter().map(|tool| plain_name(&tool.name)).collect::<Vec<_>>().join("\n");
        let definitions: Vec<_> = tools.iter().map(|tool| &tool.definition).collect();
        sqlx::query("UPDATE servers SET tool_count = $2, search_tools = $3 WHERE id = $1")
            .bind(id)
            .bind(tools.len() as i64)
            .bind(fold(&names))
            .execute(self.sql())
            .await?;
        sqlx::query(
            "INSERT INTO server_tools (id, names, sealed, digest) VALUES ($1, $2, $3, $4)
             ON CONFLICT (id) DO UPDATE SET names = $2, sealed = $3, digest = $4",
        )
        .bind(id)
        .bind(names)
        .bind(self.key().seal(Sealed::Tools, id, &definitions))
        .bind(digest_of(tools))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub(super) async fn forget_status(&mut self, id: &str) -> Result<()> {
        let statements = [
            "DELETE FROM server_tools WHERE id = $1",
            "DELETE FROM health_checks WHERE id = $1",
            "UPDATE servers SET health = 'unknown', stage = NULL, tool_count = -1,
                 checked_at = NULL, search_tools = ''
             WHERE id = $1",
        ];
        for sql in statements {
            sqlx::query(sql).bind(id).execute(self.sql()).await?;
        }
        Ok(())
    }
}

/// A tool's name as it is stored in the clear: on one line, and not too long.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| !c.is_control()).take(SEARCHED_NAME_CHARACTERS).collect()
}
