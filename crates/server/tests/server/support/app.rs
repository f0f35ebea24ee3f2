//! The real binary, with a data folder of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use serde_json::{Value, json};
use sqlx::Connection;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use toolyard_testing::TestDatabase;

use super::{Client, DEADLINE, PASSWORD, Remote, signal};

pub const ADMIN_TOKEN: &str = "the-operators-admin-token";

/// What outlives a restart.
pub struct Setup {
    pub folder: TempDir,
    /// Also stands in for every outside service.
    pub remote: Remote,
    variables: Vec<(String, String)>,
    _database: Option<TestDatabase>,
}

pub struct TestApp {
    pub setup: Setup,
    /// Where it listens, which is not always its public URL.
    pub url: String,
    pub stdout: String,
    /// Holds the admin token.
    pub admin: Client,
    child: Child,
}

impl Setup {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = TestDatabase::if_chosen();
        let url = database.as_ref().map(|database| database.url.clone()).unwrap_or_default();
        let remote = Remote::start().await;
        Self { folder, remote, variables: Vec::new(), _database: database }
            .with("DATABASE_URL", &url)
    }

    /// Changes the database behind the backend's back.
    pub async fn run_sql(&self, sql: String) {
        let given = self.variables.iter().rfind(|(name, _)| name == "TOOLYARD_DATABASE_URL");
        let url = given.map(|(_, url)| url.clone()).filter(|url| !url.is_empty());
        let url = url.unwrap_or(format!("sqlite://{}/toolyard.db", self.data_dir().display()));
        sqlx::any::install_default_drivers();
        let mut connection = sqlx::AnyConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        self.with_variable(&format!("TOOLYARD_{name}"), value)
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("toolyard-data")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn log_lines(&self) -> Vec<Value> {
        self.log().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// Runs a command that ends by itself.
    pub async fn run(&self, subcommand: &str) -> Output {
        tokio::time::timeout(DEADLINE, self.command(subcommand).output()).await.unwrap().unwrap()
    }

    pub async fn start(self) -> TestApp {
        let command = self.command("serve");
        self.start_as(command).await
    }

    /// With a command that runs `toolyard serve` in a way of its own.
    pub async fn start_as(self, mut command: Command) -> TestApp {
        let log = File::options().create(true).append(true).open(self.folder.path().join("log"));
        let mut child = command.stdout(Stdio::piped()).stderr(log.unwrap()).spawn().unwrap();
        // What it prints at start is one write.
        let mut stdout = Vec::with_capacity(4096);
        let read = child.stdout.as_mut().unwrap().read_buf(&mut stdout);
        assert!(tokio::time::timeout(DEADLINE, read).await.unwrap().unwrap() > 0, "{}", self.log());
        let log = self.log().replace(r#""address":""#, "address=");
        let address = log.rsplit("address=").next().unwrap().split(['"', '\n']).next().unwrap();
        let url = format!("http://{address}");
        let admin = Client::new(&url).bearer(ADMIN_TOKEN);
        TestApp { setup: self, url, stdout: String::from_utf8(stdout).unwrap(), admin, child }
    }

    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolyard"));
        let is_inherited =
            |name: &str| !name.starts_with("TOOLYARD_") && !name.to_lowercase().ends_with("_proxy");
        command
            .arg(subcommand)
            .current_dir(self.folder.path())
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy())))
            .env("TOOLYARD_LISTEN", "127.0.0.1:0")
            .env("TOOLYARD_LOG_LEVEL", "debug")
            .env("TOOLYARD_ADMIN_TOKEN", ADMIN_TOKEN)
            .env("TOOLYARD_GOOGLE_TOKEN_URL", format!("{}/token", self.remote.url))
            .env("TOOLYARD_REGISTRY_URL", format!("{}/registry", self.remote.url))
            .envs(self.variables.clone())
            .kill_on_drop(true);
        command
    }
}

impl TestApp {
    pub async fn start() -> Self {
        Setup::new().await.start().await
    }

    /// Sends the signal and waits for a clean exit.
    pub async fn stop(self, signal_name: &str) -> Setup {
        assert!(signal(signal_name, self.pid()));
        self.exits().await
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub async fn exits(mut self) -> Setup {
        let status = tokio::time::timeout(DEADLINE, self.child.wait()).await.unwrap().unwrap();
        assert!(status.success(), "{status}: {}", self.setup.log());
        self.setup
    }

    pub async fn crash(mut self) -> Setup {
        self.child.kill().await.unwrap();
        self.setup
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn setup_token(&self) -> &str {
        self.stdout.split_once("/setup#").unwrap().1.trim()
    }

    /// Gives the user's path.
    pub async fn add_user(&self, username: &str, role: &str) -> String {
        let user = json!({ "username": username, "password": PASSWORD, "role": role });
        self.admin.create("users", user).await
    }

    /// A new user, named after the role and signed in.
    pub async fn user(&self, role: &str) -> Client {
        self.add_user(role, role).await;
        self.sign_in(role).await
    }

    pub async fn sign_in(&self, username: &str) -> Client {
        let reply = self.anonymous().sign_in(username, PASSWORD).await;
        self.anonymous().header("cookie", &reply.expect(200).cookie("toolyard_session"))
    }

    /// Gives the server's path.
    pub async fn add_server(&self, name: &str, transport: Value) -> String {
        self.admin.create("mcp-servers", json!({ "name": name, "transport": transport })).await
    }

    /// Gives the secret's path. Its one entry is `key`.
    pub async fn add_secret(&self, name: &str, value: &str) -> String {
        self.admin.create("secrets", json!({ "name": name, "entries": { "key": value } })).await
    }

    /// The files below the data folder that hold the text.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |path: &PathBuf| {
            fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
        };
        files_below(&self.setup.data_dir()).into_iter().filter(holds).collect()
    }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.flat_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => files_below(&entry.path()),
        Ok(kind) if kind.is_file() => vec![entry.path()],
        _ => Vec::new(),
    });
    files.collect()
}
