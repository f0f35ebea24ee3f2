//! When each server's health check is due, which process runs it, and what the last one found.

use std::time::Duration;

use sha2::{Digest, Sha256};
use toolyard_api::{Failure, HealthCheck, ServerInput, Transport};

use super::{SavedServer, Sighting};
use crate::column::{from_now, now, rfc3339};
use crate::seal::Sealed;
use crate::{Change, Error, Result, Store};

/// A new setting or transport is first checked within this many milliseconds.
const FIRST_WITHIN: i64 = 5_000;

impl Store {
    /// How long until a check is due. None when no server has checks on.
    pub async fn next_check(&self) -> Result<Option<Duration>> {
        let select = sqlx::query_scalar(
            "SELECT check_due_at FROM servers WHERE enabled = 1 AND check_due_at IS NOT NULL
             ORDER BY check_due_at LIMIT 1",
        );
        let due: Option<i64> = select.fetch_optional(self.pool()).await?;
        Ok(due.map(|due| Duration::from_millis((due - now()).try_into().unwrap_or(0))))
    }

    pub async fn last_check(&self, id: &str) -> Result<Option<HealthCheck>> {
        let select = sqlx::query_scalar(
            "SELECT sealed FROM servers LEFT JOIN health_checks ON health_checks.id = servers.id
             WHERE servers.id = $1",
        );
        let sealed: Option<Option<String>> = select.bind(id).fetch_optional(self.pool()).await?;
        let sealed = sealed.ok_or_else(|| Error::not_found("server"))?;
        sealed.map(|sealed| self.key.open(Sealed::HealthCheck, id, &sealed)).transpose()
    }
}

impl Change<'_> {
    /// Takes the checks that have been due longest, by their servers' ids. No one else gets them
    /// unless they are still unfinished when `lease` is over.
    pub async fn claim_checks(&mut self, most: usize, lease: Duration) -> Result<Vec<String>> {
        let update = sqlx::query_scalar(
            "UPDATE servers SET check_due_at = $3 WHERE check_due_at <= $1 AND id IN (
                 SELECT id FROM servers
                 WHERE enabled = 1 AND check_due_at IS NOT NULL AND check_due_at <= $1
                 ORDER BY check_due_at LIMIT $2
             ) RETURNING id",
        );
        Ok(update.bind(now()).bind(most as i64).bind(from_now(lease)).fetch_all(self.sql()).await?)
    }

    /// Records a check and sets the next. Does nothing when the server has since been deleted, or
    /// given another transport or interval, since that edit has set a check of its own.
    pub async fn finish_check(
        &mut self,
        server: &SavedServer,
        took: Duration,
        failure: Option<Failure>,
    ) -> Result<()> {
        if !self.postpone_check(server).await? {
            return Ok(());
        }
        let sighting = failure.as_ref().map_or(Sighting::Answered, |f| Sighting::Failed(f.stage));
        self.record_sighting(server, sighting).await?;
        let id = &server.record.id;
        let check =
            HealthCheck { at: rfc3339(now()), duration_ms: took.as_millis() as u32, failure };
        sqlx::query(
            "INSERT INTO health_checks (id, sealed) VALUES ($1, $2)
             ON CONFLICT (id) DO UPDATE SET sealed = $2",
        )
        .bind(id)
        .bind(self.key().seal(Sealed::HealthCheck, id, &check))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Sets a claimed check's next turn. Gives whether the claim was still for this server as it is.
    pub async fn postpone_check(&mut self, server: &SavedServer) -> Result<bool> {
        let record = &server.record;
        let Some(seconds) = interval(record.health_check_seconds, &record.transport) else {
            return Ok(false);
        };
        let done = sqlx::query(
            "UPDATE servers SET check_due_at = $4
             WHERE id = $1 AND transport_revision = $2 AND check_seconds = $3",
        )
        .bind(&record.id)
        .bind(i64::from(server.transport_revision))
        .bind(seconds)
        .bind(next_turn(&record.id, seconds * 1_000, now()))
        .execute(self.sql())
        .await?;
        Ok(done.rows_affected() > 0)
    }

    /// For a server that has a new interval or a new transport.
    pub(super) async fn schedule_checks(&mut self, id: &str, server: &ServerInput) -> Result<()> {
        let seconds = interval(server.health_check_seconds, &server.transport);
        let due = seconds.map(|_| now() + place(id, FIRST_WITHIN));
        let update = sqlx::query("UPDATE servers SET check_due_at = $2 WHERE id = $1");
        update.bind(id).bind(due).execute(self.sql()).await?;
        Ok(())
    }
}

/// A server where each person has their own account has none to be checked with.
fn interval(seconds: Option<u32>, transport: &Transport) -> Option<i64> {
    seconds.filter(|_| !transport.is_personal()).map(i64::from)
}

/// Each server has its own place in the interval, so checks that were set up together, or that
/// came due together during an outage, move apart.
fn next_turn(id: &str, interval: i64, now: i64) -> i64 {
    let earliest = now + interval / 2;
    earliest + (place(id, interval) - earliest).rem_euclid(interval)
}

fn place(id: &str, span: i64) -> i64 {
    let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(id).into();
    i64::from(u32::from_be_bytes([a, b, c, d])) % span
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn servers_checked_together_spread_over_the_interval_and_keep_their_pace() {
        let (now, minute) = (1_800_000_000_000, 60_000);
        let mut in_each_second = [0; 60];
        for id in (0..10_000).map(|number| format!("server-{number}")) {
            let turn = next_turn(&id, minute, now);
            in_each_second[((turn - now - minute / 2) / 1_000) as usize] += 1;
            assert_eq!(next_turn(&id, minute, turn + 2_000), turn + minute);
        }
        assert!(in_each_second.iter().all(|count| (100..240).contains(count)));
    }
}
