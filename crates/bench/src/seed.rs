//! Fills a database directly, since the REST API would have to start each server to know its tools.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{json, value::to_raw_value};
use toolyard_api::SeenTool;
use toolyard_store::{Config, Sighting, Store};

const TOOLS: usize = 30;
const VERBS: [&str; 6] = ["get", "list", "create", "update", "delete", "search"];
const NOUNS: [&str; 7] = ["issue", "invoice", "calendar", "message", "record", "report", "user"];

pub async fn fill(data_dir: PathBuf, servers: usize) -> Result<()> {
    let store = Store::open(&Config { data_dir, database_url: None, master_key: None }).await?;
    let mut change = store.begin().await?;
    for n in 0..servers {
        let input = json!({
            "name": format!("sample-{n}"),
            "description": format!("Reads and writes the {}s of the team's workspace.", NOUNS[n % 7]),
            "tags": [format!("team-{}", n % 20)],
            "transport": { "type": "stdio", "command": "true", "args": [format!("--id={n}")] },
        });
        let server = change.create_server(serde_json::from_value(input)?).await?;
        let tool = |t| {
            let name = format!("{}_{}_{t}", VERBS[t % 6], NOUNS[(n + t) % 7]);
            let definition = to_raw_value(&json!({ "name": name }))?;
            Ok(SeenTool { digest: name.clone(), name, definition, unmasked: None })
        };
        let tools = (0..TOOLS).map(tool).collect::<Result<Vec<_>>>()?;
        change.record_sighting(&server, Sighting::Listed(&tools)).await?;
    }
    change.commit().await?;
    store.close().await;
    Ok(())
}
