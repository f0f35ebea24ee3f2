//! A signal lets the calls in flight finish, and waits for nothing else.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{Setup, TestApp, python, signal, wait_until};

/// Each call leaves its mark in the folder, and returns once the file `open` is there.
const SCRIPT: &str = r#"
import asyncio, os, pathlib

async def wait(folder: str, mark: str):
    pathlib.Path(folder, mark).touch()
    while not pathlib.Path(folder, "open").exists():
        await asyncio.sleep(0.02)
    return mark

def pid():
    return os.getpid()
"#;

/// A server at `/mcp/gate` whose calls wait until the test lets them go.
struct Gate {
    folder: PathBuf,
    path: String,
}

impl Gate {
    async fn add(app: &TestApp) -> Self {
        let folder = app.setup.folder.path().join("gate");
        std::fs::create_dir(&folder).unwrap();
        let mut transport = python(SCRIPT);
        transport["folders"] = json!([{ "path": folder, "writable": true }]);
        let server = json!({ "name": "Gate", "transport": transport, "timeoutSeconds": 600 });
        Self { folder, path: app.admin.create("mcp-servers", server).await }
    }

    fn arguments(&self, mark: &str) -> Value {
        json!({ "folder": self.folder, "mark": mark })
    }

    async fn holds(&self, marks: &[&str]) {
        let have_come = async || marks.iter().all(|mark| self.folder.join(mark).exists());
        wait_until("the calls wait", have_come).await;
    }

    fn open(&self) {
        std::fs::write(self.folder.join("open"), "").unwrap();
    }
}

/// Its deadline lies beyond the tests' own, so whatever holds up a stop fails the test.
async fn patient() -> Setup {
    Setup::new().await.with("DRAIN_SECONDS", "3600")
}

async fn connect(app: &TestApp) -> std::io::Result<TcpStream> {
    TcpStream::connect(app.url.trim_start_matches("http://")).await
}

#[tokio::test]
async fn calls_in_flight_finish_and_are_recorded_and_then_the_children_end() {
    let app = patient().await.start().await;
    let gate = Gate::add(&app).await;
    let agent = app.agent("gate").await;
    let session = agent.session().await;
    let workbench = format!("{}/tools/call", gate.path);
    let pid = app.admin.post(&workbench, json!({ "tool": "pid" })).await.output();

    let stopping = async {
        gate.holds(&["rest", "modern", "legacy"]).await;
        assert!(signal("TERM", app.pid()));
        wait_until("new connections are refused", async || connect(&app).await.is_err()).await;
        gate.open();
    };
    let (rest, modern, legacy, ()) = tokio::join!(
        app.admin.post(&workbench, json!({ "tool": "wait", "arguments": gate.arguments("rest") })),
        agent.call("wait", gate.arguments("modern")),
        session
            .legacy("tools/call", json!({ "name": "wait", "arguments": gate.arguments("legacy") })),
        stopping,
    );
    for (reply, mark) in [(rest, "rest"), (modern, "modern"), (legacy, "legacy")] {
        let text = reply.expect(200).text;
        assert!(text.contains(&format!(r#""{mark}""#)) && !text.contains(r#""error""#), "{text}");
    }
    let setup = app.exits().await;
    assert!(!signal("0", pid));
    setup.start().await.activity("tool=wait&outcome=ok&caller=robot", 2).await;
}

#[tokio::test]
async fn idle_streams_and_connections_do_not_hold_it_up() {
    let app = patient().await.start().await;
    Gate::add(&app).await;
    let agent = app.agent("gate").await;
    let streams = [agent.session().await.stream().await, agent.listen().await.unwrap()];
    let _silent = connect(&app).await.unwrap();
    app.stop("TERM").await;
    for stream in streams {
        stream.ends().await;
    }
}

#[tokio::test]
async fn a_proxys_open_connection_is_told_to_end_before_it_is_closed() {
    let app = patient().await.start().await;
    let mut open = connect(&app).await.unwrap();
    let mut ask = async || {
        open.write_all(b"HEAD /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n").await?;
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            head.push(open.read_u8().await?);
        }
        std::io::Result::Ok(String::from_utf8(head).unwrap())
    };
    assert!(!ask().await.unwrap().contains("connection: close"));
    let signalled = Instant::now();
    assert!(signal("TERM", app.pid()));
    wait_until("new connections are refused", async || connect(&app).await.is_err()).await;
    match ask().await {
        Ok(head) => {
            assert!(head.contains("200 OK") && head.contains("connection: close"), "{head}")
        }
        // Only a request that comes later than promised may find it closed.
        Err(error) => assert!(signalled.elapsed() >= Duration::from_millis(500), "{error}"),
    }
    app.exits().await;
}

#[tokio::test]
async fn at_the_deadline_or_a_second_signal_a_call_gets_an_error() {
    for (seconds, signals) in [("1", &["TERM"][..]), ("3600", &["TERM", "INT"])] {
        let app = Setup::new().await.with("DRAIN_SECONDS", seconds).start().await;
        let gate = Gate::add(&app).await;
        let agent = app.agent("gate").await;
        let stopping = async {
            gate.holds(&["late"]).await;
            assert!(signals.iter().all(|name| signal(name, app.pid())));
        };
        let (reply, ()) = tokio::join!(agent.call("wait", gate.arguments("late")), stopping);
        assert!(reply.text.contains("being stopped"), "{}", reply.text);
        app.exits().await.start().await.activity("tool=wait&outcome=failed", 1).await;
    }
}

#[tokio::test]
async fn with_a_delay_it_turns_unready_while_it_still_serves() {
    let app = Setup::new().await.with("DRAIN_DELAY_SECONDS", "3600").start().await;
    let balancer = app.anonymous().header("host", "any.example");
    assert_eq!(balancer.get("/readyz").await.expect(200).text, "ready\n");
    assert!(signal("TERM", app.pid()));
    wait_until("it is unready", async || balancer.get("/readyz").await.status == 503).await;
    assert_eq!(balancer.get("/readyz").await.text, "draining\n");
    balancer.get("/healthz").await.expect(200);
    app.add_secret("late", "value").await;
    app.stop("TERM").await;
}

#[tokio::test]
async fn it_is_unready_while_postgres_is_away() {
    let postgres = toolyard_testing::Postgres::start();
    let database = postgres.database();
    let app = Setup::new().await.with("DATABASE_URL", &database).start().await;
    let says = async |text: &str| app.anonymous().get("/readyz").await.text == text;
    wait_until("it is ready", async || says("ready\n").await).await;
    postgres.stop();
    wait_until("it is unready", async || says("database unavailable\n").await).await;
    app.anonymous().get("/healthz").await.expect(200);
    postgres.resume();
    wait_until("it is ready again", async || says("ready\n").await).await;
}
