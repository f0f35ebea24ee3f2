//! API keys as calls use them: what each allows, its rate limit, and when it was last used.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;
use toolyard_auth::CallLimit;
use toolyard_authorizer::Auth;
use toolyard_store::{KeyGrant, Result, Store};

use super::cache::Source;
use crate::activity::Recorder;

/// How exact the time of last use is. Noting every use would make each call a write.
const LAST_USE_SECONDS: u64 = 60;

pub struct Key {
    /// As the relay knows the caller.
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub grant: KeyGrant,
    pub auth: Arc<Auth>,
    pub limit: Option<CallLimit>,
    hash: Arc<str>,
    /// In Unix seconds.
    noted_at: AtomicU64,
}

impl Key {
    pub fn note_use(&self, activity: &Recorder) {
        let now = SystemTime::now();
        let seconds = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        if self.noted_at.load(Relaxed).abs_diff(seconds) >= LAST_USE_SECONDS {
            self.noted_at.store(seconds, Relaxed);
            activity.note_key_use(self.hash.clone(), now);
        }
    }
}

/// By hash.
pub struct Keys {
    pub store: Store,
    pub activity: Arc<Recorder>,
}

impl Source for Keys {
    type Entry = Key;

    async fn load(&self, hash: &str) -> Result<Option<Key>> {
        let Some(grant) = self.store.key_grant(hash).await? else { return Ok(None) };
        let name: Arc<str> = grant.name.as_str().into();
        let mut claims = json!({ "name": grant.name });
        if let Some(owner) = &grant.user_id {
            claims["sub"] = owner.as_str().into();
        }
        Ok(Some(Key {
            auth: Auth::new(&json!({ "type": "api_key", "keyId": grant.id, "claims": claims })),
            id: self.activity.labels.give(&grant.id, name.clone()),
            name,
            limit: grant.calls_per_minute.map(|most| CallLimit::new(&self.store, &grant.id, most)),
            grant,
            hash: hash.into(),
            noted_at: AtomicU64::new(0),
        }))
    }

    async fn names(&self) -> Result<Vec<String>> {
        self.store.key_hashes().await
    }
}
