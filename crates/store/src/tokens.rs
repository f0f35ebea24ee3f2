//! Personal tokens, known only by their hash.

use std::time::Duration;

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{AuditAction, FieldCode, FieldError, Token, User};

use crate::column::{Columns, from_now, new_id, now, rfc3339};
use crate::users::read_user;
use crate::{Change, Error, Result, Store};

const TOKENS_PER_USER: i64 = 100;

/// How exact the time of last use is. Noting every use would make each read a write.
const LAST_USE_MILLISECONDS: i64 = 60_000;

impl Store {
    pub async fn tokens(&self, user_id: &str) -> Result<Vec<Token>> {
        let select =
            sqlx::query("SELECT * FROM personal_tokens WHERE user_id = $1 ORDER BY created_at, id");
        select.bind(user_id).fetch_all(self.pool()).await?.iter().map(read_token).collect()
    }

    /// The token's owner as they are now and its name, unless it has ended. Notes the use.
    pub async fn token_user(&self, hash: &str) -> Result<Option<(User, String)>> {
        let select = sqlx::query(
            "SELECT users.*, name, last_used_at FROM personal_tokens JOIN users ON users.id = user_id
             WHERE hash = $1 AND (expires_at IS NULL OR expires_at > $2) AND disabled = 0",
        );
        let row = select.bind(hash).bind(now()).fetch_optional(self.pool()).await?;
        let Some(row) = row else { return Ok(None) };
        let last_use: Option<i64> = row.try_get("last_used_at")?;
        if last_use.is_none_or(|time| now() - time > LAST_USE_MILLISECONDS)
            && let Err(error) = self.note_token_use(hash).await
        {
            tracing::warn!(%error, "cannot note the use of a token");
        }
        Ok(Some((read_user(&row)?, row.try_get("name")?)))
    }

    async fn note_token_use(&self, hash: &str) -> Result<()> {
        let mut change = self.begin().await?;
        sqlx::query("UPDATE personal_tokens SET last_used_at = $2 WHERE hash = $1")
            .bind(hash)
            .bind(now())
            .execute(change.sql())
            .await?;
        change.commit().await
    }
}

impl Change<'_> {
    pub async fn create_token(
        &mut self,
        user_id: &str,
        name: &str,
        hash: &str,
        lifetime: Option<Duration>,
    ) -> Result<Token> {
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM personal_tokens WHERE user_id = $1");
        let count: i64 = count.bind(user_id).fetch_one(self.sql()).await?;
        if count >= TOKENS_PER_USER {
            return Err(FieldError::about("name", FieldCode::TooMany, TOKENS_PER_USER).into());
        }
        let (id, created_at, expires_at) = (new_id(), now(), lifetime.map(from_now));
        sqlx::query(
            "INSERT INTO personal_tokens (id, hash, user_id, name, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(&id)
        .bind(hash)
        .bind(user_id)
        .bind(name)
        .bind(created_at)
        .bind(expires_at)
        .execute(self.sql())
        .await?;
        self.audit_token(&id, AuditAction::Created).await?;
        Ok(Token {
            id,
            name: name.to_owned(),
            token: None,
            created_at: rfc3339(created_at),
            expires_at: expires_at.map(rfc3339),
            last_used_at: None,
        })
    }

    pub async fn delete_token(&mut self, user_id: &str, id: &str) -> Result<()> {
        self.audit_token(id, AuditAction::Deleted).await?;
        let delete = sqlx::query("DELETE FROM personal_tokens WHERE id = $1 AND user_id = $2");
        let done = delete.bind(id).bind(user_id).execute(self.sql()).await?;
        if done.rows_affected() > 0 { Ok(()) } else { Err(Error::not_found("token")) }
    }
}

fn read_token(row: &AnyRow) -> Result<Token> {
    Ok(Token {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        token: None,
        created_at: row.time("created_at")?,
        expires_at: row.optional_time("expires_at")?,
        last_used_at: row.optional_time("last_used_at")?,
    })
}
