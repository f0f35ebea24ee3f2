//! Limits password guesses. A limit binds one source's guesses at one name, never the name itself,
//! so a stranger cannot lock its owner out.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use toolyard_store::{Charge, Result, Store, fold};

use crate::digest;

/// Wrong guesses that are free. After them, one more is allowed each [`INTERVAL`].
pub const FREE_GUESSES: u32 = 10;
pub const INTERVAL: Duration = Duration::from_secs(60);
/// Checks that one source may have waiting, so that it cannot fill the queue for everyone.
pub const WAITING: usize = 16;
/// How many times these allowances all the clients of one proxy have together.
pub const PROXY_SHARES: u32 = 20;

/// Where a guess comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Network(IpAddr),
    /// A proxy, for all the addresses that it names. If it passes on whatever a client claims,
    /// this is what still limits a guesser.
    Proxy(IpAddr),
    /// Someone who has signed in as the user with this id before, which tells them from a stranger
    /// at the same address.
    Known(String),
}

impl Source {
    pub fn at(address: IpAddr) -> Self {
        Self::Network(network_of(address))
    }
}

/// One IPv6 customer has a whole /64.
pub(crate) fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

/// Wrong guesses are counted in the database, so neither a restart nor another replica gives more.
pub struct Throttle {
    store: Store,
    /// The queue for checks is this process's own.
    waiting: Mutex<Vec<Source>>,
}

/// A guess that is being checked. It counts as wrong from the start, so that parallel ones do too.
pub struct Guess<'a> {
    throttle: &'a Throttle,
    source: Source,
    allowance: String,
}

impl Throttle {
    pub fn new(store: Store) -> Self {
        Self { store, waiting: Mutex::default() }
    }

    /// Admits a guess, or says how long to wait.
    pub async fn admit(
        &self,
        source: Source,
        name: &str,
        now: SystemTime,
    ) -> Result<Result<Guess<'_>, Duration>> {
        let (shares, who) = match &source {
            Source::Network(address) => (1, format!("network {address}")),
            Source::Proxy(address) => (PROXY_SHARES, format!("proxy {address}")),
            Source::Known(id) => (1, format!("user {id}")),
        };
        if !self.enqueue(&source, WAITING * shares as usize) {
            return Ok(Err(Duration::from_secs(1)));
        }
        let allowance = format!("guess/{}", digest(&format!("{who} {}", fold(name))));
        let guess = Guess { throttle: self, source, allowance };
        let charge = Charge { cost: INTERVAL / shares, credit: INTERVAL * FREE_GUESSES };
        let spent = self.store.spend(&guess.allowance, charge, now).await?;
        if spent.is_ok() {
            self.store.prune_allowances(now).await?;
        }
        Ok(spent.map(|()| guess))
    }

    fn enqueue(&self, source: &Source, most: usize) -> bool {
        let mut waiting = self.waiting();
        let has_room = waiting.iter().filter(|other| *other == source).count() < most;
        waiting.extend(has_room.then(|| source.clone()));
        has_room
    }

    fn waiting(&self) -> MutexGuard<'_, Vec<Source>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Guess<'_> {
    pub async fn was_right(self) -> Result<()> {
        self.throttle.store.forgive(&self.allowance).await
    }
}

impl Drop for Guess<'_> {
    fn drop(&mut self) {
        let mut waiting = self.throttle.waiting();
        if let Some(place) = waiting.iter().position(|source| *source == self.source) {
            waiting.swap_remove(place);
        }
    }
}
