//! Managing users and their personal tokens.

use std::time::Duration;

use secrecy::SecretString;
use toolyard_api::{NewToken, NewUser, Token, User, UserChange};
use toolyard_store::{Result, Store, UserUpdate};

use crate::passwords::Passwords;
use crate::throttle::Throttle;
use crate::{Caller, digest, new_token};

/// Lets people and secret scanners tell what a leaked token is.
const TOKEN_PREFIX: &str = "typ_";

pub struct Accounts {
    pub(crate) store: Store,
    pub(crate) passwords: Passwords,
    pub(crate) throttle: Throttle,
    pub(crate) admin_token: Option<SecretString>,
}

impl Accounts {
    pub fn new(store: Store, admin_token: Option<SecretString>) -> Self {
        Self {
            throttle: Throttle::new(store.clone()),
            store,
            passwords: Passwords::new(),
            admin_token,
        }
    }

    pub async fn create_user(&self, new: NewUser) -> Result<User> {
        let password_hash = self.passwords.hash(&new.password).await;
        let mut change = self.store.begin().await?;
        let user = change.create_user(&new.username, new.role, &password_hash).await?;
        let update = UserUpdate { email: new.email, ..UserUpdate::default() };
        let user = change.update_user(&user.id, update).await?;
        change.commit().await?;
        Ok(user)
    }

    pub async fn update_user(&self, id: &str, wanted: UserChange) -> Result<User> {
        let UserChange { role, disabled, password, email } = wanted;
        let mut update = UserUpdate { role, disabled, email, ..UserUpdate::default() };
        if let Some(password) = password {
            update.password_hash = Some(self.passwords.hash(&password).await);
        }
        let mut change = self.store.begin().await?;
        let user = change.update_user(id, update).await?;
        change.commit().await?;
        Ok(user)
    }

    /// The answer is the only place where the token ever appears.
    pub async fn create_token(&self, caller: &Caller, new: NewToken) -> Result<Token> {
        let owner = &caller.person()?.id;
        let text = format!("{TOKEN_PREFIX}{}", new_token());
        let lifetime = new.expires_in_days.map(|days| Duration::from_hours(24) * days);
        let mut change = self.store.begin().await?;
        let token = change.create_token(owner, &new.name, &digest(&text), lifetime).await?;
        change.commit().await?;
        Ok(Token { token: Some(text), ..token })
    }
}
