//! An API key's rate limit, which all replicas share.

use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;
use toolyard_store::{Charge, Result, Store};

use crate::RateLimit;

const MINUTE: Duration = Duration::from_secs(60);
/// A replica draws a tenth of a second's calls at a time, so a high limit costs few statements.
const DRAWS_A_MINUTE: u32 = 600;

pub enum CallLimit {
    Local(RateLimit),
    Shared(Box<Shared>),
}

pub struct Shared {
    store: Store,
    name: String,
    per_minute: u32,
    purse: Mutex<Purse>,
}

struct Purse {
    /// Calls that were drawn from the database and not made yet.
    calls: u32,
    /// The database would refuse a draw before this, so it is not asked.
    next_draw: Instant,
}

impl CallLimit {
    pub fn new(store: &Store, key_id: &str, per_minute: u32) -> Self {
        if !store.is_shared() {
            return Self::Local(RateLimit::per_minute(per_minute));
        }
        Self::Shared(Box::new(Shared {
            store: store.clone(),
            name: format!("key/{key_id}/{per_minute}"),
            per_minute: per_minute.max(1),
            purse: Mutex::new(Purse { calls: 0, next_draw: Instant::now() }),
        }))
    }

    /// Takes `count` from the allowance, or takes nothing and says how long to wait.
    pub async fn take(&self, count: u32) -> Result<Result<(), Duration>> {
        match self {
            Self::Local(limit) => Ok(limit.take(count, Instant::now())),
            Self::Shared(limit) => limit.take(count).await,
        }
    }
}

impl Shared {
    async fn take(&self, count: u32) -> Result<Result<(), Duration>> {
        let mut purse = self.purse.lock().await;
        if purse.calls < count {
            let now = Instant::now();
            if now < purse.next_draw {
                return Ok(Err(purse.next_draw - now));
            }
            let usual = self.per_minute.div_ceil(DRAWS_A_MINUTE);
            let drawn = usual.max(count - purse.calls);
            let charge = Charge { cost: MINUTE * drawn / self.per_minute, credit: MINUTE };
            if let Err(wait) = self.store.spend(&self.name, charge, SystemTime::now()).await? {
                // A batch that is too large says nothing of single calls.
                if drawn == usual {
                    purse.next_draw = now + wait;
                }
                return Ok(Err(wait));
            }
            purse.calls += drawn;
        }
        purse.calls -= count;
        Ok(Ok(()))
    }
}
