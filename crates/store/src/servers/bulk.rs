//! One change to many servers.

use sqlx::Row;
use toolyard_api::{BulkAction, BulkChange, FieldCode, FieldError, RevisionAction, limits};

use super::search_text;
use crate::column::{Columns, json, now};
use crate::{Change, Result};

impl Change<'_> {
    /// Gives the ids of the servers that changed. Each of those counts as saved.
    pub async fn change_servers(&mut self, bulk: &BulkChange) -> Result<Vec<String>> {
        if bulk.action == BulkAction::Delete {
            self.refuse_if_in_toolsets(&bulk.ids).await?;
        }
        let mut changed = Vec::new();
        for id in &bulk.ids {
            let has_changed = match bulk.action {
                BulkAction::AddTags => self.retag(id, &bulk.tags, &[]).await?,
                BulkAction::RemoveTags => self.retag(id, &[], &bulk.tags).await?,
                BulkAction::Enable => self.switch(id, true).await?,
                BulkAction::Disable => self.switch(id, false).await?,
                BulkAction::Delete => self.remove_server(id).await?,
            };
            if has_changed {
                if bulk.action != BulkAction::Delete {
                    let saved = self.server(id).await?;
                    self.note_revision(id, saved.record, RevisionAction::Edited).await?;
                }
                changed.push(id.clone());
            }
        }
        Ok(changed)
    }

    async fn switch(&mut self, id: &str, enabled: bool) -> Result<bool> {
        let done = sqlx::query(
            "UPDATE servers SET enabled = $2, revision = revision + 1, updated_at = $3
             WHERE id = $1 AND enabled <> $2",
        )
        .bind(id)
        .bind(i64::from(enabled))
        .bind(now())
        .execute(self.sql())
        .await?;
        let has_changed = done.rows_affected() > 0;
        if has_changed {
            self.stamp_status(id).await?;
        }
        self.touched.records.extend(has_changed.then(|| id.to_owned()));
        self.touched.retired.extend((has_changed && !enabled).then(|| id.to_owned()));
        Ok(has_changed)
    }

    async fn retag(&mut self, id: &str, added: &[String], removed: &[String]) -> Result<bool> {
        let select = sqlx::query(
            "SELECT name, slug, description, tags
             FROM servers JOIN slugs ON slugs.record_id = servers.id WHERE id = $1",
        );
        let Some(row) = select.bind(id).fetch_optional(self.sql()).await? else { return Ok(false) };
        let before: Vec<String> = row.json("tags")?;
        let kept = before.iter().filter(|tag| !removed.contains(tag));
        let new = added.iter().filter(|tag| !before.contains(tag));
        let after: Vec<_> = kept.chain(new).cloned().collect();
        if after == before {
            return Ok(false);
        }
        if after.len() > limits::TAGS {
            return Err(FieldError::about("tags", FieldCode::TooMany, limits::TAGS).into());
        }
        let (name, slug) = (row.try_get("name")?, row.try_get("slug")?);
        sqlx::query(
            "UPDATE servers SET tags = $2, search_text = $3, revision = revision + 1, updated_at = $4
             WHERE id = $1",
        )
        .bind(id)
        .bind(json(&after))
        .bind(search_text(name, slug, row.try_get("description")?, &after))
        .bind(now())
        .execute(self.sql())
        .await?;
        self.index_tags(id, &before, &after).await?;
        Ok(true)
    }
}
