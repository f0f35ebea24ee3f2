//! Hears of changes to servers' statuses while a page is open.

use std::time::Duration;

use leptos::prelude::*;
use toolyard_api::endpoint::ListStatusChanges;
use toolyard_api::{Feature, ServerStatus, StatusQuery};

use crate::client::{self, Outcome};
use crate::{backend, load};

/// How often a visible page asks.
pub const STATUS_EVERY: Duration = Duration::from_secs(2);

/// Gives `hear` the statuses that change after `stamp`. If it fails, it is given them again.
pub fn follow_statuses<F: Future<Output = Outcome<()>>>(
    stamp: u64,
    hear: impl Fn(Vec<ServerStatus>) -> F + Copy + 'static,
) {
    let stamp = StoredValue::new(stamp);
    let ask = move || async move {
        let query = StatusQuery { since: stamp.get_value() };
        if let Ok(changes) = client::send::<ListStatusChanges>(&(), &query).await
            && hear(changes.items).await.is_ok()
        {
            stamp.set_value(changes.stamp);
        }
    };
    load::poll(STATUS_EVERY, move || backend::offers(Feature::LiveStatus).then(ask));
}
