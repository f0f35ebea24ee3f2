//! Everything that starts or ends a session: set-up, signing in and out, and a new password.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use toolyard_api::{
    Actor, ActorKind, Credentials, FieldCode, FieldError, FirstAdmin, PasswordChange, Problem,
    ProblemCode, Role, User,
};
use toolyard_store::{Change, Error, Login, Result, UserUpdate, acting_as};

use crate::throttle::Source;
use crate::{Accounts, Caller, digest, is_same, new_token};

pub const SESSION_LIFETIME: Duration = Duration::from_hours(14 * 24);

/// Where a sign-in comes from.
pub struct Client<'a> {
    pub address: IpAddr,
    /// The proxy on whose word the address is taken.
    pub proxy: Option<IpAddr>,
    /// The [`SignedIn::browser_mark`] of an earlier sign-in.
    pub browser_mark: Option<&'a str>,
}

pub struct SignedIn {
    pub user: User,
    pub session: String,
    /// Shows that this browser has known the user's password. It grants only a rate limit of its own.
    pub browser_mark: String,
}

impl Accounts {
    /// Makes a token that makes the first admin, while no user exists.
    pub async fn setup_token(&self) -> Result<Option<String>> {
        if self.store.has_users().await? {
            return Ok(None);
        }
        let (token, mut change) = (new_token(), self.store.begin().await?);
        // Among replicas, an earlier link may be that of one which is still running.
        if !self.store.is_shared() {
            change.clear_setup_tokens().await?;
        }
        change.add_setup_token(&digest(&token)).await?;
        change.commit().await?;
        Ok(Some(token))
    }

    pub async fn set_up(&self, admin: FirstAdmin) -> Result<SignedIn> {
        let closed = || {
            let detail = "This set-up link is wrong or has been used.";
            Error::refused(ProblemCode::SetupClosed, detail)
        };
        if !self.store.is_setup_token(&digest(admin.token.trim())).await? {
            return Err(closed());
        }
        let password_hash = self.passwords.hash(&admin.password).await;
        let mut change = self.store.begin().await?;
        if change.has_users().await? {
            return Err(closed());
        }
        change.clear_setup_tokens().await?;
        let creation = change.create_user(&admin.username, Role::Admin, &password_hash);
        let user = acting_as(Actor::new(ActorKind::SetupLink, ""), creation).await?;
        start_session(change, Login { user, password_hash }).await
    }

    /// An unknown name, a wrong password and a disabled user get the same answer.
    pub async fn sign_in(&self, given: Credentials, client: Client<'_>) -> Result<SignedIn> {
        let wrong =
            || Error::refused(ProblemCode::WrongCredentials, "The username or password is wrong.");
        let login = self.store.login(&given.username).await?.filter(|login| !login.user.disabled);
        let sources = match (&login, client.browser_mark) {
            (Some(login), Some(mark)) if is_same(mark, &browser_mark(&login.password_hash)) => {
                vec![Source::Known(login.user.id.clone())]
            }
            _ => [Source::at(client.address)]
                .into_iter()
                .chain(client.proxy.map(Source::Proxy))
                .collect(),
        };
        let login = self.check(sources, &given.username, &given.password, login).await?;
        let login = login.ok_or_else(wrong)?;
        let mut change = self.store.begin().await?;
        if !change.is_current(&login).await? {
            return Err(wrong());
        }
        start_session(change, login).await
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        let Some(session) = &caller.session else { return Ok(()) };
        let mut change = self.store.begin().await?;
        change.delete_session(session).await?;
        change.commit().await
    }

    /// Ends the caller's other sessions, and gives the browser's new mark.
    pub async fn change_password(&self, caller: &Caller, given: PasswordChange) -> Result<String> {
        let wrong = || FieldError::new("current", FieldCode::WrongPassword);
        let User { id, username, .. } = caller.person()?;
        let login = self.store.login(username).await?;
        let sources = vec![Source::Known(id.clone())];
        let login = self.check(sources, username, &given.current, login).await?;
        let login = login.ok_or_else(wrong)?;
        let password_hash = self.passwords.hash(&given.password).await;
        let mark = browser_mark(&password_hash);
        let mut change = self.store.begin().await?;
        if !change.is_current(&login).await? {
            return Err(wrong().into());
        }
        let update = UserUpdate {
            password_hash: Some(password_hash),
            kept_session: caller.session.clone(),
            ..UserUpdate::default()
        };
        change.update_user(id, update).await?;
        change.commit().await?;
        Ok(mark)
    }

    /// Gives the login back when the password is its own. A guess that one source has no room for
    /// costs the sources after it nothing.
    async fn check(
        &self,
        sources: Vec<Source>,
        username: &str,
        password: &str,
        login: Option<Login>,
    ) -> Result<Option<Login>> {
        // Guesses count against one password, so whoever is given a new one can use it at once.
        let target = login.as_ref().map_or(username.to_owned(), |login| {
            digest(&format!("{} {}", login.user.id, login.password_hash))
        });
        let mut guesses = Vec::new();
        for source in sources {
            let admitted = self.throttle.admit(source, &target, SystemTime::now()).await?;
            guesses.push(admitted.map_err(too_many)?);
        }
        let hash = login.as_ref().map(|login| login.password_hash.as_str());
        if !self.passwords.verify(password, hash).await {
            return Ok(None);
        }
        for guess in guesses {
            guess.was_right().await?;
        }
        Ok(login)
    }
}

/// Commits the change, and gives the session's cookie.
pub(crate) async fn add_session(mut change: Change<'_>, user_id: &str) -> Result<String> {
    let session = new_token();
    change.create_session(user_id, &digest(&session), SESSION_LIFETIME).await?;
    change.commit().await?;
    Ok(session)
}

async fn start_session(change: Change<'_>, login: Login) -> Result<SignedIn> {
    let session = add_session(change, &login.user.id).await?;
    Ok(SignedIn { user: login.user, session, browser_mark: browser_mark(&login.password_hash) })
}

/// The hash holds a random salt, so its digest neither helps to guess the password nor is guessable.
fn browser_mark(password_hash: &str) -> String {
    digest(password_hash)
}

fn too_many(wait: Duration) -> Problem {
    let seconds = wait.as_secs_f32().ceil() as u32;
    let detail = format!("Too many attempts. Try again in {seconds} s.");
    Problem { retry_after_seconds: Some(seconds), ..Problem::new(ProblemCode::RateLimited, detail) }
}
