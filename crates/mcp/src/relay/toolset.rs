//! Lists a toolset's tools from the servers that they are picked from.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexMap;
use toolyard_api::{Failure, FailureCode, RawJson};

use super::dispatch::Client;
use super::{Endpoint, Shared, ToolsetTool, Upstream, eras};
use crate::connection::Connection;
use crate::json::{self, Builder, Object};
use crate::pool::Lane;
use crate::{ListKind, Trace};

/// An agent lists once for each question, and would answer without a tool that came late.
const ASK_PATIENCE: Duration = Duration::from_secs(60);

impl Shared {
    /// A tool is left out while its server is broken, refuses this caller, or no longer has it,
    /// and while it is held back.
    /// When that leaves none and the caller has an account to connect, they are told so.
    pub async fn list_toolset(
        &self,
        endpoint: &Endpoint,
        tools: &IndexMap<String, ToolsetTool>,
        client: &Client,
    ) -> Result<RawJson, Failure> {
        let mut picked_from = HashMap::<_, Vec<_>>::new();
        for picked in tools.values() {
            picked_from.entry(picked.upstream.target.owner()).or_default().push(picked);
        }
        let lists = endpoint.upstreams().into_iter().map(async |upstream| {
            let owner = upstream.target.owner();
            (owner, self.definitions(upstream, &picked_from[owner], client).await)
        });
        let lists: HashMap<_, _> = join_all(lists.collect::<Vec<_>>()).await.into_iter().collect();
        let listed = tools.iter().filter_map(|(name, picked)| {
            let definition =
                lists.get(picked.upstream.target.owner())?.as_ref().ok()?.get(&picked.tool)?;
            let (name, description) =
                (json::quote(name), picked.description.as_deref().map(json::quote));
            let mut tool = Object::of(definition);
            tool.set("name", &name);
            if let Some(description) = &description {
                tool.set("description", description);
            }
            Some(if client.is_modern { tool.to_raw() } else { eras::legacy_tool(&tool.to_raw()) })
        });
        let listed: Vec<_> = listed.collect();
        let wants_sign_in = |failure: &&Failure| {
            matches!(failure.code, FailureCode::SignInRequired | FailureCode::SignInAgain)
        };
        let demand =
            lists.values().filter_map(|list| list.as_ref().err()?.as_ref()).find(wants_sign_in);
        if let Some(demand) = demand.filter(|_| listed.is_empty() && client.ask.is_none()) {
            return Err(demand.clone());
        }
        let listed = json::write(&listed);
        let result = Builder::new(listed.get().len()).raw("tools", listed.get());
        Ok(if client.is_modern { eras::complete_uncached(result) } else { result }.finish_raw())
    }

    /// The error holds the server's failure, if it got as far as one.
    async fn definitions(
        &self,
        upstream: &Upstream,
        picked: &[&ToolsetTool],
        client: &Client,
    ) -> Result<HashMap<String, RawJson>, Option<Failure>> {
        let (lane, connected) = (OnceLock::new(), OnceLock::new());
        let holds_changes = picked.iter().any(|picked| picked.hold.is_some());
        let list = |connection: Arc<Connection>| {
            connected.get_or_init(|| ());
            client.ask.iter().for_each(|ask| ask.learn(&connection.journal().masks));
            let began = holds_changes.then(|| connection.begin_reading());
            async move { Ok((connection.list(ListKind::Tools, Trace::OFF).await?, connection, began)) }
        };
        let listing = async {
            self.admit_to(upstream, client, "tools/list", &Object::default())
                .await
                .map_err(|_| None)?;
            let mut chosen = self.lane(upstream, client).await.map_err(|_| None)?;
            // The accepted definitions are written as the usual connection has them.
            chosen.prefers_legacy &= !holds_changes;
            let (target, lane) = (&upstream.target, lane.get_or_init(|| chosen));
            let (mut tools, connection, began) =
                self.upstreams.run(target, lane, Trace::OFF, list).await.map_err(Some)?;
            if let Some(post) = self.upstreams.post(target) {
                post.report_news(lane, &connection, &tools).await;
            }
            if let Some(began) = began {
                self.hold_back(upstream, picked, &connection, began, &mut tools).await;
            }
            Ok::<_, Option<Failure>>(tools)
        };
        let patience = if client.ask.is_some() { ASK_PATIENCE } else { self.limits.patience };
        let outcome = tokio::time::timeout(patience, listing).await;
        if let (Err(_), Some(lane), None) = (&outcome, lane.get(), connected.get()) {
            self.announce_when_started(upstream, lane.clone());
        }
        Ok(outcome.map_err(|_| None)??.into_iter().map(|tool| (tool.name, tool.json)).collect())
    }

    /// Has clients list again once a server that was still installing is up.
    fn announce_when_started(&self, upstream: &Upstream, lane: Lane) {
        let (upstreams, target) = (self.upstreams.clone(), upstream.target.clone());
        let announce = |connection: Arc<Connection>| async move {
            connection.hub().announce_lists();
            Ok(())
        };
        let waiting = async move { upstreams.run(&target, &lane, Trace::OFF, announce).await };
        self.tasks.spawn(self.stop.clone().run_until_cancelled_owned(waiting));
    }
}
