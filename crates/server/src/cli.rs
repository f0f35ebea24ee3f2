//! The command line and the environment variables.

use std::env::{self, VarError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{ArgAction, Args, Parser, value_parser};
use secrecy::SecretString;
use url::Url;

use crate::commands::{backup, doctor, reset_password};
use crate::drain::Drain;
use crate::endpoints::ReplicaName;
use crate::logging::Logging;
use crate::serve::serve;
use crate::web::proxies::Network;
use crate::web::site::Site;

const KEY_HELP: &str = "\
Variables:
  TOOLYARD_MASTER_KEY  The master key, when it is not master.key in the data folder";

/// A console for a team's MCP servers
#[derive(Parser)]
#[command(name = "toolyard", version)]
enum Command {
    /// Serve the console and its API
    #[command(after_help = "\
Variables:
  TOOLYARD_ADMIN_TOKEN  A bearer token with admin rights, for automation
  TOOLYARD_MASTER_KEY   The master key, in place of master.key in the data folder")]
    Serve(Box<ServeOptions>),
    /// Copy the database to a file, also while Toolyard runs
    Backup(backup::BackupOptions),
    /// Load a backup into an empty SQLite or PostgreSQL database
    #[command(after_help = KEY_HELP)]
    Restore(backup::RestoreOptions),
    /// Give a user who is locked out a new password
    #[command(after_help = KEY_HELP)]
    ResetPassword(reset_password::ResetOptions),
    /// Check the runtimes, isolation, database and public URL that `serve` would have
    #[command(after_help = KEY_HELP)]
    Doctor(Box<ServeOptions>),
    /// Encrypt the stored credentials under a new master key
    #[command(after_help = "\
Variables:
  TOOLYARD_MASTER_KEY      The current key, when it is not master.key in the data folder
  TOOLYARD_NEW_MASTER_KEY  The new key. Without it, a generated one replaces master.key")]
    RotateKey(Storage),
}

#[derive(Args)]
pub(crate) struct ServeOptions {
    /// The IP address and port to listen on; port 0 picks a free one
    #[arg(long, env = "TOOLYARD_LISTEN", default_value = "127.0.0.1:8720")]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub storage: Storage,
    /// The address that browsers use, which may end in a sub-path [default: the listening address]
    #[arg(long, env = "TOOLYARD_PUBLIC_URL")]
    pub public_url: Option<Site>,
    /// Reverse proxies whose X-Forwarded-For is believed, besides loopback: addresses or networks
    #[arg(long, env = "TOOLYARD_TRUSTED_PROXIES", value_delimiter = ',')]
    pub trusted_proxies: Vec<Network>,
    /// Hosts of OAuth metadata and providers to reach through HTTPS_PROXY, with no check of their address
    #[arg(long, env = "TOOLYARD_OAUTH_HOSTS", value_delimiter = ',')]
    pub oauth_hosts: Vec<toolyard_oauth::TrustedHost>,
    /// This replica's name, which its MCP session ids start with, for a load balancer to route by
    #[arg(long, env = "TOOLYARD_REPLICA")]
    pub replica: Option<ReplicaName>,
    /// The MCP registry to browse
    #[arg(long, env = "TOOLYARD_REGISTRY_URL", hide_env_values = true, default_value = crate::registry::OFFICIAL)]
    pub registry_url: Url,
    /// Where Google credentials are exchanged for access tokens
    #[arg(long, env = "TOOLYARD_GOOGLE_TOKEN_URL", default_value = toolyard_auth::google::TOKEN_URL)]
    pub google_token_url: Url,
    #[command(flatten)]
    pub children: Children,
    #[command(flatten)]
    pub activity: Activity,
    /// A private address that serves /metrics without sign-in
    #[arg(long, env = "TOOLYARD_METRICS_LISTEN")]
    pub metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    pub drain: Drain,
    #[command(flatten)]
    logging: Logging,
}

#[derive(Args)]
pub(crate) struct Storage {
    /// The folder for the database, the master key and servers' files
    #[arg(long, env = "TOOLYARD_DATA_DIR", default_value = "./toolyard-data")]
    data_dir: PathBuf,
    /// A postgres:// or sqlite:// URL [default: toolyard.db in the data folder]
    #[arg(long, env = "TOOLYARD_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
}

#[derive(Args)]
pub(crate) struct Children {
    /// The memory that one stdio server or script may use, in MiB [default: 2048]
    #[arg(long, env = "TOOLYARD_SERVER_MEMORY_MIB", value_parser = value_parser!(u32).range(16..))]
    server_memory_mib: Option<u32>,
    /// How many stdio servers and scripts may run at once [default: 128]
    #[arg(long, env = "TOOLYARD_LIVE_SERVERS", value_parser = value_parser!(u32).range(1..))]
    live_servers: Option<u32>,
    /// Whether to confine their files, sockets and signals
    #[arg(long, env = "TOOLYARD_ISOLATE", default_value_t = true, action = ArgAction::Set)]
    isolate: bool,
}

#[derive(Args)]
pub(crate) struct Activity {
    /// How many days of activity to keep
    #[arg(long, env = "TOOLYARD_ACTIVITY_DAYS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    activity_days: u32,
    /// How many calls of activity to keep
    #[arg(long, env = "TOOLYARD_ACTIVITY_CALLS", default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..))]
    activity_calls: u32,
    /// The room for kept arguments and results, in MiB
    #[arg(long, env = "TOOLYARD_ACTIVITY_PAYLOAD_MIB", default_value_t = 512, value_parser = value_parser!(u32).range(1..))]
    activity_payload_mib: u32,
}

impl Activity {
    pub fn retention(&self) -> toolyard_store::Retention {
        toolyard_store::Retention {
            days: self.activity_days,
            calls: self.activity_calls,
            payload_mib: self.activity_payload_mib,
        }
    }
}

impl Children {
    pub fn config(&self, data_dir: &Path, protected: Vec<PathBuf>) -> toolyard_runner::Config {
        let defaults = toolyard_runner::Config::new(data_dir);
        toolyard_runner::Config {
            protected,
            memory_mib: self.server_memory_mib.unwrap_or(defaults.memory_mib),
            live_servers: self.live_servers.unwrap_or(defaults.live_servers),
            isolate: self.isolate,
            ..defaults
        }
    }
}

impl Storage {
    pub fn config(&self) -> Result<toolyard_store::Config> {
        Ok(toolyard_store::Config {
            data_dir: std::path::absolute(&self.data_dir)?,
            database_url: self.database_url.clone().filter(|url| !url.is_empty()),
            master_key: secret_variable("TOOLYARD_MASTER_KEY")?,
        })
    }
}

pub fn run() -> ExitCode {
    match execute(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn execute(command: Command) -> Result<()> {
    match &command {
        Command::Serve(options) => options.logging.start(),
        _ => Logging::start_for_command(),
    }
    match command {
        Command::Serve(options) => serve(*options).await,
        Command::Backup(options) => backup::backup(options).await,
        Command::Restore(options) => backup::restore(options).await,
        Command::ResetPassword(options) => reset_password::run(options).await,
        Command::Doctor(options) => doctor::run(*options).await,
        Command::RotateKey(storage) => rotate_key(&storage.config()?).await,
    }
}

async fn rotate_key(config: &toolyard_store::Config) -> Result<()> {
    let new_key = secret_variable("TOOLYARD_NEW_MASTER_KEY")?;
    let advice = match new_key {
        Some(_) => "Start Toolyard with the new key in TOOLYARD_MASTER_KEY.",
        None => "Back up the new master.key in the data folder.",
    };
    toolyard_store::rotate_key(config, new_key).await?;
    say(&format!("The master key was rotated. {advice} Older backups need the old key."));
    Ok(())
}

/// Credentials have no flag, since any user can read a command line. Blank counts as unset.
pub(crate) fn secret_variable(name: &str) -> Result<Option<SecretString>> {
    match env::var(name) {
        Ok(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty()).map(SecretString::from)),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8 text."),
    }
}

/// Prints in one write. A closed stdout is no reason to stop.
pub(crate) fn say(text: &str) {
    let _ = io::stdout().write_all(format!("{text}\n").as_bytes());
}
