//! Keeps a toolset's marks current, by reading it again when one of its servers changes.

use leptos::prelude::*;
use toolyard_api::endpoint::{GetToolset, ListServers};
use toolyard_api::{Feature, ServerQuery, ServerStatus, Toolset};

use crate::backend;
use crate::client::{self, Outcome};
use crate::servers::follow_statuses;

/// The toolset, and a status stamp from before it was read, so that no change falls between them.
pub async fn load(id: String) -> Outcome<(Toolset, u64)> {
    let mut stamp = 0;
    if backend::offers(Feature::LiveStatus) {
        let query = ServerQuery { limit: Some(1), ..ServerQuery::default() };
        stamp = client::send::<ListServers>(&(), &query).await?.status_stamp;
    }
    Ok((client::send::<GetToolset>(&id, &()).await?, stamp))
}

pub fn follow(toolset: Toolset, stamp: u64) -> RwSignal<Toolset> {
    let shown = RwSignal::new(toolset);
    follow_statuses(stamp, move |changed: Vec<ServerStatus>| async move {
        let affected = shown.with_untracked(|shown| {
            let is_used =
                |server: &ServerStatus| shown.tools.iter().any(|t| t.server_id == server.id);
            changed.iter().any(is_used).then(|| shown.id.clone())
        });
        if let Some(id) = affected {
            let now = client::send::<GetToolset>(&id, &()).await?;
            take_states(&mut shown.write(), now);
        }
        Ok(())
    });
    shown
}

/// The rows stay as they are, even if someone has edited the toolset meanwhile.
fn take_states(shown: &mut Toolset, now: Toolset) {
    shown.hold_changes = now.hold_changes;
    for tool in &mut shown.tools {
        let same = now.tools.iter().find(|t| t.server_id == tool.server_id && t.tool == tool.tool);
        tool.state = same.and_then(|same| same.state);
    }
}
