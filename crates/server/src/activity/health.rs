//! Keeps servers' status and known tools fresh from the calls that are relayed to them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use parking_lot::Mutex;
use toolyard_api::{FailureCode, Stage};
use toolyard_mcp::Lookout;
use toolyard_mcp::relay::{FinishedCall, Outcome};
use toolyard_store::{Error, Result, Sighting};

use crate::app::App;

/// How often a status that stays the same is written.
const REFRESH: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    /// By server id, as is `unwritten`.
    latest: HashMap<String, Latest>,
    unwritten: HashMap<String, News>,
}

#[derive(Clone, Copy)]
struct Latest {
    failed_at: Option<Stage>,
    written: Option<Instant>,
    /// Whether its tools have been read since it was last edited.
    is_listed: bool,
}

struct News {
    /// When the call began.
    at: SystemTime,
    failed_at: Option<Stage>,
    wants_tools: bool,
}

impl Health {
    /// As in the workbench, only a call that does not reach its server counts against it.
    pub fn observe(&self, calls: &[FinishedCall]) {
        let (mut state, now) = (self.0.lock(), Instant::now());
        for call in calls {
            let Some(id) = &call.server_id else { continue };
            let failed_at = match call.outcome {
                Outcome::Ok => None,
                Outcome::Failed(Stage::Call, _) | Outcome::Failed(_, FailureCode::Overloaded) => {
                    continue;
                }
                Outcome::Failed(stage, _) => Some(stage),
                _ => continue,
            };
            let latest = state.latest.get(id).copied();
            let is_listed = latest.is_some_and(|latest| latest.is_listed);
            let wants_tools = failed_at.is_none() && !is_listed;
            let is_known = |l: Latest| {
                l.failed_at == failed_at && l.written.is_some_and(|at| now - at < REFRESH)
            };
            if wants_tools || !latest.is_some_and(is_known) {
                let is_listed = is_listed || wants_tools;
                state
                    .latest
                    .insert(id.clone(), Latest { failed_at, written: Some(now), is_listed });
                let wants_tools =
                    wants_tools || state.unwritten.get(id).is_some_and(|news| news.wants_tools);
                state.unwritten.insert(id.clone(), News { at: call.at, failed_at, wants_tools });
            }
        }
    }

    /// For a server whose status was written in another way, so that the next call writes it again.
    pub fn overwritten(&self, server_id: &str) {
        if let Some(latest) = self.0.lock().latest.get_mut(server_id) {
            latest.written = None;
        }
    }

    /// For a server that was edited or deleted.
    pub fn forget(&self, server_id: &str) {
        self.0.lock().latest.remove(server_id);
    }

    pub async fn write(&self, app: &Arc<App>) -> Result<()> {
        let unwritten = std::mem::take(&mut self.0.lock().unwritten);
        let mut servers = Vec::new();
        for (id, news) in unwritten {
            let server = Error::unless_missing(app.store.server(&id).await)?;
            // A call from before an edit says nothing of the server as it is now.
            let began = Timestamp::try_from(news.at).ok();
            match server.filter(|server| server.record.updated_at.parse().ok() <= began) {
                Some(server) => servers.push((server, news)),
                None => self.forget(&id),
            }
        }
        if servers.is_empty() {
            return Ok(());
        }
        let mut change = app.store.begin().await?;
        for (server, news) in &servers {
            let sighting = news.failed_at.map_or(Sighting::Answered, Sighting::Failed);
            change.record_sighting(server, sighting).await?;
        }
        change.commit().await?;
        for (server, news) in servers {
            // A server with an upstream for each caller would be started once more just for this.
            if news.wants_tools && server.record.enabled && !server.record.per_caller {
                app.watch.doubt(&server.record.id);
            }
        }
        Ok(())
    }
}
