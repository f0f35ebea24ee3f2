//! Keeps the list's statuses current. Rows neither move nor are drawn anew for it.

use std::collections::BTreeMap;

use leptos::prelude::*;
use toolyard_api::endpoint::ListStatusChanges;
use toolyard_api::{Feature, ServerStatus, ServerSummary, StatusQuery};

use crate::servers::STATUS_EVERY;
use crate::{backend, client, load};

/// What has changed since the list was opened, by server id.
#[derive(Clone, Copy)]
pub struct Live(RwSignal<BTreeMap<String, ServerStatus>>);

impl Live {
    pub fn follow(stamp: u64) -> Self {
        let (latest, stamp) = (RwSignal::new(BTreeMap::new()), StoredValue::new(stamp));
        let ask = move || async move {
            let query = StatusQuery { since: stamp.get_value() };
            let Ok(changes) = client::send::<ListStatusChanges>(&(), &query).await else { return };
            stamp.set_value(changes.stamp);
            for item in changes.items {
                latest.write().insert(item.id.clone(), item);
            }
        };
        load::poll(STATUS_EVERY, move || backend::offers(Feature::LiveStatus).then(ask));
        Self(latest)
    }

    pub fn of(self, row: &ServerSummary) -> Memo<ServerStatus> {
        let listed = ServerStatus {
            id: row.id.clone(),
            enabled: row.enabled,
            status: row.status.clone(),
            updated_at: row.updated_at.clone(),
        };
        Memo::new(move |_| {
            let latest = self.0.read();
            // A row that was loaded after an edit knows more than what was heard before it.
            let heard =
                latest.get(&listed.id).filter(|heard| heard.updated_at >= listed.updated_at);
            heard.unwrap_or(&listed).clone()
        })
    }
}
