//! Starts PostgreSQL for the tests, and runs a test binary on it a second time.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

const CHOICE: &str = "TOOLYARD_TEST_DATABASE";

/// A server of its own, which ends when this is dropped or the process dies.
pub struct Postgres {
    url: String,
    script: Mutex<(Child, BufReader<ChildStdout>)>,
    databases: AtomicU32,
}

impl Postgres {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut script = Command::new("sh")
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/postgres.sh"), &port.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(script.stdout.take().unwrap());
        let url = answer(&mut answers, "ready");
        Self { url, script: Mutex::new((script, answers)), databases: AtomicU32::new(0) }
    }

    /// Makes an empty database, and gives its URL.
    pub fn database(&self) -> String {
        let name = format!("test_{}", self.databases.fetch_add(1, Relaxed));
        self.tell(&format!("create {name}"));
        format!("{}/{name}", self.url)
    }

    pub fn stop(&self) {
        self.tell("stop");
    }

    pub fn resume(&self) {
        self.tell("start");
    }

    fn tell(&self, command: &str) {
        let (script, answers) = &mut *self.script.lock().unwrap();
        writeln!(script.stdin.as_ref().unwrap(), "{command}").unwrap();
        answer(answers, "done");
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Waiting closes its stdin.
        let _ = self.script.get_mut().map(|(script, _)| script.wait());
    }
}

fn answer(answers: &mut impl BufRead, word: &str) -> String {
    let mut line = String::new();
    answers.read_line(&mut line).unwrap();
    line.strip_prefix(word).expect("PostgreSQL failed; stderr has the cause").trim().to_owned()
}

static SHARED: LazyLock<Postgres> = LazyLock::new(Postgres::start);

/// An empty database on the server that this process's tests share.
pub struct TestDatabase {
    pub url: String,
}

impl TestDatabase {
    #[expect(clippy::new_without_default, reason = "it starts a server")]
    pub fn new() -> Self {
        Self { url: SHARED.database() }
    }

    /// None while the tests run on SQLite.
    pub fn if_chosen() -> Option<Self> {
        match env::var(CHOICE).as_deref() {
            Ok("postgres") => Some(Self::new()),
            Ok("sqlite") | Err(_) => None,
            Ok(other) => panic!("{CHOICE} is {other}, not sqlite or postgres"),
        }
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            SHARED.tell(&format!("drop {}", self.url.rsplit('/').next().unwrap()));
        }
    }
}

/// Runs this binary's tests on PostgreSQL, except those whose path names a database.
pub fn run_again_on_postgres() {
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.args(["--skip", "sqlite", "--skip", "postgres"]).env(CHOICE, "postgres");
    let output = tests.output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "with {CHOICE}=postgres:\n{out}{err}");
    println!("{out}");
}
