//! One sign-in at a remote server's provider, from its start to the grant that it leaves.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use toolyard_api::placeholder::{self, Part};
use toolyard_api::{
    Actor, Failure, FailureCode, OAuthSettings, ProblemCode, Role, SignInCallback, SignInFlow,
    UPSTREAM_CALLBACK, UpstreamSignIn, User,
};
use toolyard_auth::Caller;
use toolyard_mcp::oauth::{self, Consent, Device, Grant, Identity, Provider, Request};
use toolyard_mcp::{Secrets, Target};
use toolyard_store::{Place, UPSTREAM_SIGN_IN_LIFETIME, acting_as};
use url::Url;

use super::places;
use crate::app::App;
use crate::vault::Vault;
use crate::web::error::{Error, Result};
use crate::web::site::Site;

pub const CLIENT_METADATA_PATH: &str = "/upstream/client.json";
/// How soon a device sign-in that was cancelled stops polling.
const CANCEL_CHECK: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
struct Attempt {
    actor: Actor,
    place: Place,
    consent: Option<Consent>,
    shown: UpstreamSignIn,
}

/// The flows that both the provider and the server's settings allow.
pub fn flows(provider: &Provider, target: &Target) -> Vec<SignInFlow> {
    let has_secret =
        target.transport().oauth().is_some_and(|oauth| !oauth.client_secret.is_empty());
    // A client's own token is no person's account.
    let own =
        (has_secret && !target.transport().is_personal()).then_some(SignInFlow::ClientCredentials);
    let all = [SignInFlow::Browser, SignInFlow::Device].into_iter().chain(own);
    all.filter(|flow| provider.offers(*flow)).collect()
}

pub async fn begin(
    app: &Arc<App>,
    caller: &Caller,
    target: &Target,
    flow: SignInFlow,
    origin: Option<&str>,
) -> Result<UpstreamSignIn> {
    let user = &caller.user;
    let place = places(target, &user.id).swap_remove(0);
    let redirect = redirect(&app.site, origin);
    let request = prepare(app, user, target, &place, flow, &redirect).await?;
    let mut attempt = Attempt {
        actor: caller.actor.clone(),
        place,
        consent: None,
        shown: UpstreamSignIn::default(),
    };
    match flow {
        SignInFlow::Browser => {
            let (url, consent) = request.consent(redirect)?;
            let ticket = ticket(caller, &consent.state);
            (attempt.shown.url, attempt.consent) = (Some(url.into()), Some(consent));
            keep(app, user, Some(&ticket), &mut attempt).await?;
            Ok(attempt.shown)
        }
        SignInFlow::Device => {
            let device = request.device().await?;
            attempt.shown.url = Some(device.url.to_string());
            attempt.shown.user_code = Some(device.user_code().to_owned());
            keep(app, user, None, &mut attempt).await?;
            let shown = attempt.shown.clone();
            tokio::spawn(poll(app.clone(), user.clone(), attempt, device));
            Ok(shown)
        }
        SignInFlow::ClientCredentials => {
            let grant = request.client_credentials().await?;
            keep(app, user, None, &mut attempt).await?;
            conclude(app, user, attempt, Ok(grant)).await
        }
    }
}

pub async fn read(app: &App, user: &User, id: &str) -> Result<UpstreamSignIn> {
    Ok(attempt(app, user, id).await?.shown)
}

/// Only the console session that began a sign-in can finish it, and only once.
pub async fn finish(app: &App, caller: &Caller, given: &SignInCallback) -> Result<UpstreamSignIn> {
    let mut change = app.store.begin().await?;
    let id = change.claim_upstream_sign_in(&ticket(caller, &given.state)).await?;
    change.commit().await?;
    let mut attempt = attempt(app, &caller.user, &id.ok_or_else(unknown)?).await?;
    check_role(&caller.user, &attempt.place)?;
    let outcome = attempt.consent.take().ok_or_else(unknown)?.finish(given).await;
    conclude(app, &caller.user, attempt, outcome).await
}

/// Viewers manage only an account that is their own.
pub fn check_role(user: &User, place: &Place) -> Result<()> {
    if user.role < Role::Developer && (place.server_id.is_none() || place.person.is_none()) {
        return Err(Error::new(ProblemCode::Forbidden, "This needs the Developer role."));
    }
    Ok(())
}

/// Providers fetch this with no credential.
pub async fn client_metadata(State(app): State<Arc<App>>) -> Json<serde_json::Value> {
    Json(oauth::client_metadata(
        &below(&app.site, CLIENT_METADATA_PATH),
        &redirect(&app.site, None),
    ))
}

pub(super) async fn client_secret(
    vault: &Vault,
    settings: &OAuthSettings,
) -> Result<Option<String>, Failure> {
    let mut secret = String::new();
    for part in placeholder::parse(&settings.client_secret).unwrap_or_default() {
        match part {
            Part::Text(text) => secret += text,
            // Validation refuses it here.
            Part::Env(_) => {}
            _ => secret += vault.resolve(part).await?.value.expose_secret().trim(),
        }
    }
    Ok(Some(secret).filter(|secret| !secret.is_empty()))
}

async fn prepare(
    app: &App,
    user: &User,
    target: &Target,
    place: &Place,
    flow: SignInFlow,
    redirect: &Url,
) -> Result<Request> {
    let settings = target.transport().oauth().cloned().unwrap_or_default();
    let provider = app.upstreams.provider(target).await?;
    if !flows(&provider, target).contains(&flow) {
        let message = "The provider, with this server's settings, has no such way to sign in.";
        return Err(oauth::failure(FailureCode::Provider, message).into());
    }
    let mut entered = None;
    if !settings.client_id.is_empty() {
        check_issuer(app, place, &settings.client_id, provider.issuer()).await?;
        entered = Some((settings.client_id.clone(), client_secret(&app.vault, &settings).await?));
    }
    // The document lists only the public address to come back to.
    let is_listed = app.site.is_https() && *redirect == self::redirect(&app.site, None);
    let document = is_listed.then(|| below(&app.site, CLIENT_METADATA_PATH));
    let identity = Identity { entered, document, redirect: redirect.clone() };
    let client = provider.identify(&identity, flow).await?;
    let earlier = app.upstream_accounts.stored(target, &user.id).await?;
    let earlier = earlier.as_ref().map(|(_, stored)| &stored.grant);
    Ok(Request::new(provider, client, &settings.scopes, earlier))
}

/// A server that names another provider must not get the secret of a client at the first.
async fn check_issuer(app: &App, place: &Place, client: &str, issuer: &str) -> Result<()> {
    let mut change = app.store.begin().await?;
    let pinned = change.pin_issuer(place, client, issuer).await?;
    change.commit().await?;
    if pinned == issuer {
        return Ok(());
    }
    let message = format!("The client ID belongs to {pinned}, but the server now names {issuer}.");
    Err(oauth::failure(FailureCode::ClientNeeded, message).about(issuer).into())
}

async fn keep(app: &App, user: &User, ticket: Option<&str>, attempt: &mut Attempt) -> Result<()> {
    let mut change = app.store.begin().await?;
    attempt.shown.id = change.begin_upstream_sign_in(&user.id, ticket, attempt).await?;
    Ok(change.commit().await?)
}

async fn attempt(app: &App, user: &User, id: &str) -> Result<Attempt> {
    let mut attempt: Attempt =
        app.store.upstream_sign_in(id, &user.id).await?.ok_or_else(unknown)?;
    id.clone_into(&mut attempt.shown.id);
    Ok(attempt)
}

async fn poll(app: Arc<App>, user: User, attempt: Attempt, device: Device) {
    let cancelled = async {
        // An outage of the database cancels nothing.
        let stored = || app.store.upstream_sign_in::<Attempt>(&attempt.shown.id, &user.id);
        while !matches!(stored().await, Ok(None)) {
            tokio::time::sleep(CANCEL_CHECK).await;
        }
    };
    let outcome = tokio::select! {
        outcome = device.finish(UPSTREAM_SIGN_IN_LIFETIME) => outcome,
        () = cancelled => return,
    };
    // No one waits for this, and a fault has been logged.
    let _ = conclude(&app, &user, attempt, outcome).await;
}

async fn conclude(
    app: &App,
    user: &User,
    mut attempt: Attempt,
    outcome: Result<Grant, Failure>,
) -> Result<UpstreamSignIn> {
    let mut change = app.store.begin().await?;
    attempt.shown.finished = true;
    attempt.shown.failure = match outcome {
        Ok(grant) => {
            // A device sign-in ends in a task of its own, after the call that began it.
            let put = change.put_upstream_grant(&attempt.place, &grant, &user.username);
            match acting_as(attempt.actor.clone(), put).await {
                Err(toolyard_store::Error::Refused(problem)) => {
                    Some(oauth::failure(FailureCode::Provider, problem.detail))
                }
                stored => stored.map(|()| None)?,
            }
        }
        Err(failure) => Some(failure),
    };
    if !change.update_upstream_sign_in(&attempt.shown.id, &attempt).await? {
        return Err(unknown());
    }
    change.commit().await?;
    Ok(attempt.shown)
}

fn ticket(caller: &Caller, state: &str) -> String {
    format!("{}/{}/{state}", caller.user.id, caller.session_hash().unwrap_or_default())
}

/// A session's cookie goes only to the host that set it, and `localhost` is not `127.0.0.1`.
fn redirect(site: &Site, origin: Option<&str>) -> Url {
    let path = format!("/{UPSTREAM_CALLBACK}");
    let origin = origin.and_then(|origin| Url::parse(origin).ok());
    let origin = origin
        .filter(|url| toolyard_oauth::is_loopback_host(url) && toolyard_oauth::is_secure(url));
    let own = origin.and_then(|url| url.join(&format!("{}{path}", site.base_path())).ok());
    own.unwrap_or_else(|| below(site, &path))
}

fn below(site: &Site, path: &str) -> Url {
    format!("{site}{path}").parse().expect("a plain path keeps an address valid")
}

fn unknown() -> Error {
    let detail = "This sign-in has expired, was used already, or began in another session.";
    Error::new(ProblemCode::NotFound, detail)
}
