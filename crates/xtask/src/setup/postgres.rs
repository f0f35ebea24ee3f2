//! Provides PostgreSQL, which only the tests and benchmarks use.

use anyhow::Result;

use super::{Cache, Tools, conda};
use crate::process::Run;

impl Tools {
    /// Leaves PostgreSQL where the script that starts it for the tests finds it.
    pub fn with_postgres(mut self) -> Result<Self> {
        let find = |tools: &Self| {
            tools.command("sh").args(["crates/testing/postgres.sh", "--find"]).read().map(drop)
        };
        if find(&self).is_err()
            && let Some(bin) = conda(
                &self.cache_for_postgres()?,
                &self.path,
                "conda-postgresql",
                &["postgresql=17"],
            )?
        {
            self.path.prepend(bin);
        }
        find(&self)?;
        Ok(self)
    }

    /// Under root it runs as another user, who cannot read root's home.
    fn cache_for_postgres(&self) -> Result<Cache> {
        let is_root = self.command("id").arg("-u").read()?.trim() == "0";
        if is_root { Ok(Cache::at("/var/cache/toolyard".into())) } else { Cache::of_user() }
    }
}
