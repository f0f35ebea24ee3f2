//! Secrets, and the servers and agents that use them.

use std::collections::HashMap;

use secrecy::SecretString;
use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{
    FieldCode, FieldError, NewSecret, Pairs, RecordLink, Secret, SecretChange, limits,
};

use crate::column::{Columns, json, new_id, now, rfc3339};
use crate::seal::Sealed;
use crate::{Change, Error, Result, Store, fold};

/// One record's use of one entry.
struct Use {
    key: String,
    user: RecordLink,
}

impl Store {
    pub async fn secrets(&self) -> Result<Vec<Secret>> {
        let rows =
            sqlx::query("SELECT id, name, entry_keys, updated_at FROM secrets ORDER BY name_key")
                .fetch_all(self.pool())
                .await?;
        let mut uses = uses(self.pool(), None).await?;
        let secret = |row: &AnyRow| {
            let name: String = row.try_get("name")?;
            Ok(Secret {
                id: row.try_get("id")?,
                keys: row.json("entry_keys")?,
                used_by: users(&uses.remove(&name).unwrap_or_default(), |_| true),
                updated_at: row.time("updated_at")?,
                name,
            })
        };
        rows.iter().map(secret).collect()
    }

    /// The values of the secret with exactly this name, by key. They are only for connecting.
    pub async fn secret_values(&self, name: &str) -> Result<Option<Vec<(String, SecretString)>>> {
        let select = sqlx::query_as("SELECT id, sealed FROM secrets WHERE name = $1").bind(name);
        let found: Option<(String, String)> = select.fetch_optional(self.pool()).await?;
        let Some((id, sealed)) = found else { return Ok(None) };
        let entries: Pairs = self.key.open(Sealed::Secret, &id, &sealed)?;
        Ok(Some(entries.into_iter().map(|(key, value)| (key, value.into())).collect()))
    }
}

impl Change<'_> {
    pub async fn create_secret(&mut self, secret: NewSecret) -> Result<Secret> {
        self.write_secret(new_id(), None, secret).await
    }

    pub async fn update_secret(&mut self, id: &str, change: SecretChange) -> Result<Secret> {
        let (old_name, sealed) = self.sealed_secret(id).await?;
        let name = change.name.unwrap_or_else(|| old_name.clone());
        let mut entries: Pairs = self.key().open(Sealed::Secret, id, &sealed)?;
        let before = NewSecret { name: old_name.clone(), entries: entries.clone() };
        let uses = self.uses_of(&old_name).await?;
        if name != old_name {
            Error::if_used(users(&uses, |_| true), "This secret cannot be renamed")?;
        }
        let is_removed =
            |key: &str| entries.contains_key(key) && change.entries.get(key) == Some(&None);
        Error::if_used(users(&uses, is_removed), "This entry cannot be removed")?;
        for (key, value) in change.entries {
            match value {
                Some(value) => entries.insert(key, value),
                None => entries.shift_remove(&key),
            };
        }
        if entries.is_empty() {
            return Err(FieldError::new("entries", FieldCode::Required).into());
        }
        if entries.len() > limits::ROWS {
            return Err(FieldError::about("entries", FieldCode::TooMany, limits::ROWS).into());
        }
        self.erase_replaced();
        self.touched.secrets = true;
        self.write_secret(id.to_owned(), Some(&before), NewSecret { name, entries }).await
    }

    pub async fn delete_secret(&mut self, id: &str) -> Result<()> {
        let (name, sealed) = self.sealed_secret(id).await?;
        let uses = self.uses_of(&name).await?;
        Error::if_used(users(&uses, |_| true), "This secret cannot be deleted")?;
        // A damaged secret can still be deleted.
        let entries = self.key().open(Sealed::Secret, id, &sealed).unwrap_or_default();
        self.audit_secret(id, [Some(&NewSecret { name: name.clone(), entries }), None]).await?;
        self.erase_replaced();
        self.touched.secrets = true;
        sqlx::query("DELETE FROM secrets WHERE id = $1").bind(id).execute(self.sql()).await?;
        Ok(())
    }

    /// The secret's name and its sealed entries.
    async fn sealed_secret(&mut self, id: &str) -> Result<(String, String)> {
        let select = sqlx::query_as("SELECT name, sealed FROM secrets WHERE id = $1").bind(id);
        select.fetch_optional(self.sql()).await?.ok_or_else(|| Error::not_found("secret"))
    }

    async fn write_secret(
        &mut self,
        id: String,
        before: Option<&NewSecret>,
        secret: NewSecret,
    ) -> Result<Secret> {
        if self.is_name_taken("secrets", &secret.name, &id).await? {
            return Err(Error::taken(["name"]));
        }
        self.audit_secret(&id, [before, Some(&secret)]).await?;
        let NewSecret { name, entries } = secret;
        let keys: Vec<_> = entries.keys().cloned().collect();
        let updated_at = now();
        sqlx::query(
            "INSERT INTO secrets (id, name, name_key, entry_keys, updated_at, sealed)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE
             SET name = $2, name_key = $3, entry_keys = $4, updated_at = $5, sealed = $6",
        )
        .bind(&id)
        .bind(&name)
        .bind(fold(&name))
        .bind(json(&keys))
        .bind(updated_at)
        .bind(self.key().seal(Sealed::Secret, &id, &entries))
        .execute(self.sql())
        .await?;
        let used_by = users(&self.uses_of(&name).await?, |_| true);
        Ok(Secret { id, name, keys, used_by, updated_at: rfc3339(updated_at) })
    }

    async fn uses_of(&mut self, name: &str) -> Result<Vec<Use>> {
        Ok(uses(self.sql(), Some(name)).await?.remove(name).unwrap_or_default())
    }
}

/// The uses of one secret or of all, by the secret's name and in the order of the users' names.
async fn uses(
    sql: impl Executor<'_, Database = Any>,
    secret: Option<&str>,
) -> Result<HashMap<String, Vec<Use>>> {
    let filter = if secret.is_some() { "WHERE secret_name = $1" } else { "" };
    let select = sqlx::query(sqlx::AssertSqlSafe(format!(
        "SELECT secret_name, entry_key, 'server' AS kind, id, name, name_key
         FROM secret_uses JOIN servers ON servers.id = server_id {filter}
         UNION ALL SELECT secret_name, entry_key, 'agent', id, name, name_key FROM agents {filter}
         ORDER BY name_key, id"
    )));
    let select = if let Some(name) = secret { select.bind(name) } else { select };
    let mut uses: HashMap<_, Vec<_>> = HashMap::new();
    for row in select.fetch_all(sql).await? {
        let (kind, id, name) = (row.word("kind")?, row.try_get("id")?, row.try_get("name")?);
        let used = Use { key: row.try_get("entry_key")?, user: RecordLink { kind, id, name } };
        uses.entry(row.try_get("secret_name")?).or_default().push(used);
    }
    Ok(uses)
}

/// The records that use an entry whose key `counts`, once each.
fn users(uses: &[Use], counts: impl Fn(&str) -> bool) -> Vec<RecordLink> {
    let counted = uses.iter().filter(|used| counts(&used.key));
    let mut users: Vec<_> = counted.map(|used| used.user.clone()).collect();
    users.dedup();
    users
}
