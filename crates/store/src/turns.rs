//! What replicas share out among themselves: leases on work, and the allowances of rate limits.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sqlx::any::AnyArguments;
use sqlx::query::Query;

use crate::column::{from_now, new_id, now};
use crate::{Result, Store};

/// The sole right to some work, until it lapses or is released.
pub struct Lease {
    name: String,
    holder: String,
}

/// A limit on a rate, as time: each use adds to a debt that the clock pays off.
#[derive(Clone, Copy)]
pub struct Charge {
    pub cost: Duration,
    /// The most that may be owed.
    pub credit: Duration,
}

impl Store {
    /// None while someone else has it.
    pub async fn lease(&self, name: &str, length: Duration) -> Result<Option<Lease>> {
        self.write_aside(sqlx::query("DELETE FROM leases WHERE expires_at <= $1").bind(now()))
            .await?;
        let lease = Lease { name: name.to_owned(), holder: new_id() };
        let insert = sqlx::query(
            "INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(name).bind(&lease.holder).bind(from_now(length));
        Ok(self.write_aside(insert).await?.then_some(lease))
    }

    pub async fn release(&self, lease: Lease) {
        let delete = sqlx::query("DELETE FROM leases WHERE name = $1 AND holder = $2");
        if let Err(error) = self.write_aside(delete.bind(lease.name).bind(lease.holder)).await {
            tracing::warn!(%error, "a lease is left to lapse");
        }
    }

    /// Charges the allowance with this name, or charges nothing and says how long to wait.
    pub async fn spend(
        &self,
        name: &str,
        charge: Charge,
        now: SystemTime,
    ) -> Result<Result<(), Duration>> {
        let (now, cost, credit) = (since_epoch(now), micros(charge.cost), micros(charge.credit));
        let upsert = sqlx::query(
            "INSERT INTO allowances AS kept (name, full_at) VALUES ($1, $2 + $3)
             ON CONFLICT (name) DO UPDATE
             SET full_at = CASE WHEN kept.full_at > $2 THEN kept.full_at ELSE $2 END + $3
             WHERE kept.full_at + $3 - $2 <= $4",
        );
        // Parallel uses may arrive in another order than they read the clock in. Without a little
        // slack, the last that the credit covers would then be refused.
        let upsert = upsert.bind(name).bind(now).bind(cost).bind(credit + cost / 100);
        if cost <= credit && self.write_aside(upsert).await? {
            return Ok(Ok(()));
        }
        let select = sqlx::query_scalar("SELECT full_at FROM allowances WHERE name = $1");
        let full_at: i64 = select.bind(name).fetch_optional(self.pool()).await?.unwrap_or(0);
        Ok(Err(Duration::from_micros((full_at.max(now) + cost - now - credit).max(1) as u64)))
    }

    /// Gives the whole allowance back.
    pub async fn forgive(&self, name: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM allowances WHERE name = $1").bind(name);
        self.write_aside(delete).await.map(drop)
    }

    /// Clears out the allowances that are whole again.
    pub async fn prune_allowances(&self, now: SystemTime) -> Result<()> {
        let delete = sqlx::query("DELETE FROM allowances WHERE full_at <= $1");
        self.write_aside(delete.bind(since_epoch(now))).await.map(drop)
    }

    /// Runs a statement that is safe by itself, so on PostgreSQL it waits for no other writer.
    /// Gives whether it changed a row.
    async fn write_aside(&self, statement: Query<'_, sqlx::Any, AnyArguments>) -> Result<bool> {
        let _turn = if self.is_shared() { None } else { self.take_turn().await };
        Ok(statement.execute(self.pool()).await?.rows_affected() > 0)
    }
}

fn since_epoch(time: SystemTime) -> i64 {
    micros(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn micros(duration: Duration) -> i64 {
    duration.as_micros() as i64
}
