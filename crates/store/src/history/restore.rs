//! Making an earlier revision the latest one, of a record that is live or deleted.

use std::collections::BTreeSet;

use sqlx::AssertSqlSafe;
use toolyard_api::{
    AuditAction, FieldCode, FieldError, Missing, MissingKind, Problem, ProblemCode, RecordKind,
    RecordLink, Restore, RestorePlan, RestoreQuery, RevisionAction, Widening, limits, placeholder,
};

use super::snapshot::{Names, compare};
use super::widening::widenings;
use super::{Snapshot, latest, names, read};
use crate::bounded::Transaction;
use crate::column::{Columns, word};
use crate::seal::Key;
use crate::slugs::table_of;
use crate::upstream_grants::unfit_grants;
use crate::{Change, Error, Result, Store, fold};

struct Prepared {
    latest: Snapshot,
    /// Only for a deleted record: when it was made.
    first_created: Option<i64>,
    /// Without what has gone.
    result: Snapshot,
    names: Names,
    widenings: Vec<Widening>,
    gone: Vec<Missing>,
    disconnects: u32,
}

impl Store {
    pub async fn plan_restore(&self, id: &str, query: RestoreQuery) -> Result<RestorePlan> {
        let sql = &mut self.pool().begin().await?;
        let Prepared { latest, result, names, widenings, mut gone, disconnects, .. } =
            prepare(sql, &self.key, id, query).await?;
        gone.extend(missing_secrets(sql, &result).await?);
        let select = format!(
            "SELECT 'name' FROM {} WHERE name_key = $1 AND id <> $3
             UNION ALL SELECT 'slug' FROM slugs WHERE slug = $2 AND record_id <> $3",
            table_of(result.kind()),
        );
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(fold(result.name()));
        Ok(RestorePlan {
            base: latest.revision(),
            name: result.name().to_owned(),
            slug: result.slug().to_owned(),
            taken: select.bind(result.slug()).bind(id).fetch_all(sql).await?,
            widenings,
            missing: gone,
            disconnects,
            changes: compare(Some(&latest), &result, &names),
        })
    }
}

impl Change<'_> {
    /// A deleted record comes back under its id, without its keys, grants and accounts.
    pub async fn restore_revision(&mut self, id: &str, wanted: Restore) -> Result<RecordLink> {
        let query = RestoreQuery { revision: wanted.revision, keep_access: wanted.keep_access };
        let key = self.key();
        let Prepared { latest, first_created, mut result, widenings, gone, disconnects, .. } =
            prepare(self.sql(), key, id, query).await?;
        let kind = result.kind();
        Error::if_stale(&word(kind), Some(wanted.base), latest.revision())?;
        if !gone.is_empty() && !wanted.drop_missing {
            return Err(gone.into_iter().map(no_such_record).collect::<Vec<_>>().into());
        }
        if !widenings.is_empty() && !wanted.widen_access {
            let reasons: Vec<_> = widenings.iter().map(|widening| widening.english()).collect();
            let detail = format!("{} Send widenAccess to confirm.", reasons.join(" "));
            return Err(Problem::new(ProblemCode::WidensAccess, detail).into());
        }
        if disconnects > 0 && !wanted.disconnect_accounts {
            let detail = format!(
                "The URL or the kind of account would change, which disconnects accounts: \
                 {disconnects}. Send disconnectAccounts to confirm."
            );
            return Err(Problem::new(ProblemCode::DisconnectsAccounts, detail).into());
        }
        result.rename(wanted.name, wanted.slug)?;
        let mut saved = self.save_snapshot(id, result, first_created.is_some()).await?;
        if let Some(created_at) = first_created {
            saved.set_revision(latest.revision() + 1);
            self.resume(id, &saved, created_at).await?;
            if let (Snapshot::Server(before), Snapshot::Server(after)) = (&latest, &saved) {
                self.review_new_transport(id, &before.transport, &after.transport).await?;
            }
        }
        self.insert_revision(id, &saved, RevisionAction::Restored, Some(wanted.revision)).await?;
        self.audit_record(kind, AuditAction::Restored, id, saved.name()).await?;
        Ok(RecordLink { kind, id: id.to_owned(), name: saved.name().to_owned() })
    }

    async fn save_snapshot(
        &mut self,
        id: &str,
        snapshot: Snapshot,
        is_new: bool,
    ) -> Result<Snapshot> {
        Ok(match snapshot {
            Snapshot::Server(input) => {
                let stored = if is_new { None } else { Some(self.server(id).await?) };
                self.save_server(id, input, stored).await?.record.into()
            }
            Snapshot::Toolset(input) => {
                if is_new {
                    self.refuse_if_full("toolsets", limits::TOOLSETS).await?;
                }
                self.save_toolset(id, input).await?.into()
            }
            Snapshot::Agent(input) => {
                if is_new {
                    self.refuse_if_full("agents", limits::AGENTS).await?;
                }
                self.save_agent(id, input).await?.into()
            }
        })
    }

    /// Has a record that was just made anew go on from where it was deleted.
    async fn resume(&mut self, id: &str, saved: &Snapshot, created_at: i64) -> Result<()> {
        let kind = saved.kind();
        let transport = if kind == RecordKind::Server { ", transport_revision = $2" } else { "" };
        let update = format!(
            "UPDATE {} SET revision = $2, created_at = $3 {transport} WHERE id = $1",
            table_of(kind),
        );
        let update = sqlx::query(AssertSqlSafe(update)).bind(id).bind(i64::from(saved.revision()));
        update.bind(created_at).execute(self.sql()).await?;
        sqlx::query("DELETE FROM deleted_records WHERE id = $1")
            .bind(id)
            .execute(self.sql())
            .await?;
        Ok(())
    }
}

async fn prepare(
    sql: &mut Transaction,
    key: &Key,
    id: &str,
    query: RestoreQuery,
) -> Result<Prepared> {
    let latest = latest(sql, key, id).await?;
    let mut result = read(sql, key, id, query.revision).await?;
    let select = sqlx::query_scalar("SELECT created_at FROM deleted_records WHERE id = $1");
    let first_created: Option<i64> = select.bind(id).fetch_optional(&mut *sql).await?;
    let mut today = latest.clone();
    if first_created.is_some() {
        // Nobody gets in today. Accepting keys lets nobody in either, since none has it in scope.
        let access = today.access_mut();
        (access.public, access.oauth) = (false, None);
    }
    if query.keep_access {
        result.keep_access_of(&today);
    }
    let names = names(sql, [latest.references(), result.references()].concat()).await?;
    let gone = drop_gone(sql, &mut result, &names).await?;
    let widenings = widenings(&today, &result);
    let disconnects = match &result {
        Snapshot::Server(input) => unfit_grants(sql, id, &input.transport).await?.len() as u32,
        Snapshot::Toolset(_) | Snapshot::Agent(_) => 0,
    };
    Ok(Prepared { latest, first_created, result, names, widenings, gone, disconnects })
}

/// Takes out the servers, toolset and provider that no longer exist, and gives them.
async fn drop_gone(
    sql: &mut Transaction,
    snapshot: &mut Snapshot,
    names: &Names,
) -> Result<Vec<Missing>> {
    let mut absent = BTreeSet::new();
    for id in BTreeSet::from_iter(snapshot.references()) {
        let select = sqlx::query(
            "SELECT record_id FROM slugs WHERE record_id = $1
             UNION ALL SELECT id FROM identity_providers WHERE id = $1",
        );
        if select.bind(&id).fetch_optional(&mut *sql).await?.is_none() {
            absent.insert(id);
        }
    }
    let mut gone = Vec::new();
    let mut is_gone = |kind, id: &str, then: &str| {
        let missing = Missing { kind, name: names.get(id).map_or(then, String::as_str).to_owned() };
        if absent.contains(id) && !gone.contains(&missing) {
            gone.push(missing);
        }
        absent.contains(id)
    };
    snapshot.access_mut().oauth.take_if(|oauth| {
        !oauth.is_builtin() && is_gone(MissingKind::Provider, &oauth.provider, &oauth.provider)
    });
    match snapshot {
        Snapshot::Server(_) => {}
        Snapshot::Toolset(input) => {
            input.tools.retain(|t| !is_gone(MissingKind::Server, &t.server_id, &t.server_name));
        }
        Snapshot::Agent(input) => {
            input.toolset_id.take_if(|id| is_gone(MissingKind::Toolset, id, id));
        }
    }
    Ok(gone)
}

async fn missing_secrets(sql: &mut Transaction, snapshot: &Snapshot) -> Result<Vec<Missing>> {
    let entries: BTreeSet<_> = match snapshot {
        Snapshot::Server(input) => input.transport.secret_refs().collect(),
        Snapshot::Toolset(_) => BTreeSet::new(),
        Snapshot::Agent(input) => {
            input.model.api_key.iter().flat_map(|key| placeholder::secret_refs(key)).collect()
        }
    };
    let mut missing = Vec::new();
    for entry in entries {
        let select = sqlx::query("SELECT entry_keys FROM secrets WHERE name = $1").bind(entry.name);
        let row = select.fetch_optional(&mut *sql).await?;
        let keys: Option<Vec<String>> = row.map(|row| row.json("entry_keys")).transpose()?;
        if !keys.iter().flatten().any(|key| key == entry.key) {
            let name = format!("{}/{}", entry.name, entry.key);
            missing.push(Missing { kind: MissingKind::Secret, name });
        }
    }
    Ok(missing)
}

fn no_such_record(Missing { kind, name }: Missing) -> FieldError {
    let field = match kind {
        MissingKind::Server => "tools",
        MissingKind::Toolset => "toolsetId",
        MissingKind::Provider => "access.oauth.provider",
        MissingKind::Secret => "transport",
    };
    FieldError::about(field, FieldCode::NoSuchRecord, name)
}
