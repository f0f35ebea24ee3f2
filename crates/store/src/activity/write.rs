//! Writes calls, a batch at a time.

use std::collections::HashMap;

use super::{
    BATCH_CALLS, BATCH_PAYLOAD_BYTES, BATCH_ROWS, CallFacts, RecordedCall, Timing, payload_id,
};
use crate::column::{HOUR, json, milliseconds, now, word};
use crate::query::{Value, without_nul};
use crate::seal::Sealed;
use crate::{Change, Result};

/// What a payload counts for besides its text, which bounds the number of small ones.
const PAYLOAD_OVERHEAD: usize = 2_048;
/// PostgreSQL indexes no value that is much longer.
const INDEXED_BYTES: usize = 2_000;

/// The places in the batch of the calls that have the same facts.
type Groups<'a> = HashMap<&'a CallFacts, Vec<usize>>;

impl Change<'_> {
    /// Records as many of the first calls as make one short transaction, and gives their number.
    pub async fn record_calls(&mut self, calls: &[RecordedCall]) -> Result<usize> {
        let (calls, groups) = batch(calls);
        let Some(end) = calls.iter().map(RecordedCall::ended_at).max() else { return Ok(0) };
        let select =
            sqlx::query_as("SELECT last_id, ended_at, payload_position FROM activity_state");
        let (last_id, ended_at, mut position): (i64, i64, i64) =
            select.fetch_one(self.sql()).await?;
        let (start, ended_at) = (last_id + 1, ended_at.max(milliseconds(end)));

        let rows = groups.iter().map(|(facts, places)| row(facts, places, calls, start, ended_at));
        let insert = "INSERT INTO activity (id, first_id, ended_at, outcome, endpoint, server_id,
                          caller, tool, caller_kind, method, stage, reason, ask_id, timings)";
        self.write_rows(insert, rows.collect(), "").await?;

        let mut payloads = Vec::new();
        for (id, call) in (start..).zip(calls) {
            let Some(payload) = &call.payload else { continue };
            let id = payload_id(id);
            let sealed = self.key().seal(Sealed::Payload, &id, payload);
            position += (sealed.len() + PAYLOAD_OVERHEAD) as i64;
            payloads.push([id.into(), position.into(), sealed.into()]);
        }
        let insert = "INSERT INTO activity_payloads (id, position, sealed)";
        self.write_rows(insert, payloads, "").await?;

        self.add_usage(calls).await?;
        sqlx::query("UPDATE activity_state SET last_id = $1, ended_at = $2, payload_position = $3")
            .bind(last_id + calls.len() as i64)
            .bind(ended_at)
            .bind(position)
            .execute(self.sql())
            .await?;
        Ok(calls.len())
    }

    /// Counts calls that were not recorded.
    pub async fn count_dropped(&mut self, calls: u64) -> Result<()> {
        sqlx::query(
            "INSERT INTO activity_drops (at, calls) VALUES ($1, $2)
             ON CONFLICT (at) DO UPDATE SET calls = activity_drops.calls + $2",
        )
        .bind(now() / HOUR * HOUR)
        .bind(calls as i64)
        .execute(self.sql())
        .await?;
        Ok(())
    }
}

fn batch(calls: &[RecordedCall]) -> (&[RecordedCall], Groups<'_>) {
    let (mut groups, mut bytes) = (Groups::new(), 0);
    for (place, call) in calls.iter().enumerate() {
        if place == BATCH_CALLS || groups.len() == BATCH_ROWS || bytes >= BATCH_PAYLOAD_BYTES {
            return (&calls[..place], groups);
        }
        groups.entry(&call.facts).or_default().push(place);
        bytes += call.payload.as_ref().map_or(0, |_| call.payload_bytes() + PAYLOAD_OVERHEAD);
    }
    (calls, groups)
}

/// `start` is the id of the batch's first call.
fn row(
    facts: &CallFacts,
    places: &[usize],
    calls: &[RecordedCall],
    start: i64,
    ended_at: i64,
) -> [Value; 14] {
    let (first, last) = (places[0], places[places.len() - 1]);
    let timing = |&place: &usize| {
        let call = &calls[place];
        let age = ended_at - milliseconds(call.at);
        Timing((place - first) as i64, age, call.micros(), call.payload.is_some().into())
    };
    // Callers and providers choose these, and one row that is refused would lose the whole batch.
    let text = |text: Option<&str>| {
        let text = without_nul(text.unwrap_or_default().to_owned());
        Value::Text(text[..text.floor_char_boundary(INDEXED_BYTES)].to_owned())
    };
    [
        (start + last as i64).into(),
        (start + first as i64).into(),
        ended_at.into(),
        word(facts.outcome).into(),
        text(Some(&facts.endpoint)),
        text(facts.server_id.as_deref()),
        text(Some(&facts.caller)),
        text(facts.tool.as_deref()),
        word(facts.caller_kind).into(),
        text(Some(&facts.method)),
        facts.stage.map(word).unwrap_or_default().into(),
        facts.reason.as_ref().map(json).unwrap_or_default().into(),
        text(facts.ask_id.as_deref()),
        json(&places.iter().map(timing).collect::<Vec<_>>()).into(),
    ]
}
