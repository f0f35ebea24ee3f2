//! Sealed OAuth grants for remote servers: whose each is, and which URL it is good for.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{Any, Executor, Row};
use toolyard_api::{AuditAction, ProblemCode, Server, Transport};

use crate::column::{Columns, new_id, now};
use crate::seal::Sealed;
use crate::{Change, Error, Result, Store};

/// How long a grant waits for its form to be saved.
const FORM_MILLISECONDS: i64 = 24 * 60 * 60 * 1_000;

/// Where a grant is kept. It is found only under the URL that it was made for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// Absent for a form.
    pub server_id: Option<String>,
    /// Absent for a server's shared account.
    pub person: Option<String>,
    holder: String,
    address: String,
}

impl Place {
    /// The server's shared account or, where each has their own, that of `person`.
    pub fn at_server(id: &str, transport: &Transport, person: &str) -> Self {
        let person = transport.is_personal().then(|| person.to_owned());
        let holder = format!("server/{id}/{}", person.as_deref().unwrap_or_default());
        Self { server_id: Some(id.to_owned()), person, holder, address: address(transport) }
    }

    /// A person's form, filled from the server `of` or from none.
    pub fn on_form(of: Option<&str>, transport: &Transport, person: &str) -> Self {
        let address = address(transport);
        // An account that was connected as one's own must never become the shared one.
        let kind = if transport.is_personal() { "own" } else { "shared" };
        let holder = format!("form/{person}/{address}/{kind}/{}", of.unwrap_or_default());
        Self { server_id: None, person: Some(person.to_owned()), holder, address }
    }
}

pub struct StoredGrant<T> {
    pub id: String,
    pub grant: T,
    pub has_ended: bool,
    pub connected_by: String,
    pub connected_at: String,
}

fn address(transport: &Transport) -> String {
    hex::encode(Sha256::digest(transport.target()))
}

/// The ids of a server's grants that were made for another URL, or for the other kind of account.
pub(crate) async fn unfit_grants(
    sql: impl Executor<'_, Database = Any>,
    id: &str,
    transport: &Transport,
) -> Result<Vec<String>> {
    let select = sqlx::query_scalar(
        "SELECT id FROM upstream_grants WHERE server_id = $1
             AND (address <> $2 OR CASE WHEN holder = $3 THEN 1 ELSE 0 END = $4)",
    )
    .bind(id)
    .bind(address(transport))
    .bind(Place::at_server(id, transport, "").holder)
    .bind(i64::from(transport.is_personal()));
    Ok(select.fetch_all(sql).await?)
}

impl Store {
    /// How many grants a server would lose by being saved with this transport.
    pub async fn count_unfit_grants(&self, id: &str, transport: &Transport) -> Result<u32> {
        Ok(unfit_grants(self.pool(), id, transport).await?.len() as u32)
    }

    pub async fn upstream_grant<T: DeserializeOwned>(
        &self,
        place: &Place,
    ) -> Result<Option<StoredGrant<T>>> {
        let select = sqlx::query(
            "SELECT id, has_ended, connected_by, connected_at, sealed FROM upstream_grants
             WHERE holder = $1 AND address = $2 AND (server_id IS NOT NULL OR connected_at > $3)",
        );
        let select =
            select.bind(&place.holder).bind(&place.address).bind(now() - FORM_MILLISECONDS);
        select.fetch_optional(self.pool()).await?.map(|row| self.read_grant(&row)).transpose()
    }

    /// The grant as it is now, wherever it has moved.
    pub async fn upstream_grant_by_id<T: DeserializeOwned>(
        &self,
        id: &str,
    ) -> Result<Option<StoredGrant<T>>> {
        let select = sqlx::query("SELECT * FROM upstream_grants WHERE id = $1").bind(id);
        select.fetch_optional(self.pool()).await?.map(|row| self.read_grant(&row)).transpose()
    }

    fn read_grant<T: DeserializeOwned>(&self, row: &AnyRow) -> Result<StoredGrant<T>> {
        let id: String = row.try_get("id")?;
        Ok(StoredGrant {
            grant: self.key.open(Sealed::UpstreamGrant, &id, row.try_get("sealed")?)?,
            has_ended: row.flag("has_ended")?,
            connected_by: row.try_get("connected_by")?,
            connected_at: row.time("connected_at")?,
            id,
        })
    }

    /// The ids of the servers whose shared grant, or this person's own, has ended.
    pub async fn servers_to_sign_in_again(&self, person: &str) -> Result<HashSet<String>> {
        let select = sqlx::query_scalar(
            "SELECT server_id FROM upstream_grants
             WHERE has_ended = 1 AND holder IN ('server/' || server_id || '/',
                                                'server/' || server_id || '/' || $1)",
        );
        Ok(select.bind(person).fetch_all(self.pool()).await?.into_iter().collect())
    }
}

impl Change<'_> {
    /// Replaces the grant at `place`, unless its server was edited during the sign-in.
    pub async fn put_upstream_grant(
        &mut self,
        place: &Place,
        grant: &impl Serialize,
        username: &str,
    ) -> Result<()> {
        if let Some(id) = &place.server_id {
            let transport = self.server(id).await?.record.transport;
            let person = place.person.as_deref().unwrap_or_default();
            let is_personal = place.person.is_some();
            if transport.is_personal() != is_personal
                || Place::at_server(id, &transport, person) != *place
            {
                let detail = "The server was changed during the sign-in. Connect again.";
                return Err(Error::refused(ProblemCode::StaleRevision, detail));
            }
        }
        self.clear_place(place).await?;
        self.touched.accounts.insert(place.clone());
        let id = new_id();
        // The admin token has no row among the users.
        sqlx::query(
            "INSERT INTO upstream_grants (id, holder, address, server_id, user_id, has_ended,
                 connected_by, connected_at, sealed)
             VALUES ($1, $2, $3, $4, (SELECT id FROM users WHERE id = $5), 0, $6, $7, $8)",
        )
        .bind(&id)
        .bind(&place.holder)
        .bind(&place.address)
        .bind(&place.server_id)
        .bind(&place.person)
        .bind(username)
        .bind(now())
        .bind(self.key().seal(Sealed::UpstreamGrant, &id, grant))
        .execute(self.sql())
        .await?;
        self.audit_upstream_accounts("upstream_grants.id", &id, AuditAction::Created).await
    }

    /// Gives whether the grant still exists.
    pub async fn update_upstream_grant(
        &mut self,
        id: &str,
        grant: &impl Serialize,
        has_ended: bool,
    ) -> Result<bool> {
        let update =
            sqlx::query("UPDATE upstream_grants SET sealed = $2, has_ended = $3 WHERE id = $1")
                .bind(id)
                .bind(self.key().seal(Sealed::UpstreamGrant, id, grant))
                .bind(i64::from(has_ended));
        Ok(update.execute(self.sql()).await?.rows_affected() > 0)
    }

    pub async fn delete_upstream_grant(&mut self, id: &str, place: &Place) -> Result<()> {
        self.touched.accounts.insert(place.clone());
        self.remove_upstream_grant(id).await
    }

    async fn remove_upstream_grant(&mut self, id: &str) -> Result<()> {
        self.audit_upstream_accounts("upstream_grants.id", id, AuditAction::Deleted).await?;
        self.erase_replaced();
        sqlx::query("DELETE FROM upstream_grants WHERE id = $1")
            .bind(id)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// Gives a server that was just saved the grant that `person` made on its form, if any.
    pub async fn adopt_upstream_grant(&mut self, server: &Server, person: &str) -> Result<()> {
        let is_new = server.revision == 1;
        let form = Place::on_form((!is_new).then_some(&server.id), &server.transport, person);
        // A new server's form may be the copy of another's, so any of its holder's ends will do.
        let pattern = if is_new { format!("{}%", form.holder) } else { form.holder };
        let select = sqlx::query_scalar(
            "SELECT id FROM upstream_grants
             WHERE server_id IS NULL AND holder LIKE $1 AND connected_at > $2
             ORDER BY connected_at DESC LIMIT 1",
        );
        let select = select.bind(pattern).bind(now() - FORM_MILLISECONDS);
        let Some(id): Option<String> = select.fetch_optional(self.sql()).await? else {
            return Ok(());
        };
        let place = Place::at_server(&server.id, &server.transport, person);
        self.clear_place(&place).await?;
        sqlx::query(
            "UPDATE upstream_grants
             SET holder = $2, server_id = $3, user_id = (SELECT id FROM users WHERE id = $4)
             WHERE id = $1",
        )
        .bind(&id)
        .bind(&place.holder)
        .bind(&server.id)
        .bind(&place.person)
        .execute(self.sql())
        .await?;
        self.audit_upstream_accounts("upstream_grants.id", &id, AuditAction::Created).await
    }

    pub(crate) async fn drop_unfit_grants(
        &mut self,
        id: &str,
        transport: &Transport,
    ) -> Result<()> {
        for grant_id in unfit_grants(self.sql(), id, transport).await? {
            self.remove_upstream_grant(&grant_id).await?;
        }
        Ok(())
    }

    /// Gives the issuer that this client was first used with at this server.
    pub async fn pin_issuer(
        &mut self,
        place: &Place,
        client: &str,
        issuer: &str,
    ) -> Result<String> {
        let id =
            hex::encode(Sha256::new_with_prefix(&place.address).chain_update(client).finalize());
        sqlx::query(
            "INSERT INTO upstream_clients (id, issuer) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        )
        .bind(&id)
        .bind(issuer)
        .execute(self.sql())
        .await?;
        let select = sqlx::query_scalar("SELECT issuer FROM upstream_clients WHERE id = $1");
        Ok(select.bind(&id).fetch_one(self.sql()).await?)
    }

    /// Also drops what was left on forms that were never saved.
    async fn clear_place(&mut self, place: &Place) -> Result<()> {
        self.erase_replaced();
        sqlx::query(
            "DELETE FROM upstream_grants
             WHERE holder = $1 OR (server_id IS NULL AND connected_at <= $2)",
        )
        .bind(&place.holder)
        .bind(now() - FORM_MILLISECONDS)
        .execute(self.sql())
        .await?;
        Ok(())
    }
}
