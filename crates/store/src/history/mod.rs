//! The revisions of servers, toolsets and agents.

mod deleted;
mod restore;
mod snapshot;
mod widening;
mod write;

use std::collections::BTreeSet;

use snapshot::Names;
pub use snapshot::Snapshot;
pub(crate) use snapshot::{name_people_and_provider, people_and_provider};
use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{Comparison, ComparisonQuery, Revision, RevisionPage};

use crate::bounded::Transaction;
use crate::column::Columns;
use crate::query::Values;
use crate::seal::{Key, Sealed};
use crate::{Error, Result, Store};

const PAGE: usize = 25;
const IDS_A_STATEMENT: usize = 500;

impl Store {
    /// The revisions before `cursor`, of a record that may be deleted.
    pub async fn revisions(&self, id: &str, cursor: Option<u32>) -> Result<RevisionPage> {
        let select = sqlx::query(
            "SELECT * FROM revisions WHERE record_id = $1 AND revision < $2
             ORDER BY revision DESC LIMIT $3",
        );
        let select = select.bind(id).bind(cursor.map_or(i64::MAX, i64::from));
        // One more than a page, to compare the oldest with.
        let rows = select.bind(PAGE as i64 + 1).fetch_all(self.pool()).await?;
        if rows.is_empty() && cursor.is_none() {
            return Err(Error::not_found("record"));
        }
        let (mut items, mut earlier) = (Vec::new(), None);
        for row in rows.iter().rev() {
            let fields = open(row, &self.key)?.real_fields();
            items.push(Revision {
                revision: row.number("revision")?,
                at: row.time("at")?,
                actor: row.json("actor")?,
                action: row.word("action")?,
                restored_from: row.optional_number("restored_from")?,
                changed: earlier.map(|earlier| snapshot::changed(&earlier, &fields)),
            });
            earlier = Some(fields);
        }
        items.reverse();
        let next_cursor = end_page(&mut items, PAGE).map(|last| last.revision);
        Ok(RevisionPage { items, next_cursor })
    }

    /// With its values unmasked.
    pub async fn snapshot(&self, id: &str, revision: u32) -> Result<Snapshot> {
        read(&mut self.pool().begin().await?, &self.key, id, revision).await
    }

    /// As a developer may read it.
    pub async fn compare_revisions(&self, id: &str, query: ComparisonQuery) -> Result<Comparison> {
        let sql = &mut self.pool().begin().await?;
        let after = read(sql, &self.key, id, query.to).await?;
        let before = match query.from {
            Some(from) => Some(read(sql, &self.key, id, from).await?),
            None => None,
        };
        let ids = before.iter().chain([&after]).flat_map(Snapshot::references).collect();
        Ok(Comparison {
            changes: snapshot::compare(before.as_ref(), &after, &names(sql, ids).await?),
        })
    }
}

/// Cuts the items down to a page, and gives its last one if more follow.
pub(crate) fn end_page<T>(items: &mut Vec<T>, size: usize) -> Option<&T> {
    let has_more = items.len() > size;
    items.truncate(size);
    items.last().filter(|_| has_more)
}

fn open(row: &AnyRow, key: &Key) -> Result<Snapshot> {
    key.open(Sealed::Revision, row.try_get("id")?, row.try_get("sealed")?)
}

/// A number in a gap was a save that changed nothing, so the revision before stands for it.
async fn read(sql: &mut Transaction, key: &Key, id: &str, revision: u32) -> Result<Snapshot> {
    let select = sqlx::query(
        "SELECT id, sealed FROM revisions WHERE record_id = $1 AND revision <= $2
         AND $2 <= (SELECT MAX(revision) FROM revisions WHERE record_id = $1)
         ORDER BY revision DESC LIMIT 1",
    );
    let row = select.bind(id).bind(i64::from(revision)).fetch_optional(sql).await?;
    open(&row.ok_or_else(|| Error::not_found("revision"))?, key)
}

async fn latest(sql: &mut Transaction, key: &Key, id: &str) -> Result<Snapshot> {
    let select = sqlx::query(
        "SELECT id, sealed FROM revisions WHERE record_id = $1 ORDER BY revision DESC LIMIT 1",
    );
    let row = select.bind(id).fetch_optional(sql).await?;
    open(&row.ok_or_else(|| Error::not_found("record"))?, key)
}

/// What is known of these ids today, deleted records included.
pub(crate) async fn names(sql: &mut Transaction, ids: Vec<String>) -> Result<Names> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    let mut names = Names::new();
    for ids in ids.chunks(IDS_A_STATEMENT) {
        let mut values = Values::default();
        let list = ids.iter().map(|id| values.add(id.clone())).collect::<Vec<_>>().join(", ");
        let select = values.query(format!(
            "SELECT id, name FROM endpoints WHERE id IN ({list})
             UNION ALL SELECT id, name FROM deleted_records WHERE id IN ({list})
             UNION ALL SELECT id, name FROM identity_providers WHERE id IN ({list})
             UNION ALL SELECT id, username FROM users WHERE id IN ({list})"
        ));
        for row in select.fetch_all(&mut *sql).await? {
            names.insert(row.try_get("id")?, row.try_get("name")?);
        }
    }
    Ok(names)
}
