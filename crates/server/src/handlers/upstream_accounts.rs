//! Connecting an account at a remote server, saved or not, and disconnecting it.

use std::sync::Arc;

use toolyard_api::endpoint::{
    BeginUpstreamSignIn, CancelUpstreamSignIn, DisconnectAccount, FinishUpstreamSignIn,
    GetSignInOptions, GetUpstreamAccount, GetUpstreamSignIn,
};
use toolyard_api::{
    AccountOf, AccountState, Disconnected, NewUpstreamSignIn, ProblemCode, Role, SignInOptions,
    TestTools, UpstreamAccount, UpstreamSignIn, limits,
};
use toolyard_mcp::{Owner, Target};

use super::{run, test_runs};
use crate::app::App;
use crate::rest::{Call, Visitor};
use crate::upstream_accounts::{places, sign_in};
use crate::web::error::{Error, Result};

pub async fn get(call: Call<GetUpstreamAccount>) -> Result<UpstreamAccount> {
    let target = target(&call.app, &call.visitor, call.input).await?;
    let mut account = UpstreamAccount::default();
    if let Owner::Server(id) = target.owner() {
        account.server_name = call.app.store.server(id).await?.record.name;
    } else if let Some(id) = target.form_of() {
        account.disconnects = call.app.store.count_unfit_grants(id, target.transport()).await?;
    }
    let found = call.app.upstream_accounts.stored(&target, &call.visitor.caller()?.user.id).await?;
    let Some((place, stored)) = found else { return Ok(account) };
    Ok(UpstreamAccount {
        state: match stored.grant.lacking() {
            _ if stored.has_ended => AccountState::Ended,
            [] => AccountState::Connected,
            _ => AccountState::MoreScope,
        },
        issuer: stored.grant.issuer().to_owned(),
        scopes: stored.grant.scopes().to_vec(),
        connected_by: stored.connected_by,
        connected_at: Some(stored.connected_at),
        unsaved: place.server_id.is_none(),
        ..account
    })
}

pub async fn options(call: Call<GetSignInOptions>) -> Result<SignInOptions> {
    let target = target(&call.app, &call.visitor, call.input).await?;
    let provider = call.app.upstreams.provider(&target).await?;
    Ok(SignInOptions { flows: sign_in::flows(&provider, &target) })
}

pub async fn disconnect(call: Call<DisconnectAccount>) -> Result<Disconnected> {
    let target = target(&call.app, &call.visitor, call.input).await?;
    let place = &places(&target, &call.visitor.caller()?.user.id)[0];
    let revoked = call.app.upstream_accounts.disconnect(&target, place).await?;
    Ok(Disconnected { revoked })
}

pub async fn begin(call: Call<BeginUpstreamSignIn>) -> Result<UpstreamSignIn> {
    let NewUpstreamSignIn { server_id, transport, flow, origin } = call.input;
    let target = target(&call.app, &call.visitor, AccountOf { server_id, transport }).await?;
    sign_in::begin(&call.app, call.visitor.caller()?, &target, flow, origin.as_deref()).await
}

pub async fn progress(call: Call<GetUpstreamSignIn>) -> Result<UpstreamSignIn> {
    sign_in::read(&call.app, &call.visitor.caller()?.user, &call.id).await
}

pub async fn finish(call: Call<FinishUpstreamSignIn>) -> Result<UpstreamSignIn> {
    sign_in::finish(&call.app, call.visitor.caller()?, &call.input).await
}

pub async fn cancel(call: Call<CancelUpstreamSignIn>) -> Result<()> {
    let mut change = call.app.store.begin().await?;
    change.cancel_upstream_sign_in(&call.id, &call.visitor.caller()?.user.id).await?;
    Ok(change.commit().await?)
}

async fn target(app: &App, visitor: &Visitor, of: AccountOf) -> Result<Arc<Target>> {
    let (user, AccountOf { server_id, transport }) = (&visitor.caller()?.user, of);
    let target = match transport {
        Some(_) if user.role < Role::Developer => {
            return Err(Error::new(ProblemCode::Forbidden, "A form needs the Developer role."));
        }
        Some(transport) => {
            let timeout_seconds = limits::DEFAULT_TIMEOUT_SECONDS;
            test_runs::target(app, visitor, TestTools { transport, server_id, timeout_seconds })
                .await?
        }
        None => {
            let server = app.store.server(&server_id.unwrap_or_default()).await?;
            run::saved_target(&server.record, Some(&user.id))
        }
    };
    sign_in::check_role(user, &places(&target, &user.id)[0])?;
    Ok(target)
}
