//! Who is making a request. This is read anew each time, so a change of role holds at once.

use secrecy::ExposeSecret;
use toolyard_api::{Actor, ActorKind, ProblemCode, Role, User};
use toolyard_store::{Error, Result};

use crate::{Accounts, digest, is_same};

/// Stands in for a user's id and name when the operator's admin token is used.
const ADMIN_TOKEN: &str = "admin-token";

#[derive(Clone, Debug)]
pub struct Caller {
    pub user: User,
    /// How the history and the audit trail name them.
    pub actor: Actor,
    /// The hash of their session, when they came with one.
    pub(crate) session: Option<String>,
}

impl Caller {
    /// Tells one console session from another. A caller with a token has none.
    pub fn session_hash(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// The user, for what only a person has: a password and personal tokens.
    pub(crate) fn person(&self) -> Result<&User> {
        if self.user.id == ADMIN_TOKEN {
            let detail = "The admin token has no account. Sign in as a user.";
            return Err(Error::refused(ProblemCode::Forbidden, detail));
        }
        Ok(&self.user)
    }
}

impl Accounts {
    pub async fn caller_with_session(&self, cookie: &str) -> Result<Option<Caller>> {
        let hash = digest(cookie);
        let user = self.store.session_user(&hash).await?;
        Ok(user.map(|user| Caller { actor: Actor::of(&user, None), user, session: Some(hash) }))
    }

    /// Takes the admin token or a personal one.
    pub async fn caller_with_token(&self, token: &str) -> Result<Option<Caller>> {
        let is_admin = self.admin_token.as_ref().is_some_and(|t| is_same(token, t.expose_secret()));
        let found = if is_admin {
            let user = User {
                id: ADMIN_TOKEN.to_owned(),
                username: ADMIN_TOKEN.to_owned(),
                role: Role::Admin,
                disabled: false,
                email: None,
                issuer: None,
                subject: None,
                created_at: jiff::Timestamp::UNIX_EPOCH.to_string(),
            };
            Some((Actor::new(ActorKind::AdminToken, ""), user))
        } else {
            let found = self.store.token_user(&digest(token)).await?;
            found.map(|(user, name)| (Actor::of(&user, Some(name)), user))
        };
        Ok(found.map(|(actor, user)| Caller { user, actor, session: None }))
    }
}
