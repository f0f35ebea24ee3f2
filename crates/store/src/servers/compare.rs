//! Holds each list of a server's tools against the accepted one, and replaces that one.

use std::collections::BTreeSet;

use toolyard_api::{ProblemCode, SeenTool, Transport};

use super::SavedServer;
use super::review::{ToolLists, changes, digest_of, read};
use crate::column::now;
use crate::seal::Sealed;
use crate::{Change, Error, Result};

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

fn real_digests(tools: &[SeenTool]) -> BTreeSet<&String> {
    let digests = tools.iter().map(|t| t.unmasked.as_ref().map_or(&t.digest, |real| &real.digest));
    digests.collect()
}

fn source(transport: &Transport) -> Option<&str> {
    if let Transport::Script { source, .. } = transport { Some(source) } else { None }
}
