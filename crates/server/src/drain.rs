//! What happens between a signal and the end of the process.

use std::io;
use std::pin::pin;
use std::time::Duration;

use clap::{Args, value_parser};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};

use crate::app::App;

/// For the calls that were cut off to be answered with an error.
const LAST_ANSWERS: Duration = Duration::from_secs(2);
/// For children to end and the activity to be written, which a lost database would hold up.
const CLOSING: Duration = Duration::from_secs(15);
const END_STREAMS_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
pub struct Drain {
    /// How long to go on taking requests after SIGTERM, while /readyz tells a load balancer to stop
    #[arg(long, env = "TOOLYARD_DRAIN_DELAY_SECONDS", default_value_t = 0, value_parser = value_parser!(u64).range(..=3600))]
    drain_delay_seconds: u64,
    /// How long calls in flight then get to finish
    #[arg(long, env = "TOOLYARD_DRAIN_SECONDS", default_value_t = 30, value_parser = value_parser!(u64).range(..=3600))]
    drain_seconds: u64,
}

/// SIGTERM and Ctrl-C, which no longer end the process by themselves once this exists.
pub struct Signals {
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        // With this caught, a write past the limit on file size fails as on a full disk.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { terminate, interrupt: signal(SignalKind::interrupt())? })
    }

    pub async fn next(&mut self) {
        tokio::select! { _ = self.terminate.recv() => {}, _ = self.interrupt.recv() => {} }
    }
}

impl Drain {
    /// Runs the server until a signal has come and its requests have ended, then closes the app.
    /// The server must stop listening when `app.stopping` is cancelled.
    pub async fn run(
        &self,
        app: &App,
        server: impl Future<Output = io::Result<()>>,
        mut signals: Signals,
    ) -> io::Result<()> {
        let mut server = pin!(server);
        let deadline = async {
            signals.next().await;
            tokio::select! { () = self.wind_down(app) => {}, () = signals.next() => {} }
        };
        let outcome = tokio::select! {
            outcome = &mut server => Some(outcome),
            () = deadline => None,
        };
        let closing = async {
            if outcome.is_none() {
                tracing::warn!("cutting off the calls that are still in flight");
                app.stopping.cancel();
                let _ = tokio::join!(app.upstreams.shutdown(), timeout(LAST_ANSWERS, server));
            }
            app.close().await;
        };
        match timeout(CLOSING, closing).await {
            Ok(()) => tracing::info!("stopped"),
            Err(_) => tracing::warn!("stopped before the latest activity was written"),
        }
        outcome.unwrap_or(Ok(()))
    }

    /// Returns at the deadline.
    async fn wind_down(&self, app: &App) {
        app.draining.cancel();
        app.watch.stop();
        tracing::info!(delay = self.drain_delay_seconds, seconds = self.drain_seconds, "draining");
        sleep(Duration::from_secs(self.drain_delay_seconds)).await;
        app.stopping.cancel();
        // A stream of changes never ends by itself, and a request in flight may still open one.
        let end_streams = async {
            loop {
                app.endpoints.relay.disconnect(|_, _| true);
                sleep(END_STREAMS_EVERY).await;
            }
        };
        let _: Result<(), _> = timeout(Duration::from_secs(self.drain_seconds), end_streams).await;
    }
}
