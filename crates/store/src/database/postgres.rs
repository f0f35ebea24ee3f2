//! All that is particular to PostgreSQL. No error here quotes the URL, which may hold a password.

use std::path::PathBuf;
use std::time::Duration;

use futures::future::BoxFuture;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};
use url::Url;

use crate::bounded::{Transaction, within};
use crate::{Error, Result};

const CONNECTIONS: u32 = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// The advisory lock that every serving process shares: "toolyard" in ASCII.
const PRESENCE: i64 = 0x746f_6f6c_7961_7264;

/// A writer must see what the one before it committed. The server ends the session of a replica
/// that has frozen or vanished, whose locks would stop the others.
const SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '30s'; SET tcp_keepalives_idle = 30;
    SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    SET client_min_messages = warning;";

/// The driver would log any other with its value, and a mistyped `password` is one.
const PARAMETERS: &str = "sslmode sslrootcert sslcert sslkey host hostaddr port dbname user password application_name \
     options";

pub fn is_url(text: &str) -> bool {
    let scheme = text.split(':').next().unwrap_or_default().trim().to_ascii_lowercase();
    matches!(&*scheme, "postgres" | "postgresql")
}

fn parse(text: &str) -> Result<Url> {
    // An unescaped password would be taken for the host, the name or a parameter, and be shown.
    let is_whole = |url: &Url| url.fragment().is_none() && !url.path().contains('@');
    let mut url = Url::parse(text).ok().filter(is_whole).ok_or_else(|| {
        let advice = "The database URL is not of the form postgres://user:password@host:port/name. \
                      In a password, write / as %2F, ? as %3F, # as %23 and % as %25.";
        Error::Setup(advice.to_owned())
    })?;
    if !url.query_pairs().all(|(name, _)| PARAMETERS.split(' ').any(|known| known == name)) {
        let known = PARAMETERS.replace(' ', ", ");
        return Err(Error::Setup(format!(
            "The database URL can have only the parameters {known}."
        )));
    }
    // As in libpq. The driver would ignore the certificate, and trust any server.
    let given = |wanted| url.query_pairs().filter(|(name, _)| name == wanted).last();
    if given("sslrootcert").is_some()
        && given("sslmode").is_some_and(|(_, mode)| mode.eq_ignore_ascii_case("require"))
    {
        url.query_pairs_mut().append_pair("sslmode", "verify-ca");
    }
    Ok(url)
}

pub async fn pool(url: &str) -> Result<AnyPool> {
    let options = AnyConnectOptions::from_url(&parse(url)?)?;
    // A pool would try again until its time is up, and then report only that.
    let mut first = connect(&options)
        .await
        .map_err(|cause| Error::Setup(format!("Cannot connect to PostgreSQL: {cause}")))?;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut first).await?;
    first.close().await?;
    if encoding != "UTF8" {
        let advice = format!("The database is in {encoding}. Create it with ENCODING 'UTF8'.");
        return Err(Error::Setup(advice));
    }
    Ok(AnyPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(CONNECT_TIMEOUT)
        // The pool's own tests have no limit, so a connection that was cut silently would hold up
        // whoever gets it, or keep its place in the pool for good.
        .test_before_acquire(false)
        .before_acquire(|connection, _| answers(connection))
        .after_release(|connection, _| answers(connection))
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SETTINGS).await.map(drop) })
        })
        .connect_lazy_with(options))
}

fn answers(connection: &mut AnyConnection) -> BoxFuture<'_, sqlx::Result<bool>> {
    Box::pin(async move { within(PING_TIMEOUT, connection.ping()).await.map(|()| true) })
}

async fn connect(options: &AnyConnectOptions) -> sqlx::Result<AnyConnection> {
    let mut connection = within(CONNECT_TIMEOUT, options.connect()).await?;
    connection.execute(SETTINGS).await?;
    Ok(connection)
}

/// A connection outside the pool. While it is open, [`refuse_if_served`] refuses.
pub async fn attend(pool: &AnyPool) -> Result<AnyConnection> {
    let mut connection = connect(&pool.connect_options()).await?;
    let lock = sqlx::query("SELECT 1 FROM pg_advisory_lock_shared($1)").bind(PRESENCE);
    lock.execute(&mut connection).await?;
    Ok(connection)
}

/// Differs after a restart, a failover or a restore.
pub async fn incarnation(connection: &mut AnyConnection) -> sqlx::Result<String> {
    let select = "SELECT concat(pg_postmaster_start_time(), ' ', 'changes'::regclass::oid)";
    sqlx::query_scalar(select).fetch_one(connection).await
}

/// Also keeps replicas from starting until the transaction ends.
pub async fn refuse_if_served(transaction: &mut Transaction) -> Result<()> {
    let lock = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)").bind(PRESENCE);
    if lock.fetch_one(transaction).await? {
        return Ok(());
    }
    let advice = "Another Toolyard process is using this database. Stop every replica first.";
    Err(Error::Setup(advice.to_owned()))
}

/// Has a migration's text columns sort by their bytes, as SQLite's do, whatever the locale. It must
/// happen as they are declared: SQLite has no collation "C", and PostgreSQL does not alter a column
/// that a view uses. A test reads the outcome from the catalog.
pub fn with_byte_order(migration: &str) -> String {
    migration.replace(" TEXT", r#" TEXT COLLATE "C""#).replace(r#"AS TEXT COLLATE "C""#, "AS TEXT")
}

/// The files that let their reader into the database.
pub fn credential_files(url: &str) -> Result<Vec<PathBuf>> {
    let url = parse(url)?;
    let keys = url.query_pairs().filter(|(name, _)| name == "sslkey");
    let paths = keys
        .map(|(_, path)| PathBuf::from(&*path))
        .chain(["PGSSLKEY", "PGPASSFILE"].into_iter().filter_map(std::env::var_os).map(Into::into))
        .chain(std::env::home_dir().map(|home| home.join(".pgpass")));
    Ok(paths.filter_map(|path| path.canonicalize().ok()).collect())
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::{PgConnectOptions, PgSslMode};

    use super::*;

    fn mode(query: &str) -> PgSslMode {
        let url = parse(&format!("postgres://user:password@host/name?{query}")).unwrap();
        PgConnectOptions::from_url(&url).unwrap().get_ssl_mode()
    }

    #[test]
    fn a_root_certificate_is_checked_where_tls_is_required() {
        assert!(matches!(mode("sslmode=require&sslrootcert=ca.pem"), PgSslMode::VerifyCa));
        assert!(matches!(mode("sslmode=verify-full&sslrootcert=ca.pem"), PgSslMode::VerifyFull));
        assert!(matches!(mode("sslmode=require"), PgSslMode::Require));
    }
}
