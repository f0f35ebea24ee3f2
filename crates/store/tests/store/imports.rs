//! What a server keeps when an import replaces it.

use serde_json::{Value, json};
use toolyard_api::catalog::ImportServer;

use crate::support::{TestStore, commit, server};

fn command(line: &str, folders: &[&str]) -> Value {
    let words: Vec<_> = line.split(' ').collect();
    let folders: Vec<_> = folders.iter().map(|path| json!({ "path": path })).collect();
    json!({ "type": "stdio", "command": words[0], "args": words[1..], "folders": folders })
}

#[tokio::test]
async fn a_replaced_server_keeps_what_the_file_does_not_give() {
    let test = TestStore::new().await;
    let saved = test.create(json!({ "name": "a", "version": "2.0", "timeoutSeconds": 300 })).await;
    let cases = [
        (json!({ "name": "a" }), ("2.0", 300)),
        (json!({ "name": "a", "version": "3.0", "timeoutSeconds": 7 }), ("3.0", 7)),
    ];
    for (fields, expected) in cases {
        let import =
            ImportServer { server: server(fields), replaces: Some(saved.record.id.clone()) };
        let record = commit!(test, import_server(import)).await.unwrap().record;
        assert_eq!((&*record.version, record.timeout_seconds), expected);
    }
}

#[tokio::test]
async fn a_file_can_switch_a_server_off_but_not_on() {
    let test = TestStore::new().await;
    let id = test.create(json!({ "name": "a" })).await.record.id;
    for (in_file, expected) in [(true, true), (false, false), (true, false)] {
        let server = server(json!({ "name": "a", "enabled": in_file }));
        let import = ImportServer { server, replaces: Some(id.clone()) };
        assert_eq!(commit!(test, import_server(import)).await.unwrap().record.enabled, expected);
    }
}

#[tokio::test]
async fn folders_stay_only_with_the_same_program() {
    let test = TestStore::new().await;
    let cases: [(&str, &str, &[&str], &[&str]); 7] = [
        ("npx -y @a/files@1.0.0 /srv", "npx @a/files@latest /srv/b", &[], &["/srv/old"]),
        ("node /srv/a.mjs", "node /srv/a.mjs --quiet", &[], &["/srv/old"]),
        ("npx files", "npx files", &["/srv/new"], &["/srv/new"]),
        ("npx files", "npx other", &[], &[]),
        ("npx files", "uvx files", &[], &[]),
        ("npx files", "npx files@npm:other", &[], &[]),
        ("uvx --python 3.13 files", "uvx --python 3.13 other", &[], &[]),
    ];
    for (name, (old, new, given, expected)) in cases.into_iter().enumerate() {
        let fields = |transport| json!({ "name": name.to_string(), "transport": transport });
        let saved = test.create(fields(command(old, &["/srv/old"]))).await;
        let import = ImportServer {
            server: server(fields(command(new, given))),
            replaces: Some(saved.record.id),
        };
        let record = commit!(test, import_server(import)).await.unwrap().record;
        let paths: Vec<_> = record.transport.folders().iter().map(|f| f.path.as_str()).collect();
        assert_eq!(paths, expected, "{new}");
    }
}
