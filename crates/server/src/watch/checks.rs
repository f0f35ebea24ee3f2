//! Runs the health checks that are due. The schedule is in the database and nowhere else, so it
//! takes no memory, and each check goes to one replica.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use toolyard_api::{Failure, FailureCode, Stage};
use toolyard_store::{Error, Result};

use crate::app::App;
use crate::endpoints::target_of;

/// Checks at once, on one replica.
const AT_ONCE: usize = 16;
const LONGEST_CHECK: Duration = Duration::from_secs(120);
/// After this, a check whose replica has died goes to another.
const LEASE: Duration = Duration::from_secs(150);
/// Another replica may move a check forward by finishing it, and then stop.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const AFTER_ERROR: Duration = Duration::from_secs(5);

pub async fn run(app: Arc<App>) {
    let mut running = JoinSet::new();
    loop {
        while running.try_join_next().is_some() {}
        let wait = start_due(&app, &mut running).await.unwrap_or_else(|error| {
            tracing::error!(%error, "cannot start health checks");
            Some(AFTER_ERROR)
        });
        tokio::select! {
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            Some(_) = running.join_next() => {}
            () = app.watch.edited.notified() => {}
        }
    }
}

/// Gives how long to wait, or None when only an edit or the end of a check can bring more to do.
async fn start_due(app: &Arc<App>, running: &mut JoinSet<()>) -> Result<Option<Duration>> {
    if running.len() >= AT_ONCE {
        return Ok(None);
    }
    let wait = app.store.next_check().await?;
    if wait == Some(Duration::ZERO) {
        let mut change = app.store.begin().await?;
        let claimed = change.claim_checks(AT_ONCE - running.len(), LEASE).await?;
        change.commit().await?;
        for id in claimed {
            let app = app.clone();
            running.spawn(async move {
                if let Err(error) = Error::unless_missing(check(&app, &id).await) {
                    tracing::error!(%error, "cannot store a health check");
                }
            });
        }
    }
    Ok(wait.map(|wait| wait.min(LONGEST_WAIT)))
}

async fn check(app: &App, id: &str) -> Result<()> {
    let server = app.store.server(id).await?;
    let began = Instant::now();
    let outcome = timeout(LONGEST_CHECK, app.upstreams.inspect(&target_of(&server.record))).await;
    let failure = outcome.map_or_else(|_| Some(too_slow()), Result::err);
    let took = began.elapsed();
    let mut change = app.store.begin().await?;
    // Overload is Toolyard's state, not the server's.
    if failure.as_ref().is_some_and(|failure| failure.code == FailureCode::Overloaded) {
        change.postpone_check(&server).await?;
    } else {
        app.activity.health.overwritten(id);
        change.finish_check(&server, took, failure).await?;
    }
    change.commit().await
}

fn too_slow() -> Failure {
    let seconds = LONGEST_CHECK.as_secs();
    let message = format!("The server had not listed its tools after {seconds} seconds.");
    Failure::new(Stage::Call, FailureCode::Timeout, message).about(seconds)
}
