//! What every OAuth party needs: discovery, and an HTTP client that guards private addresses.

mod address;
mod client;
mod metadata;
mod trusted;

pub use address::{is_loopback_host, is_private, is_secure};
pub use client::{Error, Http, Reach};
pub use metadata::{DiscoveryError, Metadata, discover, discover_openid, discovery_urls};
pub use oauth2;
pub use trusted::{TrustedHost, trust_hosts};
