//! The record of calls.

mod list;
mod prune;
mod usage;
mod write;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use prune::Retention;
use serde::{Deserialize, Serialize};
use sqlx::{Any, Executor};
use toolyard_api::{CallOutcome, CallerKind, Period, ReasonCode, Stage};

use crate::Result;
use crate::column::{DAY, HOUR};

/// The most calls and rows of one batch. They bound how long it keeps other writers waiting, and
/// how far apart the calls of one row can be.
const BATCH_CALLS: usize = 5_000;
const BATCH_ROWS: usize = 1_000;
const BATCH_PAYLOAD_BYTES: usize = 2 << 20;

/// All that is recorded of a call except its timing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallFacts {
    pub caller_kind: CallerKind,
    pub caller: Arc<str>,
    /// Its slug.
    pub endpoint: Arc<str>,
    pub server_id: Option<String>,
    pub method: String,
    pub tool: Option<String>,
    pub outcome: CallOutcome,
    pub stage: Option<Stage>,
    /// With its English.
    pub reason: Option<(ReasonCode, &'static str)>,
    pub ask_id: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct RecordedCall {
    pub facts: CallFacts,
    /// When it began.
    pub at: SystemTime,
    pub duration: Duration,
    pub payload: Option<Box<Payload>>,
}

/// Masked JSON, or the start of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Payload {
    pub arguments: Option<String>,
    pub result: Option<String>,
}

impl RecordedCall {
    pub fn ended_at(&self) -> SystemTime {
        self.at + self.duration
    }

    pub fn payload_bytes(&self) -> usize {
        let texts = self.payload.iter().flat_map(|p| p.arguments.iter().chain(&p.result));
        texts.map(String::len).sum()
    }

    fn micros(&self) -> i64 {
        self.duration.as_micros().try_into().unwrap_or(i64::MAX)
    }
}

/// One call of a row: its id less the row's `first_id`, the milliseconds from its start to the
/// row's `ended_at`, its duration in microseconds, and 1 if it has a payload.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Timing(i64, i64, i64, u8);

/// A sealed value's id is text, and these must sort as numbers do.
fn payload_id(call: i64) -> String {
    format!("{call:019}")
}

pub(crate) fn length(period: Period) -> i64 {
    match period {
        Period::Hour => HOUR,
        Period::Day => DAY,
        Period::Week => 7 * DAY,
    }
}

/// The id of the last call that ended before this time, or 0.
async fn last_before(sql: impl Executor<'_, Database = Any>, time: i64) -> Result<i64> {
    let select = sqlx::query_scalar(
        "SELECT id FROM activity WHERE ended_at < $1 ORDER BY ended_at DESC, id DESC LIMIT 1",
    );
    Ok(select.bind(time).fetch_optional(sql).await?.unwrap_or(0))
}
