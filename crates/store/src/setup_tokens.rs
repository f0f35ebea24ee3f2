//! The tokens of the links that make the first admin, known only by their hash.

use crate::{Change, Result, Store};

impl Store {
    /// Only while there are no users.
    pub async fn is_setup_token(&self, hash: &str) -> Result<bool> {
        let select = sqlx::query(
            "SELECT hash FROM setup_tokens WHERE hash = $1 AND NOT EXISTS (SELECT id FROM users)",
        );
        Ok(select.bind(hash).fetch_optional(self.pool()).await?.is_some())
    }
}

impl Change<'_> {
    pub async fn add_setup_token(&mut self, hash: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO setup_tokens (hash) VALUES ($1)");
        insert.bind(hash).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn clear_setup_tokens(&mut self) -> Result<()> {
        sqlx::query("DELETE FROM setup_tokens").execute(self.sql()).await?;
        Ok(())
    }
}
