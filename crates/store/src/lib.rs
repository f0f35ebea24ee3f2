//! SQL, migrations and sealed values.
//!
//! Reads are methods of [`Store`]. Writes are methods of [`Change`], a transaction, so any number
//! of them can be made all or nothing. Inputs are expected to have passed `Validate`.

mod activity;
mod actor;
mod agents;
mod api_keys;
mod audit;
mod backup;
mod bounded;
mod change;
mod column;
mod database;
mod endpoints;
mod error;
mod feed;
mod fields;
mod files;
mod history;
mod identity;
mod inspection;
mod master_key;
mod names;
mod ping;
mod query;
mod rotate;
mod schema;
mod seal;
mod secrets;
mod servers;
mod sessions;
mod setup_tokens;
mod slugs;
mod tokens;
mod toolsets;
mod turns;
mod upstream_grants;
mod upstream_sign_ins;
mod users;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, Weak};

pub use activity::{CallFacts, Payload, RecordedCall, Retention};
pub use actor::acting_as;
pub use api_keys::{KeyGrant, KeyMark};
pub use backup::{Restored, backup, restore};
pub use change::{Change, Listener, Touched};
pub use column::random_hex;
pub use database::SCHEMA_VERSION;
pub use error::{Error, Result};
pub use files::DataLock;
pub use history::Snapshot;
pub use identity::{
    AccessToken, GrantState, Identity, LinkedUser, NewGrant, OauthClient, identity_name,
};
pub use inspection::Inspection;
pub use names::fold;
pub use rotate::rotate_key;
use secrecy::SecretString;
pub use servers::{SavedServer, Sighting};
pub use turns::{Charge, Lease};
pub use upstream_grants::{Place, StoredGrant};
pub use upstream_sign_ins::UPSTREAM_SIGN_IN_LIFETIME;
pub use users::{Login, UserUpdate};

use crate::bounded::Bounded;
use crate::database::Database;
use crate::feed::Feed;
use crate::seal::Key;

/// Where the data is, and what unlocks it. It has no `Debug`, since the URL may hold a password.
#[derive(Clone)]
pub struct Config {
    pub data_dir: PathBuf,
    /// Absent for a SQLite file in the data folder.
    pub database_url: Option<String>,
    /// Absent for the key file in the data folder.
    pub master_key: Option<SecretString>,
}

/// A handle to the database; clones share its connections.
#[derive(Clone)]
pub struct Store {
    database: Database,
    key: Arc<Key>,
    /// Writers queue here in order, rather than polling for the database's lock.
    write_turn: Arc<Mutex<Arc<tokio::sync::Mutex<()>>>>,
    listener: Arc<OnceLock<Weak<dyn Listener>>>,
    feed: Arc<Feed>,
}

impl Store {
    /// Opens the database, creating or migrating it. A wrong or missing key, or a database from a
    /// newer version, is refused before anything is changed.
    pub async fn open(config: &Config) -> Result<Self> {
        let database = Database::connect(config).await?;
        match master_key::unlock(&database, config).await {
            Ok(key) => {
                let (write_turn, listener, feed) = Default::default();
                Ok(Self { database, key: Arc::new(key), write_turn, listener, feed })
            }
            Err(error) => {
                database.pool.close().await;
                Err(error)
            }
        }
    }

    /// Whether other replicas may be serving the same database.
    pub fn is_shared(&self) -> bool {
        self.database.is_shared
    }

    pub async fn close(&self) {
        self.database.pool.close().await;
    }

    fn pool(&self) -> Bounded<&sqlx::AnyPool> {
        Bounded::new(&self.database)
    }
}
