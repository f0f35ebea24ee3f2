//! API keys, known only by their hash and their first characters.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{
    ApiKey, ApiKeyChange, EndpointLink, FieldCode, FieldError, NewApiKey, ProblemCode, Role, User,
    limits,
};

use crate::bounded::Transaction;
use crate::column::{Columns, DAY, milliseconds, new_id, now};
use crate::endpoints::read_link;
use crate::query::Values;
use crate::{Change, Error, Result, Store};

/// What is stored of a key's text.
pub struct KeyMark<'a> {
    pub hash: &'a str,
    pub prefix: &'a str,
}

/// What a key allows.
pub struct KeyGrant {
    pub id: String,
    pub name: String,
    pub user_id: Option<String>,
    pub is_owner_disabled: bool,
    pub expires_at: Option<SystemTime>,
    pub calls_per_minute: Option<u32>,
    /// Their ids.
    pub endpoints: HashSet<String>,
}

impl Store {
    pub async fn api_keys(&self) -> Result<Vec<ApiKey>> {
        read_keys(&mut self.pool().begin().await?, None).await
    }

    pub async fn api_key(&self, id: &str) -> Result<ApiKey> {
        read_one(&mut self.pool().begin().await?, id).await
    }

    pub async fn key_hashes(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT hash FROM api_keys").fetch_all(self.pool()).await?)
    }

    pub async fn key_grant(&self, hash: &str) -> Result<Option<KeyGrant>> {
        let select = sqlx::query(
            "SELECT api_keys.id, name, user_id, COALESCE(disabled, 0) AS disabled, expires_at,
                    calls_per_minute, record_id
             FROM api_keys
             LEFT JOIN users ON users.id = user_id
             LEFT JOIN api_key_endpoints ON key_id = api_keys.id
             WHERE hash = $1",
        );
        let rows = select.bind(hash).fetch_all(self.pool()).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        let expires_at: Option<i64> = row.try_get("expires_at")?;
        let endpoints = rows.iter().filter_map(|row| row.try_get("record_id").transpose());
        Ok(Some(KeyGrant {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            user_id: row.try_get("user_id")?,
            is_owner_disabled: row.flag("disabled")?,
            expires_at: expires_at.map(|at| UNIX_EPOCH + Duration::from_millis(at.max(0) as u64)),
            calls_per_minute: row.optional_number("calls_per_minute")?,
            endpoints: endpoints.collect::<Result<_, sqlx::Error>>()?,
        }))
    }
}

impl Change<'_> {
    pub async fn create_api_key(
        &mut self,
        actor: &User,
        new: NewApiKey,
        mark: KeyMark<'_>,
    ) -> Result<ApiKey> {
        if let Some(owner) = &new.user_id {
            refuse_unless_theirs(actor, owner)?;
            let select = sqlx::query("SELECT id FROM users WHERE id = $1").bind(owner);
            if select.fetch_optional(self.sql()).await?.is_none() {
                return Err(FieldError::about("userId", FieldCode::NoSuchRecord, owner).into());
            }
        }
        self.refuse_if_full("api_keys", limits::API_KEYS).await?;
        let id = new_id();
        self.touched.keys.insert(id.clone());
        sqlx::query(
            "INSERT INTO api_keys (id, hash, prefix, name, user_id, calls_per_minute, lifetime,
                 created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8 + $7)",
        )
        .bind(&id)
        .bind(mark.hash)
        .bind(mark.prefix)
        .bind(&new.name)
        .bind(&new.user_id)
        .bind(new.calls_per_minute.map(i64::from))
        .bind(new.expires_in_days.map(|days| i64::from(days) * DAY))
        .bind(now())
        .execute(self.sql())
        .await?;
        self.scope_key(&id, &new.endpoints).await?;
        let key = read_one(self.sql(), &id).await?;
        self.audit_key([None, Some(&key)]).await?;
        Ok(key)
    }

    pub async fn update_api_key(
        &mut self,
        actor: &User,
        id: &str,
        wanted: ApiKeyChange,
    ) -> Result<ApiKey> {
        let before = self.edit_key(actor, id).await?;
        sqlx::query("UPDATE api_keys SET name = $2, calls_per_minute = $3 WHERE id = $1")
            .bind(id)
            .bind(&wanted.name)
            .bind(wanted.calls_per_minute.map(i64::from))
            .execute(self.sql())
            .await?;
        self.scope_key(id, &wanted.endpoints).await?;
        let key = read_one(self.sql(), id).await?;
        self.audit_key([Some(&before), Some(&key)]).await?;
        Ok(key)
    }

    /// The new key starts unused, with the whole lifetime that the first one had.
    pub async fn rotate_api_key(
        &mut self,
        actor: &User,
        id: &str,
        mark: KeyMark<'_>,
    ) -> Result<ApiKey> {
        let before = self.edit_key(actor, id).await?;
        sqlx::query(
            "UPDATE api_keys
             SET hash = $2, prefix = $3, expires_at = $4 + lifetime, last_used_at = NULL
             WHERE id = $1",
        )
        .bind(id)
        .bind(mark.hash)
        .bind(mark.prefix)
        .bind(now())
        .execute(self.sql())
        .await?;
        let key = read_one(self.sql(), id).await?;
        self.audit_rotation(&before, &key).await?;
        Ok(key)
    }

    pub async fn delete_api_key(&mut self, actor: &User, id: &str) -> Result<()> {
        let before = self.edit_key(actor, id).await?;
        sqlx::query("DELETE FROM api_keys WHERE id = $1").bind(id).execute(self.sql()).await?;
        self.audit_key([Some(&before), None]).await
    }

    pub async fn note_key_use(&mut self, hash: &str, at: SystemTime) -> Result<()> {
        let update = sqlx::query("UPDATE api_keys SET last_used_at = $2 WHERE hash = $1");
        update.bind(hash).bind(milliseconds(at)).execute(self.sql()).await?;
        Ok(())
    }

    /// Begins a change to a key, if the actor may make it, and gives the key as it is.
    async fn edit_key(&mut self, actor: &User, id: &str) -> Result<ApiKey> {
        self.touched.keys.insert(id.to_owned());
        let key = read_one(self.sql(), id).await?;
        key.user_id.iter().try_for_each(|owner| refuse_unless_theirs(actor, owner))?;
        Ok(key)
    }

    async fn scope_key(&mut self, id: &str, slugs: &[String]) -> Result<()> {
        let delete = sqlx::query("DELETE FROM api_key_endpoints WHERE key_id = $1");
        delete.bind(id).execute(self.sql()).await?;
        for slug in slugs.iter().map(|slug| slug.to_ascii_lowercase()).collect::<BTreeSet<_>>() {
            let insert = sqlx::query(
                "INSERT INTO api_key_endpoints (key_id, record_id)
                 SELECT $1, record_id FROM slugs WHERE slug = $2",
            );
            if insert.bind(id).bind(&slug).execute(self.sql()).await?.rows_affected() == 0 {
                return Err(FieldError::about("endpoints", FieldCode::NoSuchRecord, slug).into());
            }
        }
        Ok(())
    }
}

fn refuse_unless_theirs(actor: &User, owner: &str) -> Result<()> {
    if actor.role == Role::Admin || actor.id == owner {
        return Ok(());
    }
    let detail = "Only an admin can make or change another person's key.";
    Err(Error::refused(ProblemCode::Forbidden, detail))
}

async fn read_one(sql: &mut Transaction, id: &str) -> Result<ApiKey> {
    read_keys(sql, Some(id)).await?.pop().ok_or_else(|| Error::not_found("API key"))
}

/// One key or all, the newest first.
async fn read_keys(sql: &mut Transaction, id: Option<&str>) -> Result<Vec<ApiKey>> {
    let select = |from: &str, column: &str, order: &str| {
        let mut values = Values::default();
        let filter = id.map(|id| format!("WHERE {column} = {}", values.add(id.to_owned())));
        values.query(format!("{from} {} ORDER BY {order}", filter.unwrap_or_default()))
    };
    let keys = "SELECT api_keys.*, username FROM api_keys LEFT JOIN users ON users.id = user_id";
    let keys = select(keys, "api_keys.id", "api_keys.created_at DESC, api_keys.id");
    let keys = keys.fetch_all(&mut *sql).await?;
    let scopes = "SELECT key_id, endpoints.* FROM api_key_endpoints
                  JOIN endpoints ON endpoints.id = record_id";
    let mut links: HashMap<String, Vec<_>> = HashMap::new();
    for row in select(scopes, "key_id", "slug").fetch_all(sql).await? {
        links.entry(row.try_get("key_id")?).or_default().push(read_link(&row)?);
    }
    keys.iter().map(|row| read_key(row, &mut links)).collect()
}

fn read_key(row: &AnyRow, links: &mut HashMap<String, Vec<EndpointLink>>) -> Result<ApiKey> {
    let id: String = row.try_get("id")?;
    let links = links.remove(&id).unwrap_or_default();
    Ok(ApiKey {
        id,
        name: row.try_get("name")?,
        key: None,
        prefix: row.try_get("prefix")?,
        endpoints: links.iter().map(|link| link.slug.clone()).collect(),
        links,
        user_id: row.try_get("user_id")?,
        username: row.try_get("username")?,
        calls_per_minute: row.optional_number("calls_per_minute")?,
        created_at: row.time("created_at")?,
        expires_at: row.optional_time("expires_at")?,
        last_used_at: row.optional_time("last_used_at")?,
    })
}
