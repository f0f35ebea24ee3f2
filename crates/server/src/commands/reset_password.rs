//! `toolyard reset-password`: the way back in for whoever can reach the database and its key.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail};
use clap::Args;
use toolyard_api::{Actor, ActorKind, Role, User, UserChange, Validate};
use toolyard_auth::Accounts;
use toolyard_store::{Store, acting_as, random_hex};

use crate::cli::{Storage, say};

/// More than the longest password takes.
const LINE_BYTES: u64 = 16 << 10;

#[derive(Args)]
pub struct ResetOptions {
    /// Whose password to reset
    username: String,
    /// Also give them the admin role
    #[arg(long)]
    make_admin: bool,
    /// Take the first line of stdin as the password, instead of printing a generated one
    #[arg(long)]
    password_stdin: bool,
    #[command(flatten)]
    storage: Storage,
}

pub async fn run(options: ResetOptions) -> Result<()> {
    let store = Store::open_existing(&options.storage.config()?).await?;
    let outcome = acting_as(Actor::new(ActorKind::CommandLine, ""), reset(&store, &options)).await;
    store.close().await;
    outcome
}

async fn reset(store: &Store, options: &ResetOptions) -> Result<()> {
    let before = find(store, options.username.trim()).await?;
    let password = if options.password_stdin { read_password()? } else { random_hex(12) };
    let mut wanted = UserChange {
        role: options.make_admin.then_some(Role::Admin),
        disabled: Some(false),
        password: Some(password.clone()),
        email: None,
    };
    if let Err(errors) = wanted.validate() {
        bail!("That password cannot be used. {}", errors[0].message);
    }
    let after = Accounts::new(store.clone(), None).update_user(&before.id, wanted).await?;

    let name = &after.username;
    let mut lines =
        vec![format!("The password of {name} was reset, and their sessions have ended.")];
    if before.disabled {
        lines.push(
            "The account was disabled. It is enabled again, with its keys and tokens.".into(),
        );
    }
    if after.issuer.is_some() {
        lines
            .push("They can sign in with this password, as well as through their provider.".into());
    }
    if after.role != Role::Admin {
        lines.push(format!("{name} is not an admin. To make them one, pass --make-admin."));
    } else if before.role != Role::Admin {
        lines.push(format!("{name} is now an admin."));
    }
    if !options.password_stdin {
        lines.push(format!("New password: {password}"));
    }
    say(&lines.join("\n"));
    Ok(())
}

async fn find(store: &Store, username: &str) -> Result<User> {
    if let Some(login) = store.login(username).await? {
        return Ok(login.user);
    }
    let users = store.users().await?;
    if users.is_empty() {
        bail!("There are no users yet. Start Toolyard, and open the set-up link that it prints.");
    }
    let admins = users.iter().filter(|user| user.role == Role::Admin);
    let admins: Vec<_> = admins.map(|user| user.username.as_str()).collect();
    match admins.is_empty() {
        true => bail!("No user is named {username}, and there is no admin."),
        false => bail!("No user is named {username}. The admins are: {}.", admins.join(", ")),
    }
}

/// Spaces are part of a password. A line ending and a file's byte order mark are not.
fn read_password() -> Result<String> {
    let line = io::stdin().lock().take(LINE_BYTES).lines().next().transpose();
    let line = line.context("Cannot read the password from stdin")?.unwrap_or_default();
    Ok(line.trim_start_matches('\u{feff}').to_owned())
}
