//! Revisions, deleted records and the audit trail.

mod audit;
mod deleted;
mod revisions;
mod widening;

use serde_json::{Value, json};

use crate::support::mcp::id_of;
use crate::support::{Reply, TestApp};

fn of_record(path: &str, part: &str) -> String {
    format!("records/{}/{part}", id_of(path))
}

/// One member of each item.
fn column(items: &Value, member: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

impl TestApp {
    /// The latest first.
    async fn revisions(&self, path: &str) -> Value {
        self.admin.get(&of_record(path, "revisions")).await.expect(200).json["items"].take()
    }

    pub async fn plan(&self, path: &str, revision: u32) -> Value {
        let query = format!("restore?revision={revision}");
        self.admin.get(&of_record(path, &query)).await.expect(200).json
    }

    /// From the latest revision, unless `choices` says otherwise.
    pub async fn restore(&self, path: &str, revision: u32, mut choices: Value) -> Reply {
        let latest = self.revisions(path).await[0]["revision"].take();
        choices["revision"] = revision.into();
        choices.as_object_mut().unwrap().entry("base").or_insert(latest);
        self.admin.post(&of_record(path, "restore"), choices).await
    }

    async fn add_agent_on(&self, name: &str, toolset: &str) -> String {
        let model = json!({ "baseUrl": self.setup.remote.url, "name": "small" });
        let agent = json!({
            "name": name, "instructions": "Be brief.", "model": model, "toolsetId": id_of(toolset),
        });
        self.admin.create("agents", agent).await
    }

    /// Each entry as `kind action subject`, the earliest first, beside the entries themselves.
    pub async fn audit(&self, query: &str) -> (Vec<String>, Vec<Value>) {
        let page = self.admin.get(&format!("audit?{query}")).await.expect(200).json;
        let entries: Vec<_> = page["items"].as_array().unwrap().iter().rev().cloned().collect();
        let line = |entry: &Value| {
            ["kind", "action", "subject"].map(|member| entry[member].as_str().unwrap()).join(" ")
        };
        (entries.iter().map(line).collect(), entries)
    }
}
