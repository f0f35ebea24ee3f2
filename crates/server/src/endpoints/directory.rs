//! Turns a slug into what the relay serves. Each kind of record has an arm in [`Directory::build`].

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use toolyard_api::{Access, RecordKind, Server, Toolset};
use toolyard_mcp::relay::{Authorizer, Endpoint, Hold, Serves, Sharing, ToolsetTool, Upstream};
use toolyard_mcp::{Owner, Target};
use toolyard_store::{Error, Result, Store};

use super::cache::Source;
use crate::activity::Recorder;
use crate::web::site::Site;

/// A record that is switched on.
pub struct Served {
    pub slug: Arc<str>,
    pub url: String,
    pub access: Access,
    pub endpoint: Arc<Endpoint>,
    /// The ids of the other records that it was built from.
    pub parts: Vec<String>,
}

impl Served {
    pub fn id(&self) -> &str {
        &self.endpoint.id
    }

    /// None unless it is one server's own endpoint.
    pub fn sharing(&self) -> Option<Sharing> {
        match &self.endpoint.serves {
            Serves::Server(upstream) => Some(upstream.sharing),
            Serves::Toolset(_) | Serves::Agent(_) => None,
        }
    }
}

pub struct Directory {
    pub store: Store,
    pub activity: Arc<Recorder>,
    pub site: Site,
}

/// What depends on the record's kind.
pub struct Offer {
    pub version: String,
    pub instructions: String,
    pub serves: Serves,
    pub parts: Vec<String>,
}

impl Source for Directory {
    type Entry = Served;

    async fn load(&self, slug: &str) -> Result<Option<Served>> {
        let Some(id) = self.store.served_at(slug).await? else { return Ok(None) };
        Error::unless_missing(self.build(&id, slug.into()).await)
    }

    async fn names(&self) -> Result<Vec<String>> {
        self.store.served_slugs().await
    }
}

impl Directory {
    async fn build(&self, id: &str, slug: Arc<str>) -> Result<Served> {
        let record = self.store.endpoint(id).await?;
        let Offer { version, instructions, serves, parts } = match record.kind {
            RecordKind::Server => server(self.store.server(id).await?.record),
            RecordKind::Toolset => self.toolset(self.store.toolset(id).await?).await?,
            RecordKind::Agent => self.agent(self.store.agent(id).await?, &record).await?,
        };
        let id = self.activity.labels.give(id, slug.clone());
        let (name, keeps_payloads) = (record.name, record.keeps_payloads);
        let script =
            if let Serves::Server(upstream) = &serves { Some(&upstream.target) } else { None };
        let authorizer =
            record.access.authorizer.as_ref().map(|rule| Authorizer::new(rule, script));
        let endpoint =
            Endpoint { id, name, version, instructions, serves, keeps_payloads, authorizer };
        let url = self.site.endpoint_url(&slug);
        Ok(Served { slug, url, access: record.access, endpoint: Arc::new(endpoint), parts })
    }

    /// Leaves out the tools of servers that are switched off.
    pub async fn toolset(&self, toolset: Toolset) -> Result<Offer> {
        let (mut upstreams, mut standings) = (HashMap::new(), HashMap::new());
        for id in toolset.tools.iter().map(|tool| &tool.server_id) {
            if !upstreams.contains_key(id) {
                // One damaged record must not hide the other servers' tools.
                let mut server = unless_damaged(self.store.server(id).await)?;
                server.take_if(|saved| !saved.record.enabled);
                if toolset.hold_changes {
                    let standing = unless_damaged(self.store.standing(id).await)?;
                    server.take_if(|_| standing.is_none());
                    standings.extend(standing.map(|standing| (id.clone(), standing)));
                }
                upstreams.insert(id.clone(), server.map(|saved| upstream(&saved.record)));
            }
        }
        let tools = toolset.tools.into_iter().filter_map(|picked| {
            let upstream = upstreams[&picked.server_id].clone()?;
            let (tool, description) = (picked.tool, picked.description);
            let hold = standings.get(&picked.server_id).map(|standing| {
                let accepted = standing.accepted(&tool).map(|digest| Hold::Accepted(digest.into()));
                standing.state(&tool).map(Hold::Held).or(accepted).unwrap_or(Hold::Unseen)
            });
            Some((picked.name?, ToolsetTool { upstream, tool, description, hold }))
        });
        Ok(Offer {
            version: toolset.version,
            instructions: toolset.description,
            serves: Serves::Toolset(tools.collect()),
            parts: upstreams.into_keys().collect(),
        })
    }
}

fn unless_damaged<T>(read: Result<T>) -> Result<Option<T>> {
    if matches!(read, Err(Error::Damaged(_))) { Ok(None) } else { Error::unless_missing(read) }
}

fn server(server: Server) -> Offer {
    // At its own endpoint the server's authorizer stands at the door.
    let serves = Serves::Server(Upstream { authorizer: None, ..upstream(&server) });
    Offer { version: server.version, instructions: server.description, serves, parts: Vec::new() }
}

fn upstream(server: &Server) -> Upstream {
    let target = target_of(server);
    Upstream {
        authorizer: server
            .access
            .authorizer
            .as_ref()
            .map(|rule| Authorizer::new(rule, Some(&target))),
        target,
        sharing: if server.per_caller { Sharing::PerCaller } else { Sharing::Shared },
    }
}

pub fn target_of(server: &Server) -> Arc<Target> {
    let timeout = Duration::from_secs(server.timeout_seconds.into());
    Target::new(Owner::Server(server.id.clone()), server.transport.clone(), timeout)
}
