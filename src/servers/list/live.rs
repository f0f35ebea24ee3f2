//! Keeps the list's statuses current. Rows neither move nor are drawn anew for it.

use std::collections::BTreeMap;

use leptos::prelude::*;
use toolyard_api::{ServerStatus, ServerSummary};

use crate::servers::follow_statuses;

/// What has changed since the list was opened, by server id.
#[derive(Clone, Copy)]
pub struct Live(RwSignal<BTreeMap<String, ServerStatus>>);

impl Live {
    pub fn follow(stamp: u64) -> Self {
        let latest = RwSignal::new(BTreeMap::new());
        follow_statuses(stamp, move |changed: Vec<ServerStatus>| {
            for server in changed {
                latest.write().insert(server.id.clone(), server);
            }
            std::future::ready(Ok(()))
        });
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
