//! Two replicas on one PostgreSQL database, each reached directly.

mod changes;
mod outage;
mod sharing;
mod starting;

use toolyard_testing::TestDatabase;

use crate::support::{Setup, TestApp};

const MASTER_KEY: &str = "a master key of more than 32 characters";

pub struct Replicas {
    pub a: TestApp,
    pub b: TestApp,
    _database: Option<TestDatabase>,
}

async fn on(url: &str) -> Setup {
    Setup::new().await.with("DATABASE_URL", url)
}

impl Replicas {
    pub async fn start() -> Self {
        let database = TestDatabase::new();
        let Self { a, b, .. } = Self::start_on(&database.url).await;
        Self { a, b, _database: Some(database) }
    }

    /// They start together, so they race to migrate the empty database.
    pub async fn start_on(url: &str) -> Self {
        let start = async |name| {
            let setup = on(url).await.with("MASTER_KEY", MASTER_KEY).with("REPLICA", name);
            setup.with("PUBLIC_URL", "http://127.0.0.1:1").start().await
        };
        let (a, b) = tokio::join!(start("a"), start("b"));
        Self { a, b, _database: None }
    }
}
