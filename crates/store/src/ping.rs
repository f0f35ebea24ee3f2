//! Whether the database answers.

use crate::{Result, Store, master_key};

impl Store {
    /// Also fails once the master key has been rotated from elsewhere, as every write then does.
    pub async fn ping(&self) -> Result<()> {
        let select = sqlx::query("SELECT id FROM master_key WHERE fingerprint = $1");
        let row = select.bind(&self.key.fingerprint).fetch_optional(self.pool()).await?;
        row.map(drop).ok_or_else(master_key::rotated)
    }
}
