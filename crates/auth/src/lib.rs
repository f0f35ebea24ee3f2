//! Passwords, sessions, keys and tokens: Toolyard's own, and the ones it mints from Google credentials.

mod accounts;
mod api_keys;
mod call_limit;
mod caller;
pub mod google;
pub mod issuer;
mod passwords;
pub mod provider;
mod rate;
mod sign_in;
pub mod throttle;

pub use accounts::Accounts;
pub use api_keys::KeyHash;
pub use call_limit::CallLimit;
pub use caller::Caller;
pub use jsonwebtoken::get_current_timestamp as unix_now;
pub use rate::RateLimit;
use sha2::{Digest, Sha256};
pub use sign_in::{Client, SESSION_LIFETIME, SignedIn};
use subtle::ConstantTimeEq;

/// What is stored in place of a random token. It has too many bits to need a slow hash.
fn digest(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

/// What is stored of where an anonymous request came from, to share out a limit.
fn source_of(address: std::net::IpAddr) -> String {
    digest(&throttle::network_of(address).to_string())
}

fn new_token() -> String {
    toolyard_store::random_hex(32)
}

/// Takes a time that says nothing of where the two differ.
fn is_same(given: &str, expected: &str) -> bool {
    Sha256::digest(given).ct_eq(&Sha256::digest(expected)).into()
}
