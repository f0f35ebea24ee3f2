//! A loopback MCP server whose tools and health a test can change.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::watch;

pub struct Upstream {
    url: String,
    state: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// A JSON array, as it is sent. It is empty while the server is broken.
    tools: Mutex<String>,
    methods: Mutex<Vec<String>>,
    /// Whether a change was ever announced, which every stream then tells of.
    changed: watch::Sender<bool>,
}

pub fn tool(name: &str, description: &str) -> Value {
    json!({ "name": name, "description": description, "inputSchema": { "type": "object" } })
}

impl Upstream {
    pub async fn start(tools: Value) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let upstream = Self { url, state: Arc::default() };
        upstream.offer(tools);
        let router = Router::new().route("/mcp", routing::post(answer).get(notices));
        tokio::spawn(
            axum::serve(listener, router.with_state(upstream.state.clone())).into_future(),
        );
        upstream
    }

    pub fn transport(&self) -> Value {
        json!({ "type": "streamable_http", "url": self.url })
    }

    pub fn offer(&self, tools: impl ToString) {
        *self.state.tools.lock().unwrap() = tools.to_string();
    }

    pub fn break_down(&self) {
        self.offer("");
    }

    pub fn announce(&self) {
        self.state.changed.send_replace(true);
    }

    pub fn count(&self, method: &str) -> usize {
        self.state.methods.lock().unwrap().iter().filter(|seen| *seen == method).count()
    }
}

async fn answer(State(state): State<Arc<Shared>>, body: String) -> Response {
    let request: Value = serde_json::from_str(&body).unwrap();
    let (id, method) = (&request["id"], request["method"].as_str().unwrap_or_default());
    state.methods.lock().unwrap().push(method.to_owned());
    let tools = state.tools.lock().unwrap().clone();
    let result = match method {
        _ if tools.is_empty() => return (StatusCode::BAD_GATEWAY, "Out of stock.").into_response(),
        _ if id.is_null() => return StatusCode::ACCEPTED.into_response(),
        "initialize" => json!({
            "protocolVersion": "2025-11-25",
            "capabilities": { "tools": { "listChanged": true } },
            "serverInfo": { "name": "shop", "version": "1" },
        })
        .to_string(),
        "tools/list" => format!(r#"{{"tools":{tools}}}"#),
        "tools/call" => json!({ "content": [{ "type": "text", "text": "done" }] }).to_string(),
        _ => return (StatusCode::BAD_REQUEST, "Initialize first.").into_response(),
    };
    let reply = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
    ([("content-type", "application/json")], reply).into_response()
}

async fn notices(State(state): State<Arc<Shared>>) -> Response {
    let mut changed = state.changed.subscribe();
    if *changed.borrow() {
        changed.mark_changed();
    }
    let notices = futures::stream::unfold(changed, async |mut changed| {
        changed.changed().await.ok()?;
        let notice = json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" });
        Some((Ok::<_, Infallible>(Event::default().data(notice.to_string())), changed))
    });
    Sse::new(notices).into_response()
}
