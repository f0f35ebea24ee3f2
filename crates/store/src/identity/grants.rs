//! What people have allowed clients, and the tokens that follow from it, known only by their hashes.

use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use toolyard_api::{Access, AuditAction, Grant, User};

use crate::column::{Columns, from_now, new_id, now};
use crate::users::read_user;
use crate::{Change, Error, Result, Store};

/// Beyond this, a person's least recently renewed grant ends.
const GRANTS_OF_A_USER: i64 = 1_000;
/// Expired ones too, since a call may outlast the token that began it.
const TOKENS_OF_A_GRANT: i64 = 16;

pub struct NewGrant<'a> {
    pub family_hash: &'a str,
    pub code_hash: &'a str,
    pub challenge: &'a str,
    pub user_id: &'a str,
    pub record_id: &'a str,
    pub client_id: &'a str,
    pub client_name: &'a str,
    pub redirect_uri: &'a str,
    pub scope: &'a str,
    pub code_lifetime: Duration,
}

/// A grant as the token endpoint needs it.
pub struct GrantState {
    pub id: String,
    /// Of the one code or refresh token that is valid.
    pub secret_hash: String,
    /// Present until the code is redeemed.
    pub challenge: Option<String>,
    pub client_id: String,
    pub redirect_uri: String,
    pub scope: String,
    pub user: User,
    pub slug: String,
    pub access: Access,
}

pub struct AccessToken {
    pub grant_id: String,
    pub user: User,
    pub record_id: String,
    pub slug: String,
    pub client_id: String,
    pub scope: String,
    /// In Unix seconds.
    pub expires_at: u64,
}

impl Store {
    pub async fn grants_of_user(&self, user_id: &str) -> Result<Vec<Grant>> {
        self.grants("user_id", user_id).await
    }

    pub async fn grants_at_endpoint(&self, record_id: &str) -> Result<Vec<Grant>> {
        self.grants("oauth_grants.record_id", record_id).await
    }

    async fn grants(&self, column: &'static str, id: &str) -> Result<Vec<Grant>> {
        let sql = format!(
            "SELECT oauth_grants.*, username, slug FROM oauth_grants
             JOIN users ON users.id = user_id JOIN slugs ON slugs.record_id = oauth_grants.record_id
             WHERE {column} = $1 AND challenge IS NULL AND expires_at > $2
             ORDER BY oauth_grants.created_at DESC"
        );
        let select = sqlx::query(AssertSqlSafe(sql)).bind(id).bind(now());
        select.fetch_all(self.pool()).await?.iter().map(read_grant).collect()
    }

    pub async fn access_token(&self, hash: &str) -> Result<Option<AccessToken>> {
        let select = sqlx::query(
            "SELECT users.*, grant_id, slugs.record_id, slug, client_id, scope, tokens.expires_at
             FROM oauth_access_tokens AS tokens JOIN oauth_grants ON oauth_grants.id = grant_id
             JOIN users ON users.id = user_id JOIN slugs ON slugs.record_id = oauth_grants.record_id
             WHERE hash = $1",
        );
        let Some(row) = select.bind(hash).fetch_optional(self.pool()).await? else {
            return Ok(None);
        };
        Ok(Some(AccessToken {
            grant_id: row.try_get("grant_id")?,
            user: read_user(&row)?,
            record_id: row.try_get("record_id")?,
            slug: row.try_get("slug")?,
            client_id: row.try_get("client_id")?,
            scope: row.try_get("scope")?,
            expires_at: row.try_get::<i64, _>("expires_at")?.max(0) as u64 / 1_000,
        }))
    }

    pub async fn access_token_hashes(&self) -> Result<Vec<String>> {
        let select = sqlx::query_scalar("SELECT hash FROM oauth_access_tokens");
        Ok(select.fetch_all(self.pool()).await?)
    }

    /// Whether a grant has this family. It spares a stranger's guess the turn to write.
    pub async fn has_grant(&self, family_hash: &str) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM oauth_grants WHERE family_hash = $1");
        Ok(select.bind(family_hash).fetch_optional(self.pool()).await?.is_some())
    }
}

impl Change<'_> {
    /// Also clears out the grants that have expired.
    pub async fn create_grant(&mut self, new: NewGrant<'_>) -> Result<()> {
        let make_room = sqlx::query_scalar(
            "DELETE FROM oauth_grants WHERE expires_at <= $1 OR user_id = $2 AND renewed_at < (
                 SELECT renewed_at FROM oauth_grants WHERE user_id = $2
                 ORDER BY renewed_at DESC LIMIT 1 OFFSET $3)
             RETURNING id",
        );
        let make_room = make_room.bind(now()).bind(new.user_id).bind(GRANTS_OF_A_USER);
        let ended: Vec<String> = make_room.fetch_all(self.sql()).await?;
        self.touched.grants.extend(ended);
        let keep = sqlx::query("UPDATE oauth_clients SET source = NULL WHERE id = $1");
        keep.bind(new.client_id).execute(self.sql()).await?;
        let id = new_id();
        sqlx::query(
            "INSERT INTO oauth_grants (id, family_hash, secret_hash, challenge, user_id, record_id,
                 client_id, client_name, redirect_uri, scope, created_at, renewed_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12)",
        )
        .bind(&id)
        .bind(new.family_hash)
        .bind(new.code_hash)
        .bind(new.challenge)
        .bind(new.user_id)
        .bind(new.record_id)
        .bind(new.client_id)
        .bind(new.client_name)
        .bind(new.redirect_uri)
        .bind(new.scope)
        .bind(now())
        .bind(from_now(new.code_lifetime))
        .execute(self.sql())
        .await?;
        self.audit_grants("oauth_grants.id", &id, AuditAction::Created).await.map(drop)
    }

    /// None once it has expired.
    pub async fn grant_of_family(&mut self, family_hash: &str) -> Result<Option<GrantState>> {
        let select = sqlx::query(
            "SELECT users.*, oauth_grants.id AS grant_id, secret_hash, challenge, client_id,
                    redirect_uri, scope, slug, access
             FROM oauth_grants
             JOIN users ON users.id = user_id JOIN slugs ON slugs.record_id = oauth_grants.record_id
             WHERE family_hash = $1 AND expires_at > $2",
        );
        let row = select.bind(family_hash).bind(now()).fetch_optional(self.sql()).await?;
        let Some(row) = row else { return Ok(None) };
        Ok(Some(GrantState {
            id: row.try_get("grant_id")?,
            secret_hash: row.try_get("secret_hash")?,
            challenge: row.try_get("challenge")?,
            client_id: row.try_get("client_id")?,
            redirect_uri: row.try_get("redirect_uri")?,
            scope: row.try_get("scope")?,
            user: read_user(&row)?,
            slug: row.try_get("slug")?,
            access: row.json("access")?,
        }))
    }

    /// Spends the grant's code or refresh token. `lifetime` counts from the person's consent.
    pub async fn rotate_grant(
        &mut self,
        id: &str,
        refresh_hash: &str,
        lifetime: Duration,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE oauth_grants
             SET secret_hash = $2, challenge = NULL, renewed_at = $3, expires_at = created_at + $4
             WHERE id = $1",
        );
        let update = update.bind(id).bind(refresh_hash).bind(now());
        update.bind(lifetime.as_millis() as i64).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn add_access_token(
        &mut self,
        grant_id: &str,
        hash: &str,
        lifetime: Duration,
    ) -> Result<()> {
        let make_room = sqlx::query(
            "DELETE FROM oauth_access_tokens WHERE grant_id = $1 AND expires_at < (
                 SELECT expires_at FROM oauth_access_tokens WHERE grant_id = $1
                 ORDER BY expires_at DESC LIMIT 1 OFFSET $2)",
        );
        make_room.bind(grant_id).bind(TOKENS_OF_A_GRANT).execute(self.sql()).await?;
        let insert =
            "INSERT INTO oauth_access_tokens (hash, grant_id, expires_at) VALUES ($1, $2, $3)";
        let insert = sqlx::query(insert).bind(hash).bind(grant_id).bind(from_now(lifetime));
        insert.execute(self.sql()).await?;
        self.touched.grants.insert(grant_id.to_owned());
        Ok(())
    }

    /// With an `owner`, anyone else's grant is as good as missing.
    pub async fn revoke_grant(&mut self, id: &str, owner: Option<&str>) -> Result<()> {
        self.audit_grants("oauth_grants.id", id, AuditAction::Deleted).await?;
        let delete = "DELETE FROM oauth_grants WHERE id = $1 AND user_id = COALESCE($2, user_id)";
        if sqlx::query(delete).bind(id).bind(owner).execute(self.sql()).await?.rows_affected() == 0
        {
            return Err(Error::not_found("grant"));
        }
        self.touched.grants.insert(id.to_owned());
        Ok(())
    }

    pub(crate) async fn revoke_grants_of(&mut self, user_id: &str) -> Result<()> {
        self.audit_grants("user_id", user_id, AuditAction::Deleted).await?;
        let delete = sqlx::query("DELETE FROM oauth_grants WHERE user_id = $1").bind(user_id);
        delete.execute(self.sql()).await?;
        self.touched.users.insert(user_id.to_owned());
        Ok(())
    }
}

fn read_grant(row: &AnyRow) -> Result<Grant> {
    Ok(Grant {
        id: row.try_get("id")?,
        username: row.try_get("username")?,
        client_name: row.try_get("client_name")?,
        redirect_uri: row.try_get("redirect_uri")?,
        endpoint: row.try_get("slug")?,
        created_at: row.time("created_at")?,
        renewed_at: row.time("renewed_at")?,
        expires_at: row.time("expires_at")?,
    })
}
