//! The task that writes the queue. Its transactions are short, so an admin's save gets its turn.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use toolyard_auth::RateLimit;
use toolyard_store::{RecordedCall, Result};

use super::Queue;
use crate::app::App;

const GATHER: Duration = Duration::from_millis(250);
/// The relay reports its calls up to this late. Younger ones wait, so that the order is right.
const LATENESS: Duration = Duration::from_millis(150);
const PRUNE_WHEN_IDLE: Duration = Duration::from_secs(10 * 60);

pub async fn run(app: Arc<App>) {
    let recorder = &app.activity;
    let complaints = RateLimit::per_minute(1);
    loop {
        let is_last = recorder.stop.is_cancelled();
        let mut batch = take(&app, is_last);
        let written = write(&app, &mut batch).await;
        if written.is_err() {
            app.metrics.activity_write_failures.inc();
            recorder.queue.lock().dropped += batch.dropped + batch.calls.len() as u64;
        }
        drop(batch);
        if let Err(error) = written.and(recorder.health.write(&app).await)
            && complaints.take(1, Instant::now()).is_ok()
        {
            tracing::error!(%error, "cannot write the activity");
        }
        if is_last {
            return;
        }
        let gathering = async {
            let _ = tokio::time::timeout(PRUNE_WHEN_IDLE, recorder.wake.notified()).await;
            tokio::time::sleep(GATHER).await;
        };
        recorder.stop.run_until_cancelled(gathering).await;
    }
}

/// With its calls in the order that they ended.
fn take(app: &App, takes_all: bool) -> Queue {
    let mut batch = std::mem::take(&mut *app.activity.queue.lock());
    batch.calls.sort_by_key(RecordedCall::ended_at);
    let now = SystemTime::now();
    let is_young = |call: &&RecordedCall| (now - LATENESS..now).contains(&call.ended_at());
    let young = batch.calls.iter().rev().take_while(is_young).count();
    if young > 0 && !takes_all {
        let young = batch.calls.drain(batch.calls.len() - young..);
        app.activity.enqueue(|queue| young.for_each(|call| queue.push(call)));
    }
    batch
}

/// What has not been committed stays in `batch`.
async fn write(app: &App, batch: &mut Queue) -> Result<()> {
    loop {
        let mut change = app.store.begin().await?;
        for (hash, at) in batch.key_uses.drain() {
            change.note_key_use(&hash, at).await?;
        }
        if batch.dropped > 0 {
            change.count_dropped(batch.dropped).await?;
        }
        let recorded = change.record_calls(&batch.calls).await?;
        let has_more_to_prune =
            change.prune_activity(app.activity.retention).await? | change.prune_history().await?;
        change.commit().await?;
        batch.dropped = 0;
        batch.calls.drain(..recorded);
        if batch.calls.is_empty() {
            if has_more_to_prune {
                app.activity.wake.notify_one();
            }
            return Ok(());
        }
    }
}
