//! Secrets. No answer here holds a value.

use toolyard_api::endpoint::{CreateSecret, DeleteSecret, ListSecrets, UpdateSecret};
use toolyard_api::{Secret, SecretList};

use crate::rest::Call;
use crate::web::error::Result;

pub async fn list(call: Call<ListSecrets>) -> Result<SecretList> {
    Ok(SecretList { items: call.app.store.secrets().await? })
}

pub async fn create(call: Call<CreateSecret>) -> Result<Secret> {
    let mut change = call.app.store.begin().await?;
    let secret = change.create_secret(call.input).await?;
    change.commit().await?;
    Ok(secret)
}

pub async fn update(call: Call<UpdateSecret>) -> Result<Secret> {
    let mut change = call.app.store.begin().await?;
    let secret = change.update_secret(&call.id, call.input).await?;
    change.commit().await?;
    Ok(secret)
}

pub async fn delete(call: Call<DeleteSecret>) -> Result<()> {
    let mut change = call.app.store.begin().await?;
    change.delete_secret(&call.id).await?;
    change.commit().await?;
    Ok(())
}
