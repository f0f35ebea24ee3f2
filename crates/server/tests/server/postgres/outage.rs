//! A replica that loses the database while the other keeps it.

use futures::future::join_all;
use serde_json::json;
use sqlx::{Executor, PgPool};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use toolyard_testing::{Postgres, TestDatabase};
use url::Url;

use super::changes::A_SECOND;
use super::{MASTER_KEY, on};
use crate::support::wait_until;

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Up,
    /// Connections are closed.
    Down,
    /// Connections stay open, and never answer again.
    Silent,
}

/// Gives another URL for the database, and the switch of the way to it.
async fn through_switch(url: &str) -> (String, watch::Sender<Line>) {
    let (mut url, listener) = (Url::parse(url).unwrap(), TcpListener::bind("127.0.0.1:0").await);
    let (database, listener) = (("127.0.0.1", url.port().unwrap()), listener.unwrap());
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let (switch, line) = watch::channel(Line::Up);
    tokio::spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let mut line = line.clone();
            tokio::spawn(async move {
                let mut far = TcpStream::connect(database).await.unwrap();
                let is_silent = tokio::select! {
                    biased;
                    cut = line.wait_for(|line| *line != Line::Up) => {
                        cut.is_ok_and(|line| *line == Line::Silent)
                    }
                    _ = tokio::io::copy_bidirectional(&mut near, &mut far) => false,
                };
                drop(far);
                if is_silent {
                    std::future::pending::<()>().await;
                }
            });
        }
    });
    (url.into(), switch)
}

async fn assert_honours_nothing_until_it_has_caught_up(cut: Line) {
    let database = TestDatabase::new();
    let (url, switch) = through_switch(&database.url).await;
    let start = async |url| on(url).await.with("MASTER_KEY", MASTER_KEY).start().await;
    let (a, b) = (start(&database.url).await, start(&url).await);
    a.add_server("Remote", a.setup.remote.transport("mcp", "x")).await;
    let (key, revoked) = b.add_key(json!({ "endpoints": ["remote"] })).await;
    let (revoked, kept) = (revoked.at("remote"), b.agent("remote").await);
    let (stream, session) = (revoked.listen().await.unwrap(), kept.session().await);

    switch.send_replace(cut);
    a.admin.delete(&key).await.expect(204);
    tokio::time::sleep(A_SECOND).await;
    assert_eq!(revoked.status().await, 503);
    stream.ends().await;
    assert_eq!(b.admin.get("mcp-servers").await.status, 503);

    switch.send_replace(Line::Up);
    wait_until("the replica is back", async || {
        let status = revoked.status().await;
        assert!([401, 503].contains(&status), "{status}");
        status == 401
    })
    .await;
    wait_until("the session goes on", async || {
        session.legacy("tools/list", json!({})).await.status == 200
    })
    .await;
    let secret = json!({ "name": "later", "entries": { "key": "value" } });
    b.admin.post("secrets", secret).await.expect(201);
    assert!(!b.setup.log().contains(Url::parse(&url).unwrap().password().unwrap()));
}

#[tokio::test]
async fn a_replica_whose_connections_break_honours_no_revoked_key() {
    assert_honours_nothing_until_it_has_caught_up(Line::Down).await;
}

#[tokio::test]
async fn a_replica_whose_connections_hang_honours_no_revoked_key() {
    assert_honours_nothing_until_it_has_caught_up(Line::Silent).await;
}

#[tokio::test]
async fn statements_that_are_never_answered_fail_and_give_their_connections_back() {
    let database = TestDatabase::new();
    let (url, switch) = through_switch(&database.url).await;
    let app = on(&url).await.start().await;
    let sql = PgPool::connect(&database.url).await.unwrap();
    let mut obstacle = sql.begin().await.unwrap();
    obstacle.execute("LOCK TABLE secrets").await.unwrap();

    let cutting = async {
        wait_until("the whole pool waits", async || {
            let waiting = "SELECT COUNT(*) FROM pg_locks WHERE NOT granted AND database =
                (SELECT oid FROM pg_database WHERE datname = current_database())";
            sqlx::query_scalar::<_, i64>(waiting).fetch_one(&sql).await.unwrap() == 10
        })
        .await;
        switch.send_replace(Line::Silent);
        let is_unready = async || app.setup.log().contains("cannot follow the changes");
        wait_until("the cut is noticed", is_unready).await;
        obstacle.rollback().await.unwrap();
        switch.send_replace(Line::Up);
    };
    let secret = json!({ "name": "lost", "entries": { "key": "value" } });
    let reads = join_all((0..9).map(|_| app.admin.get("secrets")));
    let (write, reads, ()) = tokio::join!(app.admin.post("secrets", secret), reads, cutting);
    for reply in reads.into_iter().chain([write]) {
        reply.expect(500);
    }
    app.add_secret("lost", "value").await;
}

#[tokio::test]
async fn a_database_that_comes_back_without_its_latest_change_is_believed() {
    let postgres = Postgres::start();
    let app = on(&postgres.database()).await.start().await;
    app.add_server("Remote", app.setup.remote.transport("mcp", "x")).await;
    let session = app.agent("remote").await.session().await;
    let (key, lost) = app.add_key(json!({ "endpoints": ["remote"] })).await;
    let lost = lost.at("remote");
    assert_eq!(lost.status().await, 200);

    // As when the change had not been polled for: nothing in the feed shows that it is gone.
    let id = key.rsplit('/').next().unwrap();
    app.setup.run_sql(format!("DELETE FROM api_keys WHERE id = '{id}'")).await;
    postgres.stop();
    postgres.resume();
    wait_until("the key is unknown", async || lost.status().await == 401).await;
    session.legacy("tools/list", json!({})).await.expect(200);
}
