//! Creating, replacing and deleting one server.

use std::collections::BTreeSet;

use toolyard_api::{RecordKind, RevisionAction, Server, ServerInput, Transport};

use super::{SavedServer, read, search_text};
use crate::column::{json, new_id, now, word};
use crate::seal::Sealed;
use crate::{Change, Error, Result, fold};

impl Change<'_> {
    pub async fn create_server(&mut self, input: ServerInput) -> Result<SavedServer> {
        self.put_server(None, input, RevisionAction::Created).await
    }

    /// Masked values keep the stored ones. A new transport forgets the status and the known tools.
    pub async fn update_server(&mut self, id: &str, input: ServerInput) -> Result<SavedServer> {
        let stored = self.server(id).await?;
        self.put_server(Some(stored), input, RevisionAction::Edited).await
    }

    /// Replaces `stored` or makes a new server, as a revision.
    pub(super) async fn put_server(
        &mut self,
        stored: Option<SavedServer>,
        input: ServerInput,
        action: RevisionAction,
    ) -> Result<SavedServer> {
        if let Some(stored) = &stored {
            Error::if_stale("server", input.revision, stored.record.revision)?;
        }
        let id = stored.as_ref().map_or_else(new_id, |stored| stored.record.id.clone());
        let saved = self.save_server(&id, input, stored).await?;
        self.note_revision(&id, saved.record.clone(), action).await?;
        Ok(saved)
    }

    pub async fn delete_server(&mut self, id: &str) -> Result<()> {
        self.refuse_if_in_toolsets(&[id.to_owned()]).await?;
        if self.remove_server(id).await? { Ok(()) } else { Err(Error::not_found("server")) }
    }

    /// Gives whether the server existed.
    pub(super) async fn remove_server(&mut self, id: &str) -> Result<bool> {
        self.note_deletion(id, RecordKind::Server).await?;
        self.erase_replaced();
        self.release_slug(id).await?;
        let delete = sqlx::query("DELETE FROM servers WHERE id = $1").bind(id);
        let has_existed = delete.execute(self.sql()).await?.rows_affected() > 0;
        self.touched.deleted.extend(has_existed.then(|| id.to_owned()));
        Ok(has_existed)
    }

    pub(crate) async fn server(&mut self, id: &str) -> Result<SavedServer> {
        let key = self.key();
        read(self.sql(), key, id).await
    }

    pub(crate) async fn save_server(
        &mut self,
        id: &str,
        mut input: ServerInput,
        stored: Option<SavedServer>,
    ) -> Result<SavedServer> {
        let before = stored.as_ref().map(|stored| &stored.record);
        input.transport.unmask(before.map(|before| &before.transport))?;
        let slug = input.slug.as_deref().or(before.map(|before| before.slug.as_str()));
        let slug = self.claim_names(RecordKind::Server, id, &input.name, slug).await?;
        self.write_access(id, input.access.as_ref()).await?;
        let revision = before.map_or(1, |before| before.revision + 1);
        let transport_revision = stored
            .as_ref()
            .filter(|stored| stored.record.transport == input.transport)
            .map_or(revision, |stored| stored.transport_revision);
        sqlx::query(
            "INSERT INTO servers (id, name, name_key, description, tags, enabled, version,
                 timeout_seconds, transport_kind, revision, transport_revision, search_text,
                 created_at, updated_at, per_caller, check_seconds)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $13, $14, $15)
             ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, description = $4, tags = $5,
                 enabled = $6, version = $7, timeout_seconds = $8, transport_kind = $9,
                 revision = $10, transport_revision = $11, search_text = $12, updated_at = $13,
                 per_caller = $14, check_seconds = $15",
        )
        .bind(id)
        .bind(&input.name)
        .bind(fold(&input.name))
        .bind(&input.description)
        .bind(json(&input.tags))
        .bind(i64::from(input.enabled))
        .bind(&input.version)
        .bind(i64::from(input.timeout_seconds))
        .bind(word(input.transport.kind()))
        .bind(i64::from(revision))
        .bind(i64::from(transport_revision))
        .bind(search_text(&input.name, &slug, &input.description, &input.tags))
        .bind(now())
        .bind(i64::from(input.per_caller))
        .bind(input.health_check_seconds.map(i64::from))
        .execute(self.sql())
        .await?;
        self.refuse_function_without_script(id, "access.").await?;
        self.index_tags(id, before.map_or(&[], |before| &before.tags), &input.tags).await?;
        if before.is_some() {
            sqlx::query("DELETE FROM secret_uses WHERE server_id = $1")
                .bind(id)
                .execute(self.sql())
                .await?;
            if transport_revision == revision || !input.enabled {
                self.touched.retired.insert(id.to_owned());
            }
            if transport_revision == revision {
                self.forget_status(id).await?;
                self.drop_unfit_grants(id, &input.transport).await?;
            }
        }
        self.write_transport(id, &input.transport).await?;
        self.watch_saved(id, before, &input).await?;
        self.server(id).await
    }

    /// Brings the review of its tools, its health checks and open consoles in line with a save.
    async fn watch_saved(
        &mut self,
        id: &str,
        before: Option<&Server>,
        saved: &ServerInput,
    ) -> Result<()> {
        let is_moved = before.is_some_and(|before| before.transport != saved.transport);
        let seconds = before.and_then(|before| before.health_check_seconds);
        if saved.health_check_seconds != seconds || (is_moved && seconds.is_some()) {
            self.schedule_checks(id, saved).await?;
        }
        match before {
            Some(before) if is_moved => {
                self.review_new_transport(id, &before.transport, &saved.transport).await
            }
            Some(_) => self.stamp_status(id).await,
            None => Ok(()),
        }
    }

    pub(super) async fn index_tags(
        &mut self,
        id: &str,
        before: &[String],
        after: &[String],
    ) -> Result<()> {
        let statements = [
            ("DELETE FROM server_tags WHERE tag = $1 AND server_id = $2", before, after),
            ("INSERT INTO server_tags (tag, server_id) VALUES ($1, $2)", after, before),
        ];
        for (sql, tags, except) in statements {
            for tag in tags {
                if !except.contains(tag) {
                    sqlx::query(sql).bind(tag).bind(id).execute(self.sql()).await?;
                }
            }
        }
        Ok(())
    }

    async fn write_transport(&mut self, id: &str, transport: &Transport) -> Result<()> {
        sqlx::query(
            "INSERT INTO server_transports (id, sealed) VALUES ($1, $2)
             ON CONFLICT (id) DO UPDATE SET sealed = $2",
        )
        .bind(id)
        .bind(self.key().seal(Sealed::Transport, id, transport))
        .execute(self.sql())
        .await?;
        sqlx::query("UPDATE servers SET is_personal = $2 WHERE id = $1")
            .bind(id)
            .bind(i64::from(transport.is_personal()))
            .execute(self.sql())
            .await?;
        let entries: BTreeSet<_> = transport.secret_refs().collect();
        for entry in entries {
            sqlx::query(
                "INSERT INTO secret_uses (secret_name, entry_key, server_id) VALUES ($1, $2, $3)",
            )
            .bind(entry.name)
            .bind(entry.key)
            .bind(id)
            .execute(self.sql())
            .await?;
        }
        Ok(())
    }
}
