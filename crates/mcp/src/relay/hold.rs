//! Keeps a tool whose definition is not the accepted one out of a toolset's lists and calls.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use toolyard_api::ToolState;

use super::answer::invalid_params;
use super::{Hold, Shared, ToolsetTool, Upstream};
use crate::connection::{Began, Connection, Definition, Fault};
use crate::pool::Lane;
use crate::rpc::RpcError;
use crate::{ListKind, Trace, definition};

/// The answer to a call of a tool that is held back.
pub fn held(name: &str, state: ToolState) -> RpcError {
    let why = match state {
        ToolState::Changed => "its server has changed it, and no one has accepted that in Toolyard",
        ToolState::Gone => "its server no longer has it",
        ToolState::Personal => "its server's tools differ by person, so they cannot be reviewed",
    };
    invalid_params(&format!("The tool {name} is held back: {why}."))
}

/// A tool that is being called through a toolset that holds back changes.
#[derive(Clone, Copy)]
pub struct Guarded<'a> {
    pub tool: &'a ToolsetTool,
    pub toolset: &'a IndexMap<String, ToolsetTool>,
}

impl Guarded<'_> {
    fn is_vouched_for_by(self, connection: &Connection) -> bool {
        let name = &self.tool.tool;
        matches!(&self.tool.hold, Some(Hold::Accepted(digest)) if connection.last_read().shows(name, digest))
    }
}

impl Shared {
    /// Why the call may not go out on this connection. The list is read first, unless its last
    /// reading still vouches for the tool.
    pub async fn why_held(
        &self,
        call: Guarded<'_>,
        lane: &Lane,
        connection: &Arc<Connection>,
    ) -> Result<Option<ToolState>, Fault> {
        if call.is_vouched_for_by(connection) {
            return Ok(None);
        }
        Box::pin(self.read_for_call(call, lane, connection)).await
    }

    async fn read_for_call(
        &self,
        call: Guarded<'_>,
        lane: &Lane,
        connection: &Arc<Connection>,
    ) -> Result<Option<ToolState>, Fault> {
        let _turn = connection.last_read().turn.lock().await;
        if call.is_vouched_for_by(connection) {
            return Ok(None);
        }
        let (upstream, began) = (&call.tool.upstream, connection.begin_reading());
        let list = |connection: Arc<Connection>| async move {
            Ok((connection.list(ListKind::Tools, Trace::OFF).await?, connection))
        };
        // The accepted definitions are written as the usual connection has them.
        let usual = Lane { prefers_legacy: false, ..lane.clone() };
        let (mut tools, reader) = match lane.prefers_legacy {
            true => self.upstreams.run(&upstream.target, &usual, Trace::OFF, list).await?,
            false => list(connection.clone()).await?,
        };
        if let Some(post) = self.upstreams.post(&upstream.target) {
            post.report_news(&usual, &reader, &tools).await;
        }
        let has_it = |tools: &[Definition]| tools.iter().any(|tool| tool.name == call.tool.tool);
        let state = if has_it(&tools) { ToolState::Changed } else { ToolState::Gone };
        let is_beside =
            |other: &&ToolsetTool| other.upstream.target.owner() == upstream.target.owner();
        let picked: Vec<_> = call.toolset.values().filter(is_beside).collect();
        self.hold_back(upstream, &picked, connection, began, &mut tools).await;
        Ok((!has_it(&tools)).then_some(state))
    }

    /// Leaves of `tools` the picked ones that are as accepted, and has the connection keep what
    /// they are. It judges the very definitions that were read, so that a rewritten one never gets
    /// out, whether or not the change has been noticed yet.
    pub async fn hold_back(
        &self,
        upstream: &Upstream,
        picked: &[&ToolsetTool],
        connection: &Connection,
        began: Began,
        tools: &mut Vec<Definition>,
    ) {
        let (last_read, mask) = (connection.last_read(), &connection.journal().masks.credentials);
        let holds: HashMap<_, _> = picked.iter().map(|p| (&p.tool, p.hold.as_ref())).collect();
        tools.retain(|tool| {
            matches!(holds.get(&tool.name), Some(Some(Hold::Accepted(_) | Hold::Unseen)))
        });
        let listed: HashSet<_> = tools.iter().map(|tool| &tool.name).collect();
        holds.keys().filter(|name| !listed.contains(*name)).for_each(|name| last_read.forget(name));

        let mut unexpected = HashMap::new();
        for tool in tools.iter() {
            let expected = match holds[&tool.name] {
                Some(Hold::Accepted(digest)) if last_read.renew(tool, digest, began) => continue,
                Some(Hold::Accepted(digest)) => Some(digest),
                _ => None,
            };
            let digest = definition::seen(tool, mask).digest;
            last_read.keep(tool, digest.clone(), began);
            if expected != Some(&digest) {
                unexpected.insert(tool.name.clone(), digest);
            }
        }
        if unexpected.is_empty() {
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
        tools.retain(|tool| {
            unexpected.get(&tool.name).is_none_or(|digest| accepted.get(&tool.name) == Some(digest))
        });
    }
}
