//! OAuth at endpoints, the built-in authorization server, and authorizers.

mod authorizers;
pub mod builtin;
mod history;
pub mod provider;
pub mod sign_in;
mod tokens;

use serde_json::{Value, json};

use crate::support::mcp::id_of;
use crate::support::{Reply, TestApp, python};

const SCRIPT: &str = "def add(a: int, b: int):\n    return a + b\n";

/// Gives the path of a script server with these access settings.
async fn serve(app: &TestApp, name: &str, access: Value) -> String {
    let server = json!({ "name": name, "transport": python(SCRIPT), "access": access });
    app.admin.create("mcp-servers", server).await
}

fn of_endpoint(record: &str, part: &str) -> String {
    format!("endpoints/{}/{part}", id_of(record))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The value of one of a URL's parameters, or nothing.
fn parameter(url: &str, name: &str) -> String {
    let url = url::Url::parse(url).unwrap();
    url.query_pairs().find(|(key, _)| key == name).unwrap_or_default().1.into()
}

#[track_caller]
fn assert_unauthorized(reply: Reply) {
    assert_eq!(reply.expect(403).json["error"]["message"], "Unauthorized");
}
