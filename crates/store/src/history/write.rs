//! Keeping each save as a revision, and erasing revisions.

use sqlx::Row;
use toolyard_api::{AuditAction, RecordKind, RevisionAction, limits};

use super::{Snapshot, latest, open};
use crate::column::{Columns, DAY, json, now, word};
use crate::seal::Sealed;
use crate::{Change, Result, actor};

impl Change<'_> {
    /// Follows every write that raises a record's `revision`.
    pub(crate) async fn note_revision(
        &mut self,
        id: &str,
        snapshot: impl Into<Snapshot>,
        action: RevisionAction,
    ) -> Result<()> {
        self.insert_revision(id, &snapshot.into(), action, None).await
    }

    /// The same, for a write that does not have the whole record at hand.
    pub(crate) async fn note_edit(&mut self, id: &str) -> Result<()> {
        let snapshot = match self.edit_endpoint(id).await? {
            RecordKind::Server => Snapshot::from(self.server(id).await?.record),
            RecordKind::Toolset => crate::toolsets::read(self.sql(), id).await?.into(),
            RecordKind::Agent => self.agent(id).await?.into(),
        };
        self.note_revision(id, snapshot, RevisionAction::Edited).await
    }

    pub(super) async fn insert_revision(
        &mut self,
        id: &str,
        snapshot: &Snapshot,
        action: RevisionAction,
        restored_from: Option<u32>,
    ) -> Result<()> {
        let revision = snapshot.revision();
        if revision > 2 {
            self.drop_idle_save(id).await?;
        }
        let row_id = format!("{id}/{revision}");
        sqlx::query(
            "INSERT INTO revisions (id, record_id, revision, at, action, restored_from, actor, sealed)
             VALUES ($1, $2, $3, $4, $5, NULLIF($6, 0), $7, $8)",
        )
        .bind(&row_id)
        .bind(id)
        .bind(i64::from(revision))
        .bind(now())
        .bind(word(action))
        .bind(i64::from(restored_from.unwrap_or_default()))
        .bind(json(&actor::current()))
        .bind(self.key().seal(Sealed::Revision, &row_id, snapshot))
        .execute(self.sql())
        .await?;
        if revision > limits::REVISIONS {
            self.delete_revisions(id, limits::REVISIONS).await?;
        }
        Ok(())
    }

    /// Drops the latest revision if it is a save that changed nothing. Otherwise a job that saves
    /// its records every hour would push all real changes out of the history.
    async fn drop_idle_save(&mut self, id: &str) -> Result<()> {
        let select = sqlx::query(
            "SELECT id, action, sealed FROM revisions WHERE record_id = $1
             ORDER BY revision DESC LIMIT 2",
        );
        let [last, earlier] = &select.bind(id).fetch_all(self.sql()).await?[..] else {
            return Ok(());
        };
        let is_save =
            matches!(last.word("action")?, RevisionAction::Edited | RevisionAction::Imported);
        // A damaged revision is kept, and is no reason to refuse a save.
        if is_save
            && let [Ok(before), Ok(after)] = [earlier, last].map(|row| open(row, self.key()))
            && before.real_fields().differing(&after.real_fields()).next().is_none()
        {
            let delete = sqlx::query("DELETE FROM revisions WHERE id = $1");
            delete.bind(last.try_get::<String, _>("id")?).execute(self.sql()).await?;
        }
        Ok(())
    }

    /// Erases all of a record's revisions but the latest.
    pub async fn purge_revisions(&mut self, id: &str) -> Result<()> {
        let key = self.key();
        let latest = latest(self.sql(), key, id).await?;
        if self.erase_revisions(id, 1).await? > 0 {
            self.erase_former_tools(id).await?;
            self.audit_record(latest.kind(), AuditAction::Purged, id, latest.name()).await?;
        }
        Ok(())
    }

    /// Also empties SQLite's log, which costs too much for every save of a much-edited record.
    pub(super) async fn erase_revisions(&mut self, id: &str, kept: u32) -> Result<u64> {
        self.erase_replaced();
        self.delete_revisions(id, kept).await
    }

    /// Leaves the latest `kept`, and gives how many others there were.
    async fn delete_revisions(&mut self, id: &str, kept: u32) -> Result<u64> {
        let delete = sqlx::query(
            "DELETE FROM revisions WHERE record_id = $1 AND revision <= (
                 SELECT revision FROM revisions WHERE record_id = $1
                 ORDER BY revision DESC LIMIT 1 OFFSET $2)",
        );
        Ok(delete.bind(id).bind(i64::from(kept)).execute(self.sql()).await?.rows_affected())
    }

    /// Erases a share of what is past retention, and gives whether there may be more.
    pub async fn prune_history(&mut self) -> Result<bool> {
        const SHARE: usize = 200;
        let oldest = now() - i64::from(limits::DELETED_DAYS) * DAY;
        let select = sqlx::query("SELECT id FROM deleted_records WHERE deleted_at < $1 LIMIT $2");
        let expired = select.bind(oldest).bind(SHARE as i64).fetch_all(self.sql()).await?;
        for row in &expired {
            self.purge_deleted(row.try_get("id")?).await?;
        }
        Ok(self.prune_audit().await? || expired.len() == SHARE)
    }
}
