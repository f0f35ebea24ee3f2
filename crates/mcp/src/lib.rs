//! The one upstream MCP client, its pool, and the relay that serves upstreams to MCP clients.
//!
//! [`Upstreams`] reaches a [`Target`] over stdio or HTTP, in either era of the protocol, and
//! [`relay::Relay`] answers HTTP requests from it. Messages stay JSON text from end to end, so
//! unknown fields and long numbers survive. `docs/protocol.md` says what is spoken and limited.

mod connection;
pub mod definition;
mod expand;
pub mod framing;
mod headers;
mod journal;
mod json;
mod mask;
pub mod oauth;
mod pool;
pub mod relay;
mod rpc;
mod target;
mod trace;

pub use connection::ListKind;
pub use journal::RecentLine;
pub use mask::clip;
pub use pool::{Lookout, Settings, Upstreams};
pub use target::{Owner, Resolved, Secrets, Target};
pub use trace::Trace;
