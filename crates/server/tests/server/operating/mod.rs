//! What an operator relies on: stopping, watching, backing up and repairing.

mod backup;
mod crashes;
mod doctor;
mod drain;
mod full_disk;
mod logs;
mod metrics;
mod releases;
mod reset_password;
mod restore;
mod settings;
mod systemd;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use sqlx::{Connection, SqliteConnection};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::support::{DEADLINE, Setup, TestApp};

/// What a command that has ended said.
struct Said(Output);

impl Said {
    #[track_caller]
    fn succeeds(self) -> String {
        assert!(self.0.status.success(), "{}", self.text());
        self.text()
    }

    #[track_caller]
    fn fails_with(self, cause: &str) -> String {
        assert!(self.0.status.code() == Some(1) && self.text().contains(cause), "{}", self.text());
        self.text()
    }

    fn text(&self) -> String {
        String::from_utf8([&self.0.stdout[..], &self.0.stderr].concat()).unwrap()
    }
}

async fn run(setup: &Setup, args: &[&str]) -> Said {
    run_with_input(setup, args, "").await
}

async fn run_with_input(setup: &Setup, args: &[&str], input: &str) -> Said {
    let mut command = setup.command(args[0]);
    command.args(&args[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A command that is refused may end before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
    Said(tokio::time::timeout(DEADLINE, child.wait_with_output()).await.unwrap().unwrap())
}

/// `toolyard serve`, as the last arguments of another program.
fn serve_through(setup: &Setup, program: &str, args: &[&str]) -> Command {
    let serve = setup.command("serve");
    let variables = serve.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut command = Command::new(program);
    command.args(args).arg(serve.as_std().get_program()).arg("serve");
    command.current_dir(setup.folder.path()).env_clear().envs(variables).kill_on_drop(true);
    command
}

/// For a test that looks at the database's file.
async fn on_sqlite() -> Setup {
    Setup::new().await.with("DATABASE_URL", "")
}

async fn assert_intact(data_dir: &Path) {
    let url = format!("sqlite://{}/toolyard.db", data_dir.display());
    let mut database = SqliteConnection::connect(&url).await.unwrap();
    let check = sqlx::query_scalar::<_, String>("PRAGMA integrity_check");
    assert_eq!(check.fetch_all(&mut database).await.unwrap(), ["ok"]);
    let orphans = sqlx::query("PRAGMA foreign_key_check").fetch_all(&mut database).await;
    assert!(orphans.unwrap().is_empty());
    database.close().await.unwrap();
}

/// Every folder and file below this one, with the files' content.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        found.extend(contents(&path));
        found.insert(path.clone(), std::fs::read(path).unwrap_or_default());
    }
    found
}

/// The names in a list of records.
async fn names(app: &TestApp, path: &str) -> Vec<String> {
    let list = app.admin.get(path).await.expect(200).json;
    let items = list["items"].as_array().unwrap().iter();
    items.map(|item| item["name"].as_str().unwrap().to_owned()).collect()
}
