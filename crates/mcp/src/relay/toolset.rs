//! Lists a toolset's tools from the servers that they are picked from.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexMap;
use toolyard_api::{Failure, FailureCode, RawJson, ToolState};

use super::answer::invalid_params;
use super::dispatch::Client;
use super::{Endpoint, Hold, Shared, ToolsetTool, Upstream, eras};
use crate::connection::{Connection, Definition};
use crate::json::{self, Builder, Object};
use crate::pool::Lane;
use crate::rpc::RpcError;
use crate::{ListKind, Trace, definition};

/// An agent lists once for each question, and would answer without a tool that came late.
const ASK_PATIENCE: Duration = Duration::from_secs(60);

/// The answer to a call of a tool that is held back.
pub fn held(name: &str, state: ToolState) -> RpcError {
    let why = match state {
        ToolState::Changed => "its server has changed it, and no one has accepted that in Toolyard",
        ToolState::Gone => "its server no longer has it",
        ToolState::Personal => "its server's tools differ by person, so they cannot be reviewed",
    };
    invalid_params(&format!("The tool {name} is held back: {why}."))
}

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
        let list = |connection: Arc<Connection>| {
            connected.get_or_init(|| ());
            client.ask.iter().for_each(|ask| ask.learn(&connection.journal().masks));
            async move { Ok((connection.list(ListKind::Tools, Trace::OFF).await?, connection)) }
        };
        let listing = async {
            self.admit_to(upstream, client, "tools/list", &Object::default())
                .await
                .map_err(|_| None)?;
            let mut chosen = self.lane(upstream, client).await.map_err(|_| None)?;
            // The accepted definitions are written as the usual connection has them.
            chosen.prefers_legacy &= picked.iter().all(|picked| picked.hold.is_none());
            let (target, lane) = (&upstream.target, lane.get_or_init(|| chosen));
            let (mut tools, connection) =
                self.upstreams.run(target, lane, Trace::OFF, list).await.map_err(Some)?;
            if let Some(post) = self.upstreams.post(target) {
                post.report_news(lane, &connection, &tools).await;
            }
            self.hold_back(upstream, picked, &connection, &mut tools).await;
            Ok::<_, Option<Failure>>(tools)
        };
        let patience = if client.ask.is_some() { ASK_PATIENCE } else { self.limits.patience };
        let outcome = tokio::time::timeout(patience, listing).await;
        if let (Err(_), Some(lane), None) = (&outcome, lane.get(), connected.get()) {
            self.announce_when_started(upstream, lane.clone());
        }
        Ok(outcome.map_err(|_| None)??.into_iter().map(|tool| (tool.name, tool.json)).collect())
    }

    /// Judges the very definitions that would be served, so that a rewritten one never gets out,
    /// whether or not the change has been noticed yet.
    async fn hold_back(
        &self,
        upstream: &Upstream,
        picked: &[&ToolsetTool],
        connection: &Connection,
        tools: &mut Vec<Definition>,
    ) {
        if picked.iter().all(|picked| picked.hold.is_none()) {
            return;
        }
        let mask = &connection.journal().masks.credentials;
        let wanted: HashMap<_, _> = picked.iter().map(|p| (&p.tool, p.hold.as_ref())).collect();
        tools.retain(|tool| {
            matches!(wanted.get(&tool.name), Some(Some(Hold::Accepted(_) | Hold::Unseen)))
        });
        let digests: Vec<_> = tools.iter().map(|t| definition::seen(t, mask).digest).collect();
        let is_known = |(tool, digest): (&Definition, &String)| matches!(wanted[&tool.name], Some(Hold::Accepted(known)) if known == digest);
        if tools.iter().zip(&digests).all(is_known) {
            return;
        }
        // This very list may have changed what is accepted since the endpoint was built.
        let mut accepted = HashMap::new();
        if let Some(post) = self.upstreams.post(&upstream.target) {
            if picked.iter().any(|picked| picked.hold == Some(Hold::Unseen)) {
                let _ = self.upstreams.inspect(&upstream.target).await;
            }
            accepted = post.accepted().await;
        }
        let mut digests = digests.iter();
        tools.retain(|tool| accepted.get(&tool.name) == digests.next());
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
