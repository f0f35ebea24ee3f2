//! Users. Passwords arrive here already hashed.

use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{ProblemCode, Role, User};

use crate::column::{Columns, new_id, now, word};
use crate::{Change, Error, Result, Store, fold};

/// A user with what their password is checked against.
pub struct Login {
    pub user: User,
    pub password_hash: String,
}

/// Absent fields stay as they are.
#[derive(Default)]
pub struct UserUpdate {
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub password_hash: Option<String>,
    /// Empty to remove it.
    pub email: Option<String>,
    /// The hash of the one session that outlives a new password.
    pub kept_session: Option<String>,
}

impl Store {
    pub async fn users(&self) -> Result<Vec<User>> {
        let select = sqlx::query("SELECT * FROM users ORDER BY name_key");
        select.fetch_all(self.pool()).await?.iter().map(read_user).collect()
    }

    pub async fn has_users(&self) -> Result<bool> {
        has_users(self.pool()).await
    }

    /// Finds a user by name, however it is spelled.
    pub async fn login(&self, username: &str) -> Result<Option<Login>> {
        let select = sqlx::query("SELECT * FROM users WHERE name_key = $1").bind(fold(username));
        let Some(row) = select.fetch_optional(self.pool()).await? else { return Ok(None) };
        Ok(Some(Login { user: read_user(&row)?, password_hash: row.try_get("password_hash")? }))
    }
}

impl Change<'_> {
    pub async fn has_users(&mut self) -> Result<bool> {
        has_users(self.sql()).await
    }

    pub async fn create_user(
        &mut self,
        username: &str,
        role: Role,
        password_hash: &str,
    ) -> Result<User> {
        let user = self.insert_user(username, role, password_hash).await?;
        self.audit_user([None, Some(&user)], false).await?;
        Ok(user)
    }

    pub(crate) async fn insert_user(
        &mut self,
        username: &str,
        role: Role,
        password_hash: &str,
    ) -> Result<User> {
        let id = new_id();
        if self.is_name_taken("users", username, &id).await? {
            return Err(Error::taken(["username"]));
        }
        sqlx::query(
            "INSERT INTO users (id, username, name_key, password_hash, role, disabled, created_at)
             VALUES ($1, $2, $3, $4, $5, 0, $6)",
        )
        .bind(&id)
        .bind(username)
        .bind(fold(username))
        .bind(password_hash)
        .bind(word(role))
        .bind(now())
        .execute(self.sql())
        .await?;
        self.user(&id).await
    }

    /// Disabling a user, or giving them a new password, ends their sessions. Disabling also
    /// ends their OAuth grants.
    pub async fn update_user(&mut self, id: &str, update: UserUpdate) -> Result<User> {
        let before = self.user(id).await?;
        let after = User {
            role: update.role.unwrap_or(before.role),
            disabled: update.disabled.unwrap_or(before.disabled),
            email: update.email.or(before.email.clone()).filter(|email| !email.is_empty()),
            ..before.clone()
        };
        if !is_active_admin(&after) {
            self.refuse_if_last_admin(&before).await?;
        }
        sqlx::query(
            "UPDATE users SET role = $2, disabled = $3, password_hash = COALESCE($4, password_hash),
                 email = $5
             WHERE id = $1",
        )
        .bind(id)
        .bind(word(after.role))
        .bind(i64::from(after.disabled))
        .bind(&update.password_hash)
        .bind(&after.email)
        .execute(self.sql())
        .await?;
        self.audit_user([Some(&before), Some(&after)], update.password_hash.is_some()).await?;
        if after.disabled {
            self.revoke_grants_of(id).await?;
        }
        if after != before {
            self.touched.users.insert(id.to_owned());
        }
        if after.disabled || update.password_hash.is_some() {
            sqlx::query("DELETE FROM sessions WHERE user_id = $1 AND hash <> $2")
                .bind(id)
                .bind(update.kept_session.unwrap_or_default())
                .execute(self.sql())
                .await?;
        }
        Ok(after)
    }

    pub async fn delete_user(&mut self, id: &str) -> Result<()> {
        let user = self.user(id).await?;
        self.refuse_if_last_admin(&user).await?;
        self.audit_belongings(&user).await?;
        self.audit_user([Some(&user), None], false).await?;
        self.touched.users.insert(id.to_owned());
        sqlx::query("DELETE FROM users WHERE id = $1").bind(id).execute(self.sql()).await?;
        Ok(())
    }

    /// Whether the user is enabled and still has the password that was just checked.
    pub async fn is_current(&mut self, login: &Login) -> Result<bool> {
        let select = sqlx::query(
            "SELECT id FROM users WHERE id = $1 AND password_hash = $2 AND disabled = 0",
        )
        .bind(&login.user.id)
        .bind(&login.password_hash);
        Ok(select.fetch_optional(self.sql()).await?.is_some())
    }

    pub(crate) async fn user(&mut self, id: &str) -> Result<User> {
        let select = sqlx::query("SELECT * FROM users WHERE id = $1").bind(id);
        read_user(&select.fetch_optional(self.sql()).await?.ok_or(Error::not_found("user"))?)
    }

    async fn refuse_if_last_admin(&mut self, user: &User) -> Result<()> {
        let other =
            sqlx::query("SELECT id FROM users WHERE role = 'admin' AND disabled = 0 AND id <> $1")
                .bind(&user.id);
        if is_active_admin(user) && other.fetch_optional(self.sql()).await?.is_none() {
            let detail = "This is the last admin who can sign in. Make another admin first.";
            return Err(Error::refused(ProblemCode::LastAdmin, detail));
        }
        Ok(())
    }
}

fn is_active_admin(user: &User) -> bool {
    user.role == Role::Admin && !user.disabled
}

async fn has_users(sql: impl Executor<'_, Database = Any>) -> Result<bool> {
    Ok(sqlx::query("SELECT id FROM users LIMIT 1").fetch_optional(sql).await?.is_some())
}

pub(crate) fn read_user(row: &AnyRow) -> Result<User> {
    Ok(User {
        id: row.try_get("id")?,
        username: row.try_get("username")?,
        role: row.word("role")?,
        disabled: row.flag("disabled")?,
        email: row.try_get("email")?,
        issuer: row.try_get("issuer")?,
        subject: row.try_get("subject")?,
        created_at: row.time("created_at")?,
    })
}
