//! What is served at one address, and to whom.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use toolyard_api::ToolState;

use super::{Agent, Authorizer};
use crate::Target;

/// Build it once for each revision of its record.
pub struct Endpoint {
    /// Stays the same through edits. Sessions and reports name the endpoint by it.
    pub id: Arc<str>,
    pub name: String,
    pub version: String,
    /// When empty, a server's own instructions are passed on.
    pub instructions: String,
    pub serves: Serves,
    /// Whether reports hold arguments and results.
    pub keeps_payloads: bool,
    /// Judges every request to this address.
    pub authorizer: Option<Authorizer>,
}

pub enum Serves {
    Server(Upstream),
    /// By the name that clients see, in the order they are listed.
    Toolset(IndexMap<String, ToolsetTool>),
    Agent(Box<Agent>),
}

#[derive(Clone)]
pub struct Upstream {
    pub target: Arc<Target>,
    pub sharing: Sharing,
    /// The server's own, for when it is reached through another endpoint than its own.
    pub authorizer: Option<Authorizer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    /// Each caller has a process or session of their own, for a server that keeps state.
    PerCaller,
}

pub struct ToolsetTool {
    pub upstream: Upstream,
    /// Its name on that server.
    pub tool: String,
    /// Replaces the server's.
    pub description: Option<String>,
    /// None for a toolset that serves whatever its servers list.
    pub hold: Option<Hold>,
}

/// Where a tool stands in a toolset that holds back changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// Its server has never listed its tools. The first list will be the accepted one.
    Unseen,
    /// It is listed only while its definition has this digest.
    Accepted(String),
    /// It is neither listed nor called.
    Held(ToolState),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Caller {
    /// Of a public endpoint.
    Anonymous,
    /// By an id that no other caller has, such as that of a key or a person.
    Known(Arc<str>),
    /// Known by `id` too, and acting for the user with the id `person`.
    Person { id: Arc<str>, person: Arc<str> },
}

impl Caller {
    pub fn id(&self) -> Option<&Arc<str>> {
        match self {
            Self::Anonymous => None,
            Self::Known(id) | Self::Person { id, .. } => Some(id),
        }
    }

    pub fn person(&self) -> Option<&Arc<str>> {
        match self {
            Self::Anonymous | Self::Known(_) => None,
            Self::Person { person, .. } => Some(person),
        }
    }
}

impl Endpoint {
    /// Each of its servers, once. An agent's are hidden from its clients.
    pub(super) fn upstreams(&self) -> Vec<&Upstream> {
        match &self.serves {
            Serves::Server(upstream) => vec![upstream],
            Serves::Agent(_) => Vec::new(),
            Serves::Toolset(tools) => {
                let mut seen = HashSet::new();
                let all = tools.values().map(|tool| &tool.upstream);
                all.filter(|upstream| seen.insert(upstream.target.owner())).collect()
            }
        }
    }
}
