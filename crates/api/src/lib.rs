//! The REST contract: records, validation, placeholder syntax and the endpoint table.
//!
//! This crate does no I/O and builds for WebAssembly, so the console and the backend run the same
//! rules.

#[macro_use]
mod wire;

mod access;
mod activity;
mod agent;
mod api_key;
mod audit;
mod authorizer;
mod capabilities;
pub mod catalog;
pub mod credential;
pub mod endpoint;
mod failure;
mod history;
pub mod limits;
pub mod lint;
mod mask;
mod oauth;
#[cfg(feature = "openapi")]
pub mod openapi;
mod package;
mod people;
pub mod placeholder;
mod problem;
mod provider;
mod run;
mod secret;
mod server;
mod server_list;
pub mod slug;
mod toolset;
mod transport;
mod upstream_account;
mod validate;
mod watch;

pub use access::*;
pub use activity::*;
pub use agent::*;
pub use api_key::*;
pub use audit::*;
pub use authorizer::*;
pub use capabilities::*;
pub use failure::*;
pub use history::*;
pub use mask::MASK;
pub use oauth::*;
pub use package::*;
pub use people::*;
pub use problem::*;
pub use provider::*;
pub use run::*;
pub use secret::*;
pub use server::*;
pub use server_list::*;
pub use toolset::*;
pub use transport::*;
pub use upstream_account::*;
pub use validate::Validate;
pub use watch::*;
