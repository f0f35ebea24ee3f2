//! The audit trail. An entry is written in the transaction of the change that it tells of.

mod entries;

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{
    ActorKind, AuditAction, AuditEntry, AuditKind, AuditPage, AuditQuery, FieldChange, limits,
};

use crate::column::{Columns, DAY, json, now, word};
use crate::history::end_page;
use crate::query::Values;
use crate::{Change, Result, Store, actor, fold};

/// How many entries one transaction erases.
const PRUNED: i64 = 2_000;

impl Store {
    pub async fn audit_trail(&self, query: &AuditQuery) -> Result<AuditPage> {
        let mut values = Values::default();
        let mut tests =
            vec![format!("id < {}", values.add(query.cursor.map_or(i64::MAX, i64::from)))];
        for (column, part) in [("subject_key", &query.q), ("actor_key", &query.actor)] {
            let holding = part.as_ref().map(|part| values.holding(&fold(part.trim())));
            tests.extend(holding.map(|holding| format!("{column} {holding}")));
        }
        for (column, word) in [("kind", query.kind.map(word)), ("action", query.action.map(word))] {
            tests.extend(word.map(|word| format!("{column} = {}", values.add(word))));
        }
        let since = query.period.map(|period| now() - crate::activity::length(period));
        tests.extend(since.map(|since| format!("at >= {}", values.add(since))));
        let size = query.limit.unwrap_or(limits::DEFAULT_PAGE) as usize;
        let select = values.query(format!(
            "SELECT * FROM audit WHERE {} ORDER BY id DESC LIMIT {}",
            tests.join(" AND "),
            size + 1,
        ));
        let rows = select.fetch_all(self.pool()).await?;
        let mut items = rows.iter().map(read).collect::<Result<Vec<_>>>()?;
        let next_cursor = end_page(&mut items, size).map(|last| last.id);
        Ok(AuditPage { items, next_cursor })
    }
}

impl Change<'_> {
    /// An edit that changed nothing leaves no entry. `changes` are stored in the clear.
    async fn audit(
        &mut self,
        kind: AuditKind,
        action: AuditAction,
        (id, name): (&str, &str),
        changes: Vec<FieldChange>,
    ) -> Result<()> {
        if action == AuditAction::Changed && changes.is_empty() {
            return Ok(());
        }
        let actor = actor::current();
        let actor_kind = match actor.kind {
            ActorKind::Person => String::new(),
            ActorKind::System => "toolyard".to_owned(),
            other => word(other).replace('_', " "),
        };
        let token = actor.token.as_deref().unwrap_or_default();
        sqlx::query(
            "INSERT INTO audit (id, at, kind, action, actor, actor_key, subject_id, subject,
                 subject_key, changes)
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM audit), $1, $2, $3, $4, $5, $6, $7, $8, $9)",
        )
        .bind(now())
        .bind(word(kind))
        .bind(word(action))
        .bind(json(&actor))
        .bind(fold(&[&actor.name, token, &actor_kind].join("\n")))
        .bind(id)
        .bind(name)
        .bind(fold(name))
        .bind(json(&changes))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Only age ends an entry, so nobody can push one out with others. Gives whether more may wait.
    pub(crate) async fn prune_audit(&mut self) -> Result<bool> {
        let delete = "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 LIMIT $2)";
        let delete = sqlx::query(delete).bind(now() - i64::from(limits::AUDIT_DAYS) * DAY);
        Ok(delete.bind(PRUNED).execute(self.sql()).await?.rows_affected() == PRUNED as u64)
    }
}

fn read(row: &AnyRow) -> Result<AuditEntry> {
    Ok(AuditEntry {
        id: row.number("id")?,
        at: row.time("at")?,
        actor: row.json("actor")?,
        kind: row.word("kind")?,
        action: row.word("action")?,
        subject_id: row.try_get("subject_id")?,
        subject: row.try_get("subject")?,
        changes: row.json("changes")?,
    })
}
