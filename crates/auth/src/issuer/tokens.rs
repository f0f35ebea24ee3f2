//! Trades a code or a refresh token for new tokens, once. Tokens are random text, not JWTs, so
//! revoking one needs no list and Toolyard keeps no signing key.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use toolyard_api::{Actor, ActorKind};
use toolyard_oauth::oauth2::{PkceCodeChallenge, PkceCodeVerifier};
use toolyard_store::{Error, GrantState, Result, acting_as};

use super::{Answer, Issuer, OauthError};
use crate::{digest, is_same, new_token};

/// These let people and secret scanners tell what a leaked token is.
pub const ACCESS_PREFIX: &str = "tya_";
const REFRESH_PREFIX: &str = "tyr_";
pub(super) const CODE_PREFIX: &str = "tyc_";

pub(super) const CODE_LIFETIME: Duration = Duration::from_mins(2);
const ACCESS_LIFETIME: Duration = Duration::from_mins(15);
/// After this the person consents again, and so a provider is asked about them again.
const GRANT_LIFETIME: Duration = Duration::from_hours(30 * 24);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenRequest {
    grant_type: String,
    client_id: String,
    code: String,
    code_verifier: String,
    redirect_uri: Option<String>,
    refresh_token: String,
    resource: Option<String>,
}

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    refresh_token: String,
    scope: String,
}

/// A code or a refresh token: a prefix, its grant's family, a dot and a part of its own.
pub(super) struct Secret(pub String);

impl Secret {
    pub fn first(prefix: &str) -> Self {
        Self(format!("{prefix}{}.{}", new_token(), new_token()))
    }

    fn next(&self) -> Self {
        Self(format!("{REFRESH_PREFIX}{}.{}", self.family(), new_token()))
    }

    fn family(&self) -> &str {
        let rest = self.0.split_once('_').unwrap_or_default().1;
        rest.split_once('.').unwrap_or_default().0
    }

    pub fn family_hash(&self) -> String {
        digest(self.family())
    }

    pub fn hash(&self) -> String {
        digest(&self.0)
    }
}

fn invalid_grant(description: &str) -> OauthError {
    OauthError::new("invalid_grant", description)
}

impl Issuer {
    pub async fn exchange(&self, request: TokenRequest) -> Answer<Tokens> {
        let (given, prefix) = match request.grant_type.as_str() {
            "authorization_code" => (Secret(request.code.clone()), CODE_PREFIX),
            "refresh_token" => (Secret(request.refresh_token.clone()), REFRESH_PREFIX),
            _ => {
                let rule = "The grant_type must be authorization_code or refresh_token.";
                return Ok(Err(OauthError::new("unsupported_grant_type", rule)));
            }
        };
        // Answered before the grant is looked at, since another client's id would end it.
        if request.client_id.is_empty() {
            return Ok(Err(OauthError::new("invalid_client", "Send client_id in the body.")));
        }
        let unknown = || Ok(Err(invalid_grant("The grant is unknown, expired or revoked.")));
        if !given.0.starts_with(prefix) || !self.store.has_grant(&given.family_hash()).await? {
            return unknown();
        }
        let mut change = self.store.begin().await?;
        let Some(grant) = change.grant_of_family(&given.family_hash()).await? else {
            return unknown();
        };
        // Whoever holds a secret that they cannot account for may have stolen it.
        if let Err(error) = check_holder(&request, &given, &grant) {
            change.revoke_grant(&grant.id, None).await?;
            change.commit().await?;
            return Ok(Err(error));
        }
        if request.resource.is_some_and(|named| self.slug_of(&named).as_ref() != Some(&grant.slug))
        {
            return Ok(Err(OauthError::new(
                "invalid_target",
                "The grant is for another resource.",
            )));
        }
        let user = &grant.user;
        let oauth = grant.access.oauth.filter(|oauth| oauth.admits_user(&user.id, user.role));
        if user.disabled || oauth.is_none() {
            return Ok(Err(invalid_grant("This person may no longer use the endpoint.")));
        }
        let (access_token, refresh) = (format!("{ACCESS_PREFIX}{}", new_token()), given.next());
        change.rotate_grant(&grant.id, &refresh.hash(), GRANT_LIFETIME).await?;
        change.add_access_token(&grant.id, &digest(&access_token), ACCESS_LIFETIME).await?;
        change.commit().await?;
        Ok(Ok(Tokens {
            access_token,
            token_type: "Bearer",
            expires_in: ACCESS_LIFETIME.as_secs(),
            refresh_token: refresh.0,
            scope: grant.scope,
        }))
    }

    /// Ends the grant that a token of either kind belongs to (RFC 7009). An unknown one is no error.
    pub async fn revoke(&self, token: &str) -> Result<()> {
        let family_hash = Secret(token.to_owned()).family_hash();
        let mut id = self.store.access_token(&digest(token)).await?.map(|token| token.grant_id);
        if id.is_none() && !self.store.has_grant(&family_hash).await? {
            return Ok(());
        }
        let mut change = self.store.begin().await?;
        if id.is_none() {
            id = change.grant_of_family(&family_hash).await?.map(|grant| grant.id);
        }
        if let Some(id) = id {
            let client = Actor::new(ActorKind::Client, "");
            Error::unless_missing(acting_as(client, change.revoke_grant(&id, None)).await)?;
        }
        change.commit().await
    }
}

fn check_holder(
    request: &TokenRequest,
    given: &Secret,
    grant: &GrantState,
) -> Result<(), OauthError> {
    let fault = if !is_same(&given.hash(), &grant.secret_hash) {
        "This was used before, so the grant is revoked."
    } else if request.client_id != grant.client_id {
        "The grant is another client's."
    } else if request.redirect_uri.as_ref().is_some_and(|uri| *uri != grant.redirect_uri) {
        "The redirect_uri is not the one that the code was sent to."
    } else if grant.challenge.as_ref().is_some_and(|own| !answers(&request.code_verifier, own)) {
        "The code_verifier is wrong."
    } else {
        return Ok(());
    };
    Err(invalid_grant(fault))
}

fn answers(verifier: &str, challenge: &str) -> bool {
    // The library panics at any other length.
    (43..=128).contains(&verifier.len()) && {
        let verifier = PkceCodeVerifier::new(verifier.to_owned());
        is_same(PkceCodeChallenge::from_code_verifier_sha256(&verifier).as_str(), challenge)
    }
}
