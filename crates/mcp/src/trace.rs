//! The logs and protocol messages of one run in the console.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use toolyard_api::{LogLine, LogSource, RawJson};

use crate::mask::Masks;

const LINES: usize = 2_000;
const BYTES: usize = 1 << 20;

/// Collects what happens during a run. A run with a trace is a person's, so it never waits out the
/// pause that follows a crash.
#[derive(Clone)]
pub struct Trace(Option<Arc<Run>>);

struct Run {
    began: Instant,
    live: Option<mpsc::Sender<LogLine>>,
    logs: Mutex<Latest>,
    messages: Mutex<Latest>,
    masks: Mutex<Vec<Arc<Masks>>>,
}

impl Trace {
    /// Collects nothing and costs nothing.
    pub const OFF: &Self = &Self(None);

    pub fn new() -> Self {
        Self::begin(None)
    }

    /// Also sends each log line as it comes. A receiver that falls far behind misses lines.
    pub fn watched() -> (Self, mpsc::Receiver<LogLine>) {
        let (sender, receiver) = mpsc::channel(LINES);
        (Self::begin(Some(sender)), receiver)
    }

    fn begin(live: Option<mpsc::Sender<LogLine>>) -> Self {
        let (logs, messages, masks) = Default::default();
        Self(Some(Arc::new(Run { began: Instant::now(), live, logs, messages, masks })))
    }

    /// The latest logs and the latest protocol messages, both masked.
    pub fn take(&self) -> (Vec<LogLine>, Vec<LogLine>) {
        let Some(run) = &self.0 else { return Default::default() };
        (run.logs.lock().take(), run.messages.lock().take())
    }

    /// Hides the secrets of the servers that this run has reached.
    pub fn mask(&self, json: RawJson) -> RawJson {
        self.masks().iter().fold(json, |json, masks| masks.secrets.raw(json))
    }

    /// Also hides the credentials that are written in their records, for what is kept.
    pub fn mask_credentials(&self, json: RawJson) -> RawJson {
        self.masks().iter().fold(json, |json, masks| masks.credentials.raw(json))
    }

    fn masks(&self) -> Vec<Arc<Masks>> {
        self.0.as_ref().map(|run| run.masks.lock().clone()).unwrap_or_default()
    }

    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub(crate) fn learn(&self, masks: &Arc<Masks>) {
        let Some(run) = &self.0 else { return };
        let mut known = run.masks.lock();
        if !known.iter().any(|known| Arc::ptr_eq(known, masks)) {
            known.push(masks.clone());
        }
    }

    /// Adds text that is already masked.
    pub(crate) fn add(&self, source: LogSource, text: String) {
        let Some(run) = &self.0 else { return };
        let at_ms = run.began.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        let line = LogLine { source, text, at_ms };
        if matches!(source, LogSource::Sent | LogSource::Received) {
            return run.messages.lock().push(line);
        }
        if let Some(live) = &run.live {
            let _ = live.try_send(line.clone());
        }
        run.logs.lock().push(line);
    }
}

impl Default for Trace {
    fn default() -> Self {
        Self::new()
    }
}

/// Keeps the end of a long log, since that is where the error is.
#[derive(Default)]
struct Latest {
    lines: VecDeque<LogLine>,
    bytes: usize,
    dropped: usize,
}

impl Latest {
    fn push(&mut self, line: LogLine) {
        self.bytes += line.text.len();
        self.lines.push_back(line);
        while (self.lines.len() > LINES || self.bytes > BYTES)
            && let Some(oldest) = self.lines.pop_front()
        {
            self.bytes -= oldest.text.len();
            self.dropped += 1;
        }
    }

    fn take(&mut self) -> Vec<LogLine> {
        let Self { mut lines, dropped, .. } = std::mem::take(self);
        if dropped > 0 {
            let text = format!("{dropped} earlier lines are not shown.");
            lines.push_front(LogLine { source: LogSource::Toolyard, text, at_ms: 0 });
        }
        lines.into()
    }
}
