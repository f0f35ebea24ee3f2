//! Identity providers. What one needs for console sign-in is sealed.

use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{
    Access, FieldCode, FieldError, MASK, Problem, ProblemCode, Provider, ProviderInput,
    ProviderLink, RecordLink, limits,
};

use crate::column::{Columns, new_id};
use crate::seal::{Key, Sealed};
use crate::{Change, Error, Result, Store, fold};

impl Store {
    /// With their client secrets.
    pub async fn providers(&self) -> Result<Vec<Provider>> {
        let select = sqlx::query("SELECT * FROM identity_providers ORDER BY name_key");
        select.fetch_all(self.pool()).await?.iter().map(|row| read(row, &self.key)).collect()
    }

    pub async fn provider(&self, id: &str) -> Result<Provider> {
        let select = sqlx::query("SELECT * FROM identity_providers WHERE id = $1").bind(id);
        read(&select.fetch_optional(self.pool()).await?.ok_or_else(missing)?, &self.key)
    }

    pub async fn sign_in_providers(&self) -> Result<Vec<ProviderLink>> {
        let select = "SELECT id, name FROM identity_providers WHERE signs_in = 1 ORDER BY name_key";
        let rows: Vec<(String, String)> = sqlx::query_as(select).fetch_all(self.pool()).await?;
        Ok(rows.into_iter().map(|(id, name)| ProviderLink { id, name }).collect())
    }
}

impl Change<'_> {
    pub async fn create_provider(&mut self, input: ProviderInput) -> Result<Provider> {
        self.refuse_if_full("identity_providers", limits::PROVIDERS).await?;
        let other = sqlx::query("SELECT id FROM identity_providers WHERE issuer = $1");
        if other.bind(&input.issuer).fetch_optional(self.sql()).await?.is_some() {
            return Err(Error::taken(["issuer"]));
        }
        self.save_provider(new_id(), input, None).await
    }

    pub async fn update_provider(&mut self, id: &str, input: ProviderInput) -> Result<Provider> {
        let before = self.provider(id).await?;
        if input.issuer != before.issuer {
            return Err(FieldError::new("issuer", FieldCode::Unchangeable).into());
        }
        self.erase_replaced();
        self.save_provider(id.to_owned(), input, Some(&before)).await
    }

    /// Its people stay as users, but are signed out of the console and of their clients.
    pub async fn delete_provider(&mut self, id: &str) -> Result<()> {
        let provider = self.provider(id).await?;
        let select = sqlx::query("SELECT * FROM endpoints WHERE access LIKE $1 ORDER BY slug");
        let mut used_by = Vec::new();
        for row in select.bind(format!("%{id}%")).fetch_all(self.sql()).await? {
            if row.json::<Access>("access")?.oauth.is_some_and(|oauth| oauth.provider == id) {
                let (id, name) = (row.try_get("id")?, row.try_get("name")?);
                used_by.push(RecordLink { kind: row.word("kind")?, id, name });
            }
        }
        if !used_by.is_empty() {
            let problem = Problem::new(ProblemCode::InUse, "Endpoints still use this provider.");
            return Err(Problem { used_by, ..problem }.into());
        }
        let people =
            sqlx::query_scalar("SELECT id FROM users WHERE issuer = $1").bind(&provider.issuer);
        let people: Vec<String> = people.fetch_all(self.sql()).await?;
        for user_id in people {
            let sessions = sqlx::query("DELETE FROM sessions WHERE user_id = $1").bind(&user_id);
            sessions.execute(self.sql()).await?;
            self.revoke_grants_of(&user_id).await?;
        }
        let delete = sqlx::query("DELETE FROM identity_providers WHERE id = $1").bind(id);
        delete.execute(self.sql()).await?;
        self.erase_replaced();
        self.touched.providers.insert(id.to_owned());
        self.audit_provider([Some(&provider), None]).await
    }

    async fn provider(&mut self, id: &str) -> Result<Provider> {
        let select = sqlx::query("SELECT * FROM identity_providers WHERE id = $1").bind(id);
        read(&select.fetch_optional(self.sql()).await?.ok_or_else(missing)?, self.key())
    }

    async fn save_provider(
        &mut self,
        id: String,
        input: ProviderInput,
        before: Option<&Provider>,
    ) -> Result<Provider> {
        let ProviderInput { name, issuer, mut sign_in } = input;
        if self.is_name_taken("identity_providers", &name, &id).await? {
            return Err(Error::taken(["name"]));
        }
        if let Some(sign_in) = sign_in.as_mut().filter(|sign_in| sign_in.client_secret == MASK) {
            sign_in.client_secret = before
                .and_then(|before| Some(before.sign_in.as_ref()?.client_secret.clone()))
                .ok_or_else(|| FieldError::new("signIn.clientSecret", FieldCode::NothingToKeep))?;
        }
        sqlx::query(
            "INSERT INTO identity_providers (id, name, name_key, issuer, signs_in, sealed)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, signs_in = $5, sealed = $6",
        )
        .bind(&id)
        .bind(&name)
        .bind(fold(&name))
        .bind(&issuer)
        .bind(i64::from(sign_in.is_some()))
        .bind(self.key().seal(Sealed::Provider, &id, &sign_in))
        .execute(self.sql())
        .await?;
        self.touched.providers.insert(id.clone());
        let provider = Provider { id, name, issuer, sign_in };
        self.audit_provider([before, Some(&provider)]).await?;
        Ok(provider)
    }
}

fn missing() -> Error {
    Error::not_found("identity provider")
}

fn read(row: &AnyRow, key: &Key) -> Result<Provider> {
    let id: String = row.try_get("id")?;
    let sign_in = key.open(Sealed::Provider, &id, row.try_get("sealed")?)?;
    Ok(Provider { id, name: row.try_get("name")?, issuer: row.try_get("issuer")?, sign_in })
}
