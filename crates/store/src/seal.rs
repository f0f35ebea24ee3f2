//! Encrypts values with XChaCha20-Poly1305. A value's table and id are its associated data, so one
//! that is copied to another row does not open.

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result, column};

const SHORTEST_KEY: usize = 32;
const NONCE_BYTES: usize = 24;

/// The tables with the columns `id` and `sealed`. Key rotation covers exactly these.
#[derive(Clone, Copy)]
pub(crate) enum Sealed {
    Transport,
    Tools,
    AcceptedTools,
    PendingTools,
    HealthCheck,
    Secret,
    Provider,
    SignIn,
    Payload,
    Agent,
    UpstreamGrant,
    UpstreamSignIn,
    Revision,
}

impl Sealed {
    pub const ALL: [Self; 13] = [
        Self::UpstreamGrant,
        Self::UpstreamSignIn,
        Self::Transport,
        Self::Tools,
        Self::AcceptedTools,
        Self::PendingTools,
        Self::HealthCheck,
        Self::Secret,
        Self::Agent,
        Self::Provider,
        Self::SignIn,
        Self::Payload,
        Self::Revision,
    ];

    pub fn table(self) -> &'static str {
        match self {
            Self::Transport => "server_transports",
            Self::Tools => "server_tools",
            Self::AcceptedTools => "accepted_tools",
            Self::PendingTools => "pending_tools",
            Self::HealthCheck => "health_checks",
            Self::Secret => "secrets",
            Self::Provider => "identity_providers",
            Self::SignIn => "pending_sign_ins",
            Self::UpstreamGrant => "upstream_grants",
            Self::UpstreamSignIn => "upstream_sign_ins",
            Self::Payload => "activity_payloads",
            Self::Revision => "revisions",
            Self::Agent => "agents",
        }
    }

    fn identity(self, id: &str) -> String {
        format!("{}/{id}", self.table())
    }
}

pub(crate) struct Key {
    cipher: XChaCha20Poly1305,
    /// Tells this key from others, and reveals nothing of it.
    pub fingerprint: String,
}

impl Key {
    /// Any long random text is a key, so its encoding never matters. `origin` names it in errors.
    pub fn new(text: &str, origin: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.chars().count() < SHORTEST_KEY {
            return Err(Error::Setup(format!(
                "The master key in {origin} is too short. It needs at least {SHORTEST_KEY} random \
                 characters, as `openssl rand -hex 32` gives."
            )));
        }
        let derive = |purpose: &str| Sha256::new_with_prefix(purpose).chain_update(text).finalize();
        Ok(Self {
            cipher: XChaCha20Poly1305::new(&derive("toolyard sealing key\n")),
            fingerprint: hex::encode(derive("toolyard key fingerprint\n")),
        })
    }

    pub fn seal(&self, kind: Sealed, id: &str, value: &impl Serialize) -> String {
        let mut nonce = [0; NONCE_BYTES];
        column::fill_random(&mut nonce);
        let (plain, identity) = (column::json(value), kind.identity(id));
        let payload = Payload { msg: plain.as_bytes(), aad: identity.as_bytes() };
        let sealed = self.cipher.encrypt(&nonce.into(), payload).expect("values are under 256 GiB");
        BASE64_STANDARD.encode([&nonce[..], &sealed].concat())
    }

    pub fn open<T: DeserializeOwned>(&self, kind: Sealed, id: &str, sealed: &str) -> Result<T> {
        let identity = kind.identity(id);
        // The cause is dropped, since a parser's message may quote the value.
        let opened = || {
            let bytes = BASE64_STANDARD.decode(sealed).ok()?;
            let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
            let payload = Payload { msg, aad: identity.as_bytes() };
            serde_json::from_slice(&self.cipher.decrypt(&XNonce::from(*nonce), payload).ok()?).ok()
        };
        opened().ok_or(Error::Damaged(identity))
    }
}
