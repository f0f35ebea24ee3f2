//! Legacy sessions are their caller's alone, and bounded.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use toolyard_mcp::relay::{Endpoint, Limits, Serves};

use super::support::*;

async fn limited(limits: Limits) -> Site {
    Site::new(Yard::new(), endpoint(Serves::Toolset(Default::default())), limits).await
}

async fn status(client: &Client) -> u16 {
    client.start("ping", json!({})).await.response.status().as_u16()
}

#[tokio::test]
async fn initialize_echoes_a_known_version_and_describes_the_record() {
    let site = Site::of(faulty(&[])).await;
    let client = site.stranger(Era::Legacy, "");
    for (asked, given) in [("2025-03-26", "2025-03-26"), ("1999-01-01", "2025-11-25")] {
        let reply = client.request("initialize", json!({"protocolVersion": asked})).await;
        let capabilities = json!({
            "logging": {},
            "tools": {"listChanged": true},
            "resources": {"subscribe": true, "listChanged": true},
        });
        let expected = json!({
            "protocolVersion": given,
            "capabilities": capabilities,
            "instructions": "Use it well.",
            "serverInfo": {"name": "From the record", "version": "2.0"},
        });
        assert_eq!(reply["result"], expected);
    }
}

#[tokio::test]
async fn a_session_works_for_its_caller_at_its_endpoint_until_it_is_deleted() {
    let site = limited(Limits::default()).await;
    assert_eq!(status(&site.stranger(Era::Legacy, "ann")).await, 400);
    let ann = site.client(Era::Legacy, "ann").await;
    for name in ["ben", ""] {
        let mut other = ann.clone();
        other.name = name.to_owned();
        assert_eq!(status(&other).await, 404);
        for method in [Method::GET, Method::DELETE] {
            assert_eq!(other.http(method).send().await.unwrap().status(), 404);
        }
    }
    let empty = || endpoint(Serves::Toolset(Default::default()));
    site.edit(Endpoint { id: "other".into(), ..empty() });
    assert_eq!(status(&ann).await, 404);
    site.edit(empty());
    assert_eq!(status(&ann).await, 200);

    let stream = ann.listen(&[]).await;
    assert_eq!(ann.http(Method::DELETE).send().await.unwrap().status(), 204);
    assert!(stream.rest().await.is_empty());
    assert_eq!(status(&ann).await, 404);
}

#[tokio::test]
async fn a_caller_that_opens_many_sessions_pushes_out_only_its_own() {
    let site = limited(Limits { sessions: 3, ..Limits::default() }).await;
    let ann = site.client(Era::Legacy, "ann").await;
    let mut bens = Vec::new();
    for _ in 0..4 {
        bens.push(site.client(Era::Legacy, "ben").await);
    }
    let statuses = futures::future::join_all([&ann].into_iter().chain(&bens).map(status)).await;
    assert_eq!(statuses, [200, 404, 404, 200, 200]);

    let _streams = [bens[2].listen(&[]).await, bens[3].listen(&[]).await];
    let greeting = json!({"protocolVersion": "2025-11-25"});
    let refused = site.stranger(Era::Legacy, "ben").start("initialize", greeting).await;
    assert_eq!(refused.response.status(), 503);
    assert_eq!(status(&site.client(Era::Legacy, "cat").await).await, 200);
    assert_eq!(status(&ann).await, 200);
}

#[tokio::test]
async fn a_full_table_frees_several_places_from_whoever_has_the_most() {
    let site = limited(Limits { sessions: 64, ..Limits::default() }).await;
    let ann = site.client(Era::Legacy, "ann").await;
    let mut bens = Vec::new();
    for _ in 0..63 {
        bens.push(site.client(Era::Legacy, "ben").await);
    }
    let _stream = bens[0].listen(&[]).await;
    site.client(Era::Legacy, "cat").await;
    let oldest = [&ann].into_iter().chain(&bens[..4]);
    assert_eq!(futures::future::join_all(oldest.map(status)).await, [200, 200, 404, 404, 200]);
}

#[tokio::test]
async fn an_idle_session_expires_and_one_with_a_stream_does_not() {
    let site = limited(Limits { session_idle: Duration::from_secs(3), ..Limits::default() }).await;
    let listening = site.client(Era::Legacy, "ann").await;
    let _stream = listening.listen(&[]).await;
    site.client(Era::Legacy, "ben").await;
    // Any request would renew the session, and this only looks.
    eventually(async || {
        let is_there = std::cell::Cell::new(false);
        site.relay.disconnect(|_, caller| {
            is_there.set(is_there.get() || **caller.id().unwrap() == *"ben");
            false
        });
        !is_there.get()
    })
    .await;
    assert_eq!(status(&listening).await, 200);
}

#[tokio::test]
async fn a_second_stream_replaces_the_first() {
    let site = limited(Limits::default()).await;
    let client = site.client(Era::Legacy, "ann").await;
    let (first, mut second) = (client.listen(&[]).await, client.listen(&[]).await);
    assert!(first.rest().await.is_empty());
    site.edit(endpoint(Serves::Toolset(Default::default())));
    assert_eq!(second.next().await["method"], "notifications/tools/list_changed");
}
