//! Reads a server's accepted tools, and the list that waits to be accepted in their place.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{Acceptance, PendingTools, SeenTool, ToolChange, ToolReview, ToolState};

use crate::column::Columns;
use crate::seal::{Key, Sealed};
use crate::{Error, Result, Store};

/// Both of a server's lists, as they were at one moment.
#[derive(Default)]
pub(super) struct ToolLists {
    /// Each person has their own account there, so it has neither.
    is_personal: bool,
    pub accepted: Option<(Acceptance, Vec<SeenTool>)>,
    pub pending: Option<(PendingTools, Vec<SeenTool>)>,
}

/// Where each of a server's tools stands. The maps hold digests by name.
pub struct Standing {
    is_personal: bool,
    /// None until there is a baseline.
    pub accepted: Option<HashMap<String, String>>,
    pending: Option<HashMap<String, String>>,
}

impl Standing {
    pub fn accepted(&self, tool: &str) -> Option<&str> {
        self.accepted.as_ref()?.get(tool).map(String::as_str)
    }

    pub fn state(&self, tool: &str) -> Option<ToolState> {
        if self.is_personal {
            return Some(ToolState::Personal);
        }
        match self.pending.as_ref().or(self.accepted.as_ref())?.get(tool) {
            None => Some(ToolState::Gone),
            Some(latest) => (self.accepted(tool) != Some(latest)).then_some(ToolState::Changed),
        }
    }
}

impl Store {
    pub async fn tool_review(&self, id: &str) -> Result<ToolReview> {
        // With nothing to compare them with, the accepted tools need not be read.
        let settled = sqlx::query(
            "SELECT accepted_by, accepted_at, accepted_tools.revision
             FROM accepted_tools JOIN servers ON servers.id = accepted_tools.id
             WHERE servers.id = $1 AND is_personal = 0 AND is_superseded = 0
                 AND NOT EXISTS (SELECT id FROM pending_tools WHERE id = $1)",
        );
        if let Some(row) = settled.bind(id).fetch_optional(self.pool()).await? {
            return Ok(ToolReview { accepted: Some(acceptance(&row)?), pending: None });
        }
        let lists = read(self.pool(), &self.key, id).await?;
        let (accepted, before) = lists.accepted.unzip();
        let pending = lists.pending.map(|(pending, after)| PendingTools {
            changes: changes(before.unwrap_or_default(), after),
            ..pending
        });
        Ok(ToolReview { accepted, pending })
    }

    pub async fn standing(&self, id: &str) -> Result<Standing> {
        let ToolLists { is_personal, accepted, pending } = read(self.pool(), &self.key, id).await?;
        Ok(Standing {
            is_personal,
            accepted: accepted.map(|(_, tools)| digests(tools)),
            pending: pending.map(|(_, tools)| digests(tools)),
        })
    }

    /// Whether recording these tools would change nothing.
    pub async fn knows_tools(&self, id: &str, tools: &[SeenTool]) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM server_tools WHERE id = $1 AND digest = $2");
        Ok(select.bind(id).bind(digest_of(tools)).fetch_optional(self.pool()).await?.is_some())
    }
}

/// The same for the same tools in any order.
pub(super) fn digest_of(tools: &[SeenTool]) -> String {
    let mut digests: Vec<_> = tools.iter().map(|tool| tool.digest.as_str()).collect();
    digests.sort_unstable();
    hex::encode(Sha256::digest(digests.join(" ")))
}

fn digests(tools: Vec<SeenTool>) -> HashMap<String, String> {
    tools
        .into_iter()
        .map(|tool| (tool.unmasked.map_or(tool.name, |real| real.name), tool.digest))
        .collect()
}

pub(super) fn changes(before: Vec<SeenTool>, after: Vec<SeenTool>) -> Vec<ToolChange> {
    let mut pairs = BTreeMap::<_, [Option<_>; 2]>::new();
    for (side, tools) in [before, after].into_iter().enumerate() {
        for SeenTool { name, digest, definition, .. } in tools {
            pairs.entry(name).or_default()[side] = Some((digest, definition));
        }
    }
    let change = |(name, [before, after]): (String, [Option<(String, _)>; 2])| {
        let ((old, before), (new, after)) = (before.unzip(), after.unzip());
        (old != new).then_some(ToolChange { name, before, after })
    };
    pairs.into_iter().filter_map(change).collect()
}

pub(super) async fn read(
    sql: impl Executor<'_, Database = Any>,
    key: &Key,
    id: &str,
) -> Result<ToolLists> {
    let select = sqlx::query(
        "SELECT accepted_by, accepted_at, accepted_tools.revision, noticed_at, pending_tools.digest,
                is_personal, accepted_tools.sealed AS accepted, pending_tools.sealed AS pending
         FROM servers
         LEFT JOIN accepted_tools ON accepted_tools.id = servers.id AND is_personal = 0
             AND is_superseded = 0
         LEFT JOIN pending_tools ON pending_tools.id = accepted_tools.id
         WHERE servers.id = $1",
    );
    let row =
        select.bind(id).fetch_optional(sql).await?.ok_or_else(|| Error::not_found("server"))?;
    let mut lists = ToolLists { is_personal: row.flag("is_personal")?, ..ToolLists::default() };
    if let Some(sealed) = row.try_get("accepted")? {
        lists.accepted = Some((acceptance(&row)?, key.open(Sealed::AcceptedTools, id, sealed)?));
    }
    if let Some(sealed) = row.try_get("pending")? {
        let pending = PendingTools {
            digest: row.try_get("digest")?,
            noticed_at: row.time("noticed_at")?,
            changes: Vec::new(),
        };
        lists.pending = Some((pending, key.open(Sealed::PendingTools, id, sealed)?));
    }
    Ok(lists)
}

fn acceptance(row: &AnyRow) -> Result<Acceptance> {
    Ok(Acceptance {
        by: row.unless_empty("accepted_by")?,
        at: row.time("accepted_at")?,
        revision: row.number("revision")?,
    })
}
