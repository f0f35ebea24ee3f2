//! Filtering and paging the record of calls.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use futures::TryStreamExt;
use serde_json::value::{RawValue, to_raw_value};
use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{
    ActivityEntry, ActivityPage, ActivityPayload, ActivityQuery, FieldCode, FieldError, RawJson,
    limits,
};

use super::{BATCH_CALLS, BATCH_ROWS, Payload, Timing, last_before, length, payload_id};
use crate::column::{Columns, now, rfc3339, word};
use crate::query::Values;
use crate::seal::Sealed;
use crate::{Error, Result, Store};

impl Store {
    pub async fn activity(&self, query: &ActivityQuery) -> Result<ActivityPage> {
        let select = sqlx::query_as(
            "SELECT last_id, expired_id,
                 (SELECT CAST(COALESCE(SUM(calls), 0) AS BIGINT) FROM activity_drops),
                 (SELECT COALESCE(MIN(id), '') FROM activity_payloads)
             FROM activity_state",
        );
        let (last_id, expired_id, dropped, oldest_payload): (i64, i64, i64, String) =
            select.fetch_one(self.pool()).await?;
        let mut after = parse_id("after", &query.after)?.unwrap_or(0).max(expired_id);
        if let Some(period) = query.period {
            after = after.max(last_before(self.pool(), now() - length(period)).await?);
        }
        let before = parse_id("cursor", &query.cursor)?.unwrap_or(i64::MAX).min(last_id + 1);
        let limit = query.limit.unwrap_or(limits::DEFAULT_PAGE) as usize;
        // One more call than fits tells whether there is a next page.
        let found = self.latest_calls(query, after.saturating_add(1)..before, limit + 1).await?;
        let oldest_payload = oldest_payload.parse().unwrap_or(i64::MAX);
        let entries = found.iter().rev().take(limit);
        let entries = entries.map(|(&id, (row, timing))| entry(id, row, *timing, oldest_payload));
        let items = entries.collect::<Result<Vec<_>>>()?;
        let next_cursor = items.last().filter(|_| found.len() > limit).map(|last| last.id.clone());
        Ok(ActivityPage { items, next_cursor, dropped: dropped as u64 })
    }

    pub async fn payload(&self, call: &str) -> Result<ActivityPayload> {
        let id = payload_id(call.parse().unwrap_or(0));
        let select = sqlx::query_scalar("SELECT sealed FROM activity_payloads WHERE id = $1");
        let sealed: Option<String> = select.bind(&id).fetch_optional(self.pool()).await?;
        let sealed = sealed.ok_or_else(|| Error::not_found("payload"))?;
        let Payload { arguments, result } = self.key.open(Sealed::Payload, &id, &sealed)?;
        Ok(ActivityPayload { arguments: arguments.map(as_json), result: result.map(as_json) })
    }

    /// The rows of one batch interleave, so they are read from the latest down until none can have
    /// a later call than those found.
    async fn latest_calls(
        &self,
        query: &ActivityQuery,
        ids: Range<i64>,
        count: usize,
    ) -> Result<BTreeMap<i64, (Arc<AnyRow>, Timing)>> {
        let mut values = Values::default();
        let sql = rows_sql(query, &ids, count, &mut values);
        let mut rows = values.query(sql).fetch(self.pool());
        let mut found = BTreeMap::new();
        while let Some(row) = rows.try_next().await? {
            let (last_id, first_id): (i64, i64) = (row.try_get("id")?, row.try_get("first_id")?);
            if found.len() == count && found.keys().next().is_some_and(|least| *least > last_id) {
                break;
            }
            let timings: Vec<Timing> = row.json("timings")?;
            let row = Arc::new(row);
            let calls = timings.into_iter().rev().map(|timing| (first_id + timing.0, timing));
            for (id, timing) in calls.filter(|(id, _)| ids.contains(id)).take(count) {
                found.insert(id, (row.clone(), timing));
                if found.len() > count {
                    found.pop_first();
                }
            }
        }
        Ok(found)
    }
}

fn rows_sql(query: &ActivityQuery, ids: &Range<i64>, count: usize, values: &mut Values) -> String {
    let (start, end) = (values.add(ids.start), values.add(ids.end));
    let mut filter = format!("id >= {start} AND id < {end} + {BATCH_CALLS} AND first_id < {end}");
    // Each one's index also holds most of those below it.
    let equalities = [
        ("ask_id", query.ask_id.clone()),
        ("tool", query.tool.clone()),
        ("caller", query.caller.clone()),
        ("server_id", query.server_id.clone()),
        ("endpoint", query.endpoint.as_ref().map(|slug| slug.to_ascii_lowercase())),
        ("outcome", query.outcome.map(word)),
    ];
    let given = equalities.into_iter().filter_map(|(column, value)| Some((column, value?)));
    for (place, (column, value)) in given.enumerate() {
        // SQLite would search by the narrowest index. A cast leaves it only the first one.
        let column = if place == 0 { column } else { &format!("CAST({column} AS TEXT)") };
        filter += &format!(" AND {column} = {}", values.add(value.trim().to_owned()));
    }
    // Only the rows of one batch can reach past the end, and each of the others has a call to give.
    let limit = values.add((count + BATCH_ROWS) as i64);
    format!("SELECT * FROM activity WHERE {filter} ORDER BY id DESC LIMIT {limit}")
}

fn entry(id: i64, row: &AnyRow, timing: Timing, oldest_payload: i64) -> Result<ActivityEntry> {
    let Timing(_, age, micros, had_payload) = timing;
    let (reason_code, english) = row.json("reason").ok().unzip();
    Ok(ActivityEntry {
        id: id.to_string(),
        at: rfc3339(row.try_get::<i64, _>("ended_at")? - age),
        caller_kind: row.word("caller_kind")?,
        caller: row.try_get("caller")?,
        endpoint: row.try_get("endpoint")?,
        server_id: row.unless_empty("server_id")?,
        method: row.try_get("method")?,
        tool: row.unless_empty("tool")?,
        outcome: row.word("outcome")?,
        stage: row.unless_empty("stage")?.map(|_| row.word("stage")).transpose()?,
        reason: english.or(row.unless_empty("reason")?),
        reason_code,
        duration_ms: micros as f64 / 1000.0,
        ask_id: row.unless_empty("ask_id")?,
        has_payload: had_payload != 0 && id >= oldest_payload,
    })
}

fn parse_id(field: &str, text: &Option<String>) -> Result<Option<i64>, FieldError> {
    text.as_deref().map(str::parse).transpose().map_err(|_| FieldError {
        message: "This is not the id of an entry.".to_owned(),
        ..FieldError::new(field, FieldCode::WrongType)
    })
}

/// The start of a JSON value is no JSON value, so it is given as a string.
fn as_json(text: String) -> RawJson {
    let whole = serde_json::from_str::<&RawValue>(&text).map(RawValue::to_owned);
    whole.unwrap_or_else(|_| to_raw_value(&text).expect("a string is JSON"))
}
