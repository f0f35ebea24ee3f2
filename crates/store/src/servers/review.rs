//! A server's accepted tools, and the list that waits to be accepted in their place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sha2::{Digest, Sha256};
use sqlx::{Any, Executor, Row};
use toolyard_api::{
    Acceptance, PendingTools, ProblemCode, SeenTool, ToolChange, ToolReview, ToolState, Transport,
};

use super::SavedServer;
use crate::column::{Columns, now};
use crate::seal::{Key, Sealed};
use crate::{Change, Error, Result, Store};

/// Both of a server's lists, as they were at one moment.
#[derive(Default)]
struct ToolLists {
    /// Each person has their own account there, so it has neither.
    is_personal: bool,
    accepted: Option<(Acceptance, Vec<SeenTool>)>,
    pending: Option<(PendingTools, Vec<SeenTool>)>,
}

/// Where each of a server's tools stands. The maps hold digests by name.
pub struct Standing {
    is_personal: bool,
    /// None until there is a baseline.
    pub accepted: Option<HashMap<String, String>>,
    pending: Option<HashMap<String, String>>,
}

impl Standing {
    pub fn accepted(&self, tool: &str) -> Option<&str> {
        self.accepted.as_ref()?.get(tool).map(String::as_str)
    }

    pub fn state(&self, tool: &str) -> Option<ToolState> {
        if self.is_personal {
            return Some(ToolState::Personal);
        }
        match self.pending.as_ref().or(self.accepted.as_ref())?.get(tool) {
            None => Some(ToolState::Gone),
            Some(latest) => (self.accepted(tool) != Some(latest)).then_some(ToolState::Changed),
        }
    }
}

impl Store {
    pub async fn tool_review(&self, id: &str) -> Result<ToolReview> {
        let lists = read(self.pool(), &self.key, id).await?;
        let (accepted, before) = lists.accepted.unzip();
        let pending = lists.pending.map(|(pending, after)| PendingTools {
            changes: changes(before.unwrap_or_default(), after),
            ..pending
        });
        Ok(ToolReview { accepted, pending })
    }

    pub async fn standing(&self, id: &str) -> Result<Standing> {
        let ToolLists { is_personal, accepted, pending } = read(self.pool(), &self.key, id).await?;
        Ok(Standing {
            is_personal,
            accepted: accepted.map(|(_, tools)| digests(tools)),
            pending: pending.map(|(_, tools)| digests(tools)),
        })
    }

    /// Whether recording these tools would change nothing.
    pub async fn knows_tools(&self, id: &str, tools: &[SeenTool]) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM server_tools WHERE id = $1 AND digest = $2");
        Ok(select.bind(id).bind(digest_of(tools)).fetch_optional(self.pool()).await?.is_some())
    }
}

impl Change<'_> {
    /// Refuses unless `digest` names the pending list, or the one that is accepted already.
    pub async fn accept_tools(&mut self, id: &str, digest: &str, username: &str) -> Result<()> {
        let (server, key) = (self.server(id).await?, self.key());
        match read(self.sql(), key, id).await? {
            ToolLists { pending: Some((pending, tools)), accepted, .. }
                if pending.digest == digest =>
            {
                self.write_accepted(&server, &tools, username).await?;
                let before = accepted.map(|(_, tools)| tools).unwrap_or_default();
                self.audit_acceptance(&server.record, &changes(before, tools)).await?;
                self.settle(id).await
            }
            ToolLists { pending: None, accepted: Some((_, tools)), .. }
                if digest_of(&tools) == digest =>
            {
                Ok(())
            }
            _ => Err(Error::refused(
                ProblemCode::StaleRevision,
                "The server's tools have changed again. Review them as they are now.",
            )),
        }
    }

    /// Takes a first list as the baseline, and holds any other against it.
    pub(super) async fn compare_tools(
        &mut self,
        server: &SavedServer,
        tools: &[SeenTool],
    ) -> Result<()> {
        let (id, digest) = (&server.record.id, digest_of(tools));
        let select = sqlx::query_as(
            "SELECT accepted_tools.digest, pending_tools.digest
             FROM accepted_tools LEFT JOIN pending_tools ON pending_tools.id = accepted_tools.id
             WHERE accepted_tools.id = $1 AND is_superseded = 0",
        );
        let known: Option<(String, Option<String>)> =
            select.bind(id).fetch_optional(self.sql()).await?;
        match known {
            None => {
                self.write_accepted(server, tools, "").await?;
                self.touch_holders(id).await
            }
            Some((accepted, None)) if accepted == digest => Ok(()),
            Some((accepted, Some(_))) if accepted == digest => {
                tracing::info!(server = server.record.slug, "a server's tools have changed back");
                self.settle(id).await
            }
            Some((_, Some(pending))) if pending == digest => Ok(()),
            Some(_) if self.mask_accepted_anew(id, tools).await? => self.settle(id).await,
            Some(_) => {
                tracing::warn!(server = server.record.slug, "a server's tools have changed");
                sqlx::query(
                    "INSERT INTO pending_tools (id, digest, noticed_at, sealed)
                     VALUES ($1, $2, $3, $4)
                     ON CONFLICT (id) DO UPDATE SET digest = $2, noticed_at = $3, sealed = $4",
                )
                .bind(id)
                .bind(digest)
                .bind(now())
                .bind(self.key().seal(Sealed::PendingTools, id, &tools))
                .execute(self.sql())
                .await?;
                self.flag_tools(id).await
            }
        }
    }

    /// Gives whether these are the accepted tools, with other words masked since a credential
    /// changed. If so they take their place.
    async fn mask_accepted_anew(&mut self, id: &str, tools: &[SeenTool]) -> Result<bool> {
        let key = self.key();
        let accepted = read(self.sql(), key, id).await?.accepted;
        if accepted.is_none_or(|(_, accepted)| real_digests(&accepted) != real_digests(tools)) {
            return Ok(false);
        }
        let update =
            sqlx::query("UPDATE accepted_tools SET digest = $2, sealed = $3 WHERE id = $1");
        let sealed = key.seal(Sealed::AcceptedTools, id, &tools);
        update.bind(id).bind(digest_of(tools)).bind(sealed).execute(self.sql()).await?;
        Ok(true)
    }

    /// Whoever edits a script's source writes its tools, so its next list is a new baseline, unless
    /// a change already waits. Any other edit keeps both lists: what a new address or command
    /// offers is someone else's text.
    pub(crate) async fn review_new_transport(
        &mut self,
        id: &str,
        before: &Transport,
        after: &Transport,
    ) -> Result<()> {
        if source(after) != source(before) {
            let update = sqlx::query(
                "UPDATE accepted_tools SET is_superseded = $2
                 WHERE id = $1 AND NOT EXISTS (SELECT id FROM pending_tools WHERE id = $1)",
            );
            update.bind(id).bind(i64::from(source(after).is_some())).execute(self.sql()).await?;
        }
        self.flag_tools(id).await
    }

    /// Follows the erasing of revisions: the lists of a script that is gone may quote it.
    pub(crate) async fn erase_former_tools(&mut self, id: &str) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM accepted_tools WHERE id = $1
             AND (is_superseded = 1 OR NOT EXISTS (SELECT id FROM revisions WHERE record_id = $1))",
        );
        delete.bind(id).execute(self.sql()).await?;
        Ok(())
    }

    async fn write_accepted(
        &mut self,
        server: &SavedServer,
        tools: &[SeenTool],
        username: &str,
    ) -> Result<()> {
        let id = &server.record.id;
        sqlx::query(
            "INSERT INTO accepted_tools (id, digest, accepted_by, accepted_at, revision, sealed)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET digest = $2, accepted_by = $3, accepted_at = $4,
                 revision = $5, sealed = $6, is_superseded = 0",
        )
        .bind(id)
        .bind(digest_of(tools))
        .bind(username)
        .bind(now())
        .bind(i64::from(server.record.revision))
        .bind(self.key().seal(Sealed::AcceptedTools, id, &tools))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    async fn settle(&mut self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM pending_tools WHERE id = $1").bind(id).execute(self.sql()).await?;
        self.flag_tools(id).await
    }

    /// Brings the server's flag, the open consoles and the toolsets in line with the two lists.
    async fn flag_tools(&mut self, id: &str) -> Result<()> {
        let update = sqlx::query(
            "UPDATE servers
             SET tools_changed = (1 - is_personal) * (SELECT COUNT(*) FROM pending_tools WHERE id = $1)
             WHERE id = $1",
        );
        update.bind(id).execute(self.sql()).await?;
        self.stamp_status(id).await?;
        self.touch_holders(id).await
    }

    /// What a toolset that holds back changes serves depends on these lists.
    async fn touch_holders(&mut self, id: &str) -> Result<()> {
        let select = sqlx::query_scalar(
            "SELECT id FROM toolsets WHERE holds_changes = 1
             AND id IN (SELECT toolset_id FROM toolset_tools WHERE server_id = $1)",
        );
        let holders: Vec<String> = select.bind(id).fetch_all(self.sql()).await?;
        self.touched.records.extend(holders);
        Ok(())
    }
}

/// The same for the same tools in any order.
pub(super) fn digest_of(tools: &[SeenTool]) -> String {
    let mut digests: Vec<_> = tools.iter().map(|tool| tool.digest.as_str()).collect();
    digests.sort_unstable();
    hex::encode(Sha256::digest(digests.join(" ")))
}

fn digests(tools: Vec<SeenTool>) -> HashMap<String, String> {
    tools
        .into_iter()
        .map(|tool| (tool.unmasked.map_or(tool.name, |real| real.name), tool.digest))
        .collect()
}

fn real_digests(tools: &[SeenTool]) -> BTreeSet<&String> {
    let digests = tools.iter().map(|t| t.unmasked.as_ref().map_or(&t.digest, |real| &real.digest));
    digests.collect()
}

fn source(transport: &Transport) -> Option<&str> {
    if let Transport::Script { source, .. } = transport { Some(source) } else { None }
}

fn changes(before: Vec<SeenTool>, after: Vec<SeenTool>) -> Vec<ToolChange> {
    let mut pairs = BTreeMap::<_, [Option<_>; 2]>::new();
    for (side, tools) in [before, after].into_iter().enumerate() {
        for SeenTool { name, digest, definition, .. } in tools {
            pairs.entry(name).or_default()[side] = Some((digest, definition));
        }
    }
    let change = |(name, [before, after]): (String, [Option<(String, _)>; 2])| {
        let ((old, before), (new, after)) = (before.unzip(), after.unzip());
        (old != new).then_some(ToolChange { name, before, after })
    };
    pairs.into_iter().filter_map(change).collect()
}

async fn read(sql: impl Executor<'_, Database = Any>, key: &Key, id: &str) -> Result<ToolLists> {
    let select = sqlx::query(
        "SELECT accepted_by, accepted_at, accepted_tools.revision, noticed_at, pending_tools.digest,
                is_personal, accepted_tools.sealed AS accepted, pending_tools.sealed AS pending
         FROM servers
         LEFT JOIN accepted_tools ON accepted_tools.id = servers.id AND is_personal = 0
             AND is_superseded = 0
         LEFT JOIN pending_tools ON pending_tools.id = accepted_tools.id
         WHERE servers.id = $1",
    );
    let row =
        select.bind(id).fetch_optional(sql).await?.ok_or_else(|| Error::not_found("server"))?;
    let mut lists = ToolLists { is_personal: row.flag("is_personal")?, ..ToolLists::default() };
    if let Some(sealed) = row.try_get("accepted")? {
        let acceptance = Acceptance {
            by: row.unless_empty("accepted_by")?,
            at: row.time("accepted_at")?,
            revision: row.number("revision")?,
        };
        lists.accepted = Some((acceptance, key.open(Sealed::AcceptedTools, id, sealed)?));
    }
    if let Some(sealed) = row.try_get("pending")? {
        let pending = PendingTools {
            digest: row.try_get("digest")?,
            noticed_at: row.time("noticed_at")?,
            changes: Vec::new(),
        };
        lists.pending = Some((pending, key.open(Sealed::PendingTools, id, sealed)?));
    }
    Ok(lists)
}
