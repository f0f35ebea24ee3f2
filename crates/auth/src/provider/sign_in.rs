//! Console sign-in through a provider: OpenID Connect's code flow, with PKCE.

use std::net::IpAddr;
use std::time::Duration;

use jsonwebtoken::get_current_timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolyard_api::{
    Actor, ActorKind, Problem, ProblemCode, Provider, ProviderChoice, ProviderSignIn, SignInFault,
    limits,
};
use toolyard_oauth::oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
    BasicTokenType,
};
use toolyard_oauth::oauth2::url::Url;
use toolyard_oauth::oauth2::{
    self, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet,
    EndpointSet, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope,
    StandardRevocableToken, StandardTokenResponse, TokenResponse, TokenUrl, http,
};
use toolyard_oauth::{Http, Metadata, discover_openid};
use toolyard_store::{Error, Identity, Result, Store, acting_as};

use super::{Claims, Keys, role_from};
use crate::sign_in::add_session;
use crate::{digest, is_same, new_token, source_of};

/// How long the browser keeps the state of a sign-in.
pub const SIGN_IN_LIFETIME: Duration = Duration::from_mins(15);

pub struct ProviderSignIns {
    pub store: Store,
    pub http: Http,
    /// Where providers send the browser back to.
    pub redirect_uri: Url,
}

/// The query that a provider sends the browser back with.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

pub struct Returned {
    pub return_to: String,
    /// The new session's cookie.
    pub session: Result<String, SignInFault>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    provider_id: String,
    verifier: PkceCodeVerifier,
    nonce: String,
    return_to: String,
}

#[derive(Debug, Serialize, Deserialize)]
struct IdToken {
    id_token: String,
}

impl oauth2::ExtraTokenFields for IdToken {}

type Client<Set> = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdToken, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    Set,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    Set,
>;

impl ProviderSignIns {
    /// Gives where the browser goes, and the state, which it must bring back in a cookie too.
    pub async fn begin(&self, choice: ProviderChoice, from: IpAddr) -> Result<(Url, String)> {
        let provider = self.store.provider(&choice.provider_id).await?;
        let (settings, _, client) = self.client(&provider).await.map_err(|cause| {
            tracing::warn!(provider.issuer, cause, "a sign-in cannot begin");
            Problem::new(ProblemCode::ProviderUnavailable, "The backend's log has the cause.")
        })?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (state, nonce) = (new_token(), new_token());
        let (url, _) = client
            .authorize_url(|| CsrfToken::new(state.clone()))
            .add_scopes(settings.scopes.iter().cloned().map(Scope::new))
            .add_extra_param("nonce", &nonce)
            .set_pkce_challenge(challenge)
            .url();
        let ProviderChoice { provider_id, return_to } = choice;
        let pending = Pending { provider_id, verifier, nonce, return_to };
        let mut change = self.store.begin().await?;
        change.add_pending_sign_in(&digest(&state), &source_of(from), &pending).await?;
        change.commit().await?;
        Ok((url, state))
    }

    /// Without `cookie`, a stranger could have this browser finish a sign-in of their own.
    pub async fn finish(&self, callback: Callback, cookie: Option<&str>) -> Result<Returned> {
        let mut pending = None::<Pending>;
        if cookie.is_some_and(|cookie| is_same(cookie, &callback.state)) {
            let mut change = self.store.begin().await?;
            pending = change.take_pending_sign_in(&digest(&callback.state)).await?;
            change.commit().await?;
        }
        let Some(mut pending) = pending else {
            return Ok(Returned { return_to: String::new(), session: Err(SignInFault::Stale) });
        };
        let return_to = std::mem::take(&mut pending.return_to);
        let provider = Error::unless_missing(self.store.provider(&pending.provider_id).await)?;
        let session = match (provider, callback.error.as_deref()) {
            (None, _) => Err(SignInFault::Stale),
            (_, Some("access_denied")) => Err(SignInFault::Declined),
            (Some(provider), _) => match self.identify(&provider, pending, callback).await {
                Ok(identity) => self.start_session(identity).await?,
                Err(cause) => {
                    tracing::warn!(provider.issuer, cause, "a sign-in failed");
                    Err(SignInFault::Provider)
                }
            },
        };
        Ok(Returned { return_to, session })
    }

    async fn start_session(&self, identity: Identity) -> Result<Result<String, SignInFault>> {
        let mut change = self.store.begin().await?;
        let provider = Actor::new(ActorKind::Provider, &identity.issuer);
        let user = acting_as(provider, change.user_of(identity)).await?;
        if user.disabled {
            return Ok(Err(SignInFault::Disabled));
        }
        add_session(change, &user.id).await.map(Ok)
    }

    async fn identify(
        &self,
        provider: &Provider,
        pending: Pending,
        callback: Callback,
    ) -> Result<Identity, String> {
        let (settings, metadata, client) = self.client(provider).await?;
        let Callback { code, iss, error, error_description, .. } = callback;
        let code = code.ok_or_else(|| format!("it answered {error:?}: {error_description:?}"))?;
        if !metadata.accepts_callback(iss.as_deref()) {
            return Err(format!("the callback names the issuer {iss:?}"));
        }
        let exchange = client.exchange_code(AuthorizationCode::new(code));
        let tokens = exchange.set_pkce_verifier(pending.verifier).request_async(&self.http).await;
        let tokens = tokens.map_err(|error| match error {
            RequestTokenError::Request(cause) => format!("the token request failed: {cause}"),
            RequestTokenError::Parse(..) => "the token answer holds no ID token".to_owned(),
            other => other.to_string(),
        })?;
        let keys = Keys::new(self.http.clone(), provider.issuer.clone());
        let verified = keys.verify(&tokens.extra_fields().id_token).await;
        let (verified, mut claims) = verified.map_err(|fault| fault.english())?;
        let timely = verified.check(&settings.client_id, get_current_timestamp());
        timely.map_err(|fault| fault.english())?;
        if text(&claims, "nonce") != Some(&pending.nonce)
            || text(&claims, "azp").is_some_and(|party| party != settings.client_id)
        {
            return Err("the ID token is for another sign-in".to_owned());
        }
        // Some providers keep all but the subject out of the ID token.
        let lacks_role =
            !settings.role_claim.is_empty() && !claims.contains_key(&settings.role_claim);
        if let Some(url) = metadata.userinfo_endpoint.as_ref()
            && (lacks_role || !claims.contains_key("email"))
        {
            let mut more = self.user_info(url, tokens.access_token().secret()).await?;
            if text(&more, "sub") != Some(&verified.subject) {
                return Err("the user info is another person's".to_owned());
            }
            more.append(&mut claims);
            claims = more;
        }
        // Cognito writes this claim as a string.
        let is_disowned = claims.get("email_verified").is_some_and(|v| v == false || v == "false");
        let email = text(&claims, "email").filter(|_| !is_disowned);
        let name = email.or(text(&claims, "preferred_username")).or(text(&claims, "name"));
        Ok(Identity {
            issuer: provider.issuer.clone(),
            name: name.unwrap_or(&verified.subject).to_owned(),
            email: email.filter(|email| email.len() <= limits::SUBJECT).map(String::from),
            role: role_from(settings, &claims),
            subject: verified.subject,
        })
    }

    async fn user_info(&self, url: &Url, token: &str) -> Result<Claims, String> {
        let request = http::Request::get(url.as_str())
            .header(http::header::AUTHORIZATION, format!("Bearer {token}"))
            .body(Vec::new());
        let response = self.http.send(request.map_err(|error| error.to_string())?).await;
        let response = response.map_err(|error| format!("the user info failed: {error}"))?;
        let claims = serde_json::from_slice(response.body()).ok();
        claims.filter(|_| response.status().is_success()).ok_or_else(|| {
            format!("the user info is HTTP {} and holds no claims", response.status())
        })
    }

    async fn client<'a>(
        &self,
        provider: &'a Provider,
    ) -> Result<(&'a ProviderSignIn, Metadata, Client<EndpointSet>), String> {
        let settings = provider.sign_in.as_ref().ok_or("it is not set up for sign-in")?;
        let metadata = discover_openid(&self.http, &provider.issuer).await;
        let metadata = metadata.map_err(|error| error.to_string())?;
        let endpoints =
            metadata.authorization_endpoint.clone().zip(metadata.token_endpoint.clone());
        let (authorization, token) = endpoints.ok_or("it does not offer the code flow")?;
        let mut client = Client::<EndpointNotSet>::new(ClientId::new(settings.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(authorization))
            .set_token_uri(TokenUrl::from_url(token))
            .set_redirect_uri(RedirectUrl::from_url(self.redirect_uri.clone()));
        if !settings.client_secret.is_empty() {
            client = client.set_client_secret(ClientSecret::new(settings.client_secret.clone()));
        }
        let methods = &metadata.token_endpoint_auth_methods_supported;
        if !methods.is_empty() && !methods.iter().any(|method| method == "client_secret_basic") {
            client = client.set_auth_type(AuthType::RequestBody);
        }
        Ok((settings, metadata, client))
    }
}

fn text<'a>(claims: &'a Claims, name: &str) -> Option<&'a str> {
    claims.get(name).and_then(Value::as_str)
}
