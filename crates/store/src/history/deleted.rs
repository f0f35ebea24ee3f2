//! Deleted records, which wait to be restored or erased.

use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use toolyard_api::{
    AuditAction, DeletedPage, DeletedQuery, DeletedRecord, RecordKind, RevisionAction, limits,
};

use super::{end_page, latest};
use crate::column::{Columns, json, now, word};
use crate::query::Values;
use crate::slugs::table_of;
use crate::{Change, Error, Result, Store, actor, fold};

impl Store {
    pub async fn deleted_records(&self, query: &DeletedQuery) -> Result<DeletedPage> {
        let mut values = Values::default();
        let before = values.add(query.cursor.map_or(i64::MAX, i64::from));
        let holding = values.holding(&fold(query.q.as_deref().unwrap_or_default().trim()));
        let kind = query.kind.map(|kind| format!("AND kind = {}", values.add(word(kind))));
        let size = limits::DEFAULT_PAGE as usize;
        let select = values.query(format!(
            "SELECT * FROM deleted_records
             WHERE place < {before} AND (name_key {holding} OR slug {holding}) {}
             ORDER BY place DESC LIMIT {}",
            kind.unwrap_or_default(),
            size + 1,
        ));
        let mut rows = select.fetch_all(self.pool()).await?;
        let next_cursor = end_page(&mut rows, size).map(|row| row.number("place")).transpose()?;
        Ok(DeletedPage { items: rows.iter().map(read).collect::<Result<_>>()?, next_cursor })
    }
}

impl Change<'_> {
    /// Comes before a record's rows are deleted. It passes over one that does not exist.
    pub(crate) async fn note_deletion(&mut self, id: &str, kind: RecordKind) -> Result<()> {
        let insert = format!(
            "INSERT INTO deleted_records (id, place, kind, name, name_key, slug, revision,
                 created_at, deleted_at, actor)
             SELECT id, (SELECT COALESCE(MAX(place), 0) + 1 FROM deleted_records), kind, name,
                 name_key, slug, revision + 1, created_at, $2, $3
             FROM {} JOIN slugs ON record_id = id WHERE id = $1",
            table_of(kind),
        );
        let insert = sqlx::query(AssertSqlSafe(insert)).bind(id).bind(now());
        if insert.bind(json(&actor::current())).execute(self.sql()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let key = self.key();
        let mut last = latest(self.sql(), key, id).await?;
        last.set_revision(last.revision() + 1);
        self.insert_revision(id, &last, RevisionAction::Deleted, None).await?;
        self.withdraw_endpoint(id, last.slug()).await?;
        self.audit_upstream_accounts("server_id", id, AuditAction::Deleted).await?;
        self.audit_record(kind, AuditAction::Deleted, id, last.name()).await
    }

    /// Erases a deleted record with all its revisions.
    pub async fn purge_deleted(&mut self, id: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM deleted_records WHERE id = $1 RETURNING kind, name");
        let row = delete.bind(id).fetch_optional(self.sql()).await?;
        let row = row.ok_or_else(|| Error::not_found("deleted record"))?;
        self.erase_revisions(id, 0).await?;
        self.erase_former_tools(id).await?;
        self.audit_record(row.word("kind")?, AuditAction::Purged, id, row.try_get("name")?).await
    }

    /// A restored record has its old id, so no copy in memory of a key or grant may still name it.
    async fn withdraw_endpoint(&mut self, id: &str, slug: &str) -> Result<()> {
        let select = sqlx::query_as(
            "SELECT id, name FROM api_keys JOIN api_key_endpoints ON key_id = id WHERE record_id = $1",
        );
        let keys: Vec<(String, String)> = select.bind(id).fetch_all(self.sql()).await?;
        for (key_id, name) in keys {
            self.audit_lost_endpoint(&key_id, &name, slug).await?;
            self.touched.keys.insert(key_id);
        }
        let ended = self.audit_grants("oauth_grants.record_id", id, AuditAction::Deleted).await?;
        self.touched.grants.extend(ended);
        Ok(())
    }
}

fn read(row: &AnyRow) -> Result<DeletedRecord> {
    Ok(DeletedRecord {
        kind: row.word("kind")?,
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        slug: row.try_get("slug")?,
        revision: row.number("revision")?,
        deleted_at: row.time("deleted_at")?,
        deleted_by: row.json("actor")?,
    })
}
