//! A write that was acknowledged survives SIGKILL, whenever that comes.

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures::future::join_all;
use serde_json::{Value, json};

use super::{assert_intact, on_sqlite};
use crate::support::{ADMIN_TOKEN, TestApp, signal, stdio};

const ROUNDS: usize = 50;
const WRITERS: usize = 4;

/// None once the backend is gone.
async fn write(request: reqwest::RequestBuilder, record: Value) -> Option<Value> {
    let response = request.bearer_auth(ADMIN_TOKEN).json(&record).send().await.ok()?;
    assert!(response.status().is_success(), "{:?}", response.text().await);
    response.json().await.ok()
}

/// Makes and edits servers until the backend dies, which it brings about at the given
/// acknowledgement, while the other writers are in mid-call. Gives each one's last known revision.
async fn write_until_killed(app: &TestApp, round: usize) -> BTreeMap<String, u64> {
    let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap();
    let servers = format!("{}/api/v1/mcp-servers", app.url);
    let acknowledged = RefCell::new(Vec::new());
    let note = |record: Value| {
        let mut all = acknowledged.borrow_mut();
        let id = record["id"].as_str().unwrap().to_owned();
        all.push((id.clone(), record["revision"].as_u64().unwrap()));
        if all.len() == 1 + round * 7 % 13 {
            assert!(signal("KILL", app.pid()));
        }
        id
    };
    let writer = async |writer: usize| {
        for number in 0.. {
            let name = format!("s{round}-{writer}-{number}");
            let at = |revision: u64| json!({ "name": name, "transport": stdio(&format!("{name}-r{revision}")) });
            let id = note(write(http.post(&servers), at(1)).await?);
            note(write(http.put(format!("{servers}/{id}")), at(2)).await?);
        }
        Some(())
    };
    join_all((0..WRITERS).map(writer)).await;
    acknowledged.into_inner().into_iter().collect()
}

async fn assert_kept(app: &TestApp, acknowledged: &BTreeMap<String, u64>) {
    for (id, known) in acknowledged {
        let record = app.admin.get(&format!("mcp-servers/{id}")).await.expect(200).json;
        // An edit may have been committed and not yet acknowledged, but never half made.
        let revision = record["revision"].as_u64().unwrap();
        assert!(revision >= *known, "{record}");
        let command = format!("{}-r{revision}", record["name"].as_str().unwrap());
        assert_eq!(record["transport"]["command"], command);
    }
}

#[tokio::test]
async fn fifty_kills_during_writes_to_sqlite_lose_none_that_was_acknowledged() {
    let mut app = on_sqlite().await.start().await;
    let mut acknowledged = BTreeMap::new();
    for round in 0..ROUNDS {
        acknowledged.extend(write_until_killed(&app, round).await);
        app = app.crash().await.start().await;
    }
    assert!(acknowledged.len() >= ROUNDS);
    assert_kept(&app, &acknowledged).await;
    assert_intact(&app.crash().await.data_dir()).await;
}
