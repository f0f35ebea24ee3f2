//! One account, used by two replicas.

use futures::future::join_all;
use serde_json::json;

use super::{Protected, call, cause, connect, remote, saved};
use crate::postgres::Replicas;

async fn connected() -> (Replicas, Protected, String) {
    let (replicas, server) = (Replicas::start().await, Protected::start().await);
    let path = replicas.a.add_server("Notes", remote(&server.url, json!({}))).await;
    // Replica b now remembers that there is no account.
    assert_eq!(cause(call(&replicas.b.admin, &path, "who").await), "sign_in_required");
    let begun = replicas.a.admin.post("upstream-sign-ins", saved(&path)).await.expect(201).json;
    let callback = server.consent(&begun["url"], "ann");
    replicas.b.admin.post("upstream-sign-ins/callback", callback).await.expect(200);
    for app in [&replicas.a, &replicas.b] {
        assert_eq!(call(&app.admin, &path, "who").await.output(), "ann: read");
    }
    (replicas, server, path)
}

#[tokio::test]
async fn replicas_that_race_spend_a_refresh_token_once() {
    let (Replicas { a, b, .. }, server, path) = &connected().await;
    for round in 1..=5 {
        server.books().access.clear();
        let calls = [a, b].into_iter().cycle().take(10).map(|app| call(&app.admin, path, "who"));
        for reply in join_all(calls).await {
            assert_eq!(reply.output(), "ann: read");
        }
        assert_eq!(server.books().refreshes, round);
    }
}

#[tokio::test]
async fn a_replica_with_older_tokens_neither_stores_nor_revokes_those() {
    let (Replicas { a, b, .. }, server, path) = &connected().await;
    let (older, renew_at_a) = (server.books().access.clone(), async || {
        server.books().access.clear();
        call(&a.admin, path, "who").await.expect(200);
    });
    renew_at_a().await;
    server.books().access.extend(older);
    assert_eq!(cause(call(&b.admin, path, "write").await), "more_scope");
    renew_at_a().await;

    b.admin.post("upstream-account/disconnect", saved(path)).await.expect(200);
    assert!(server.books().refresh.is_empty());
    assert_eq!(cause(call(&a.admin, path, "who").await), "sign_in_required");
    connect(&b.admin, server, &saved(path), "bob").await;
    assert_eq!(call(&a.admin, path, "who").await.output(), "bob: read");
}
