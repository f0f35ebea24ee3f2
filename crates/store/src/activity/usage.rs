//! Each server's totals by the minute, so that a chart never reads the calls themselves.

use std::collections::HashMap;

use toolyard_api::{CallOutcome, Period, Usage, UsageBucket};

use super::{RecordedCall, length};
use crate::column::{MINUTE, milliseconds, now, rfc3339};
use crate::{Change, Result, Store};

#[derive(Clone, Copy, Default)]
struct Totals {
    calls: i64,
    errors: i64,
    total_micros: i64,
    max_micros: i64,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.calls += other.calls;
        self.errors += other.errors;
        self.total_micros += other.total_micros;
        self.max_micros = self.max_micros.max(other.max_micros);
    }
}

impl Store {
    /// The last bucket is the one that holds this moment.
    pub async fn usage(&self, server_id: &str, period: Period) -> Result<Usage> {
        let count: i64 = match period {
            Period::Hour => 60,
            Period::Day => 48,
            Period::Week => 56,
        };
        let span = length(period) / count;
        let start = (now() / span + 1 - count) * span;
        let select = sqlx::query_as(
            "SELECT (at - $2) / $3 AS bucket, CAST(SUM(calls) AS BIGINT),
                    CAST(SUM(errors) AS BIGINT), CAST(SUM(total_micros) AS BIGINT), MAX(max_micros)
             FROM server_usage WHERE server_id = $1 AND at >= $2 GROUP BY bucket",
        );
        let rows: Vec<(i64, i64, i64, i64, i64)> =
            select.bind(server_id).bind(start).bind(span).fetch_all(self.pool()).await?;
        let bucket = |index| {
            let found = rows.iter().find(|row| row.0 == index);
            let (_, calls, errors, total_micros, max_micros) = found.copied().unwrap_or_default();
            UsageBucket {
                at: rfc3339(start + index * span),
                calls: calls.try_into().unwrap_or(u32::MAX),
                errors: errors.try_into().unwrap_or(u32::MAX),
                mean_ms: (total_micros / calls.max(1)) as f64 / 1000.0,
                max_ms: max_micros as f64 / 1000.0,
            }
        };
        Ok(Usage { buckets: (0..count).map(bucket).collect() })
    }
}

impl Change<'_> {
    pub(super) async fn add_usage(&mut self, calls: &[RecordedCall]) -> Result<()> {
        let mut minutes: HashMap<(&str, i64), Totals> = HashMap::new();
        for call in calls.iter().filter(|call| call.facts.outcome != CallOutcome::Refused) {
            let Some(server_id) = &call.facts.server_id else { continue };
            let is_error =
                matches!(call.facts.outcome, CallOutcome::ToolError | CallOutcome::Failed);
            let minute = milliseconds(call.at) / MINUTE * MINUTE;
            minutes.entry((server_id, minute)).or_default().add(Totals {
                calls: 1,
                errors: is_error.into(),
                total_micros: call.micros(),
                max_micros: call.micros(),
            });
        }
        let rows = minutes.into_iter().map(|((server_id, at), totals)| {
            [
                server_id.to_owned().into(),
                at.into(),
                totals.calls.into(),
                totals.errors.into(),
                totals.total_micros.into(),
                totals.max_micros.into(),
            ]
        });
        self.write_rows(
            "INSERT INTO server_usage AS kept (server_id, at, calls, errors, total_micros, max_micros)",
            rows.collect(),
            "ON CONFLICT (server_id, at) DO UPDATE SET calls = kept.calls + excluded.calls,
                 errors = kept.errors + excluded.errors,
                 total_micros = kept.total_micros + excluded.total_micros,
                 max_micros = CASE WHEN excluded.max_micros > kept.max_micros
                     THEN excluded.max_micros ELSE kept.max_micros END",
        )
        .await
    }
}
