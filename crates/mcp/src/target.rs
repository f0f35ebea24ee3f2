//! A server as the pool is asked for it: whose it is, how it is reached, and how long it may take.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use toolyard_api::placeholder::{self, Part, SecretRef};
use toolyard_api::{Failure, Transport, TransportKind};

/// Gives the values of `${secret:…}` and `${gcp-token:…}`.
pub trait Secrets: Send + Sync {
    /// Called before every request, so that a changed value takes effect at once. It should be
    /// answered from memory.
    fn resolve<'a>(&'a self, placeholder: Part<'a>) -> BoxFuture<'a, Result<Resolved, Failure>>;
}

#[derive(Clone)]
pub struct Resolved {
    pub value: Arc<SecretString>,
}

impl PartialEq for Resolved {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value)
            || self.value.expose_secret() == other.value.expose_secret()
    }
}

/// Each owner has one upstream at a time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// A saved server, by its id.
    Server(String),
    /// The unsaved form of a person, by their id.
    TestRun(String),
}

#[derive(Clone)]
pub struct Target {
    pub(crate) owner: Arc<Owner>,
    pub(crate) transport: Transport,
    pub(crate) timeout: Duration,
    pub(crate) fingerprint: [u8; 32],
    /// Whose own account the console uses, where each person has one.
    pub(crate) person: Option<Arc<str>>,
    /// Toolyard asks for its own sake, which is no reason to keep the upstream.
    pub(crate) is_inspection: bool,
    form_of: Option<String>,
    entries: Vec<Entry>,
}

/// A placeholder that [`Secrets`] resolves.
#[derive(Clone)]
struct Entry {
    is_token: bool,
    name: String,
    key: String,
}

impl Target {
    /// Does the work that depends only on the record. Keep the result for as long as the record
    /// stays the same.
    pub fn new(owner: Owner, transport: Transport, timeout: Duration) -> Arc<Self> {
        Self::in_console(owner, transport, timeout, None, None)
    }

    /// As `person` runs it in the console. `form_of` is the saved server that a test run's form
    /// was filled from.
    pub fn in_console(
        owner: Owner,
        transport: Transport,
        timeout: Duration,
        person: Option<&str>,
        form_of: Option<String>,
    ) -> Arc<Self> {
        let record = serde_json::to_vec(&(&transport, timeout)).expect("a transport is JSON");
        let fingerprint = Sha256::digest(record).into();
        let mut seen = HashSet::new();
        let entries = (transport.pairs().values())
            .flat_map(|value| placeholder::parse(value).unwrap_or_default())
            .filter_map(|part| match part {
                Part::Secret(entry) => Some((false, entry)),
                Part::GcpToken(entry) => Some((true, entry)),
                Part::Text(_) | Part::Env(_) => None,
            })
            .filter(|found| seen.insert(*found))
            .map(|(is_token, entry)| Entry {
                is_token,
                name: entry.name.to_owned(),
                key: entry.key.to_owned(),
            })
            .collect();
        let (owner, person) = (Arc::new(owner), person.filter(|_| transport.is_personal()));
        let person = person.map(Arc::from);
        Arc::new(Self {
            owner,
            transport,
            timeout,
            fingerprint,
            person,
            is_inspection: false,
            form_of,
            entries,
        })
    }

    pub(crate) fn for_inspection(&self) -> Arc<Self> {
        Arc::new(Self { is_inspection: true, ..self.clone() })
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    pub fn form_of(&self) -> Option<&str> {
        self.form_of.as_deref()
    }

    pub fn kind(&self) -> TransportKind {
        self.transport.kind()
    }

    /// Each secret and token that the transport names, once.
    pub(crate) fn placeholders(&self) -> impl Iterator<Item = Part<'_>> {
        self.entries.iter().map(|Entry { is_token, name, key }| {
            let entry = SecretRef { name, key };
            if *is_token { Part::GcpToken(entry) } else { Part::Secret(entry) }
        })
    }
}
