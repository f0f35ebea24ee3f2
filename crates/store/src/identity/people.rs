//! The users that providers vouch for, and the sign-ins that wait for a provider.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use toolyard_api::{Role, User, limits};

use crate::column::{Columns, MINUTE, now, random_hex, word};
use crate::seal::Sealed;
use crate::users::read_user;
use crate::{Change, Result, Store};

const SIGN_IN_LIFETIME: i64 = 15 * MINUTE;
/// Anyone can begin a sign-in, so the oldest make room: first the same address's, then anyone's.
const SIGN_INS_OF_A_SOURCE: i64 = 200;
const SIGN_INS: i64 = 10_000;

/// A person as their provider describes them at a sign-in.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub name: String,
    pub email: Option<String>,
    /// What the provider's rules give.
    pub role: Role,
}

/// The user whom a provider's token stands for.
pub struct LinkedUser {
    pub id: String,
    pub is_disabled: bool,
}

/// An issuer is a URL and so holds no space.
pub fn identity_name(issuer: &str, subject: &str) -> String {
    format!("{issuer} {subject}")
}

impl Store {
    /// By their [`identity_name`].
    pub async fn linked_user(&self, name: &str) -> Result<Option<LinkedUser>> {
        let (issuer, subject) = name.split_once(' ').unwrap_or_default();
        let select =
            sqlx::query("SELECT id, disabled FROM users WHERE issuer = $1 AND subject = $2");
        let Some(row) = select.bind(issuer).bind(subject).fetch_optional(self.pool()).await? else {
            return Ok(None);
        };
        Ok(Some(LinkedUser { id: row.try_get("id")?, is_disabled: row.flag("disabled")? }))
    }

    pub async fn identity_names(&self) -> Result<Vec<String>> {
        let select = sqlx::query_as("SELECT issuer, subject FROM users WHERE issuer IS NOT NULL");
        let rows: Vec<(String, String)> = select.fetch_all(self.pool()).await?;
        Ok(rows.iter().map(|(issuer, subject)| identity_name(issuer, subject)).collect())
    }
}

impl Change<'_> {
    /// Finds the person by issuer and subject, or adds them, and brings their email and role up to
    /// date.
    pub async fn user_of(&mut self, identity: Identity) -> Result<User> {
        let select = sqlx::query("SELECT * FROM users WHERE issuer = $1 AND subject = $2");
        let select = select.bind(&identity.issuer).bind(&identity.subject);
        let found = select.fetch_optional(self.sql()).await?;
        let is_known = found.is_some();
        let (user, follows_rules) = match found {
            Some(row) => {
                let user = read_user(&row)?;
                let follows_rules = user.role == row.word("rule_role")?;
                (user, follows_rules)
            }
            None => {
                let username = self.free_username(&identity.name).await?;
                // No password has an empty hash.
                (self.insert_user(&username, Role::Guest, "").await?, true)
            }
        };
        let role = if follows_rules { identity.role } else { user.role };
        sqlx::query(
            "UPDATE users SET issuer = $2, subject = $3, email = $4, role = $5, rule_role = $6
             WHERE id = $1",
        )
        .bind(&user.id)
        .bind(&identity.issuer)
        .bind(&identity.subject)
        .bind(&identity.email)
        .bind(word(role))
        .bind(word(identity.role))
        .execute(self.sql())
        .await?;
        self.touched.users.insert(user.id.clone());
        let after = self.user(&user.id).await?;
        self.audit_user([is_known.then_some(&user), Some(&after)], false).await?;
        Ok(after)
    }

    /// A name that is taken is someone else's, whatever it says.
    async fn free_username(&mut self, wanted: &str) -> Result<String> {
        let plain = wanted.trim().chars().filter(|c| !c.is_control());
        let stem: String = plain.take(limits::NAME - 10).collect();
        let mut name = stem.clone();
        while name.is_empty() || self.is_name_taken("users", &name, "").await? {
            name = format!("{stem}-{}", random_hex(3));
        }
        Ok(name)
    }

    pub async fn add_pending_sign_in(
        &mut self,
        state_hash: &str,
        source: &str,
        pending: &impl Serialize,
    ) -> Result<()> {
        sqlx::query(
            "DELETE FROM pending_sign_ins WHERE created_at < $1
             OR created_at < (
                 SELECT created_at FROM pending_sign_ins ORDER BY created_at DESC LIMIT 1 OFFSET $2)
             OR source = $3 AND created_at < (
                 SELECT created_at FROM pending_sign_ins WHERE source = $3
                 ORDER BY created_at DESC LIMIT 1 OFFSET $4)",
        )
        .bind(now() - SIGN_IN_LIFETIME)
        .bind(SIGN_INS)
        .bind(source)
        .bind(SIGN_INS_OF_A_SOURCE)
        .execute(self.sql())
        .await?;
        sqlx::query(
            "INSERT INTO pending_sign_ins (id, source, created_at, sealed) VALUES ($1, $2, $3, $4)",
        )
        .bind(state_hash)
        .bind(source)
        .bind(now())
        .bind(self.key().seal(Sealed::SignIn, state_hash, pending))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Each can be taken once.
    pub async fn take_pending_sign_in<T: DeserializeOwned>(
        &mut self,
        state_hash: &str,
    ) -> Result<Option<T>> {
        let take = sqlx::query_scalar(
            "DELETE FROM pending_sign_ins WHERE id = $1 AND created_at >= $2 RETURNING sealed",
        );
        let take = take.bind(state_hash).bind(now() - SIGN_IN_LIFETIME);
        let sealed: Option<String> = take.fetch_optional(self.sql()).await?;
        sealed.map(|sealed| self.key().open(Sealed::SignIn, state_hash, &sealed)).transpose()
    }
}
