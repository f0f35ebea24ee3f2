//! What the tests share: the backend as a process, a client, and loopback stand-ins.

mod app;
mod client;
pub mod mcp;
mod remote;

use std::time::Duration;

pub use app::{ADMIN_TOKEN, Setup, TestApp};
pub use client::{Client, Reply};
pub use remote::Remote;
use serde_json::{Value, json};

pub const PASSWORD: &str = "correct horse battery";
pub const DEADLINE: Duration = Duration::from_secs(120);

pub fn stdio(command: &str) -> Value {
    json!({ "type": "stdio", "command": command })
}

pub fn python(source: &str) -> Value {
    json!({ "type": "script", "language": "python", "source": source })
}

pub async fn wait_until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let polling = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(DEADLINE, polling).await.unwrap_or_else(|_| panic!("never: {what}"));
}

pub fn signal(name: &str, pid: impl ToString) -> bool {
    let mut kill = std::process::Command::new("sh");
    kill.args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]);
    kill.output().unwrap().status.success()
}
