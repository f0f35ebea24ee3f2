//! Who is calling, and whether their role is enough.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use http::request::Parts;
use http::{HeaderMap, header};
use toolyard_api::{ProblemCode, Role};
use toolyard_auth::{Caller, Client};

use crate::app::App;
use crate::web::cookies::{BROWSER_MARK, Jar, SESSION};
use crate::web::error::{Error, Result};

pub struct Visitor {
    /// Always present when the endpoint asks for a role.
    pub signed_in: Option<Caller>,
    /// What the answer will set.
    pub cookies: Jar,
    address: IpAddr,
    proxy: Option<IpAddr>,
    browser_mark: Option<String>,
}

impl Visitor {
    pub async fn admit(app: &App, head: &Parts, least: Option<Role>) -> Result<Self> {
        let signed_in = match (bearer(&head.headers), SESSION.read(&head.headers)) {
            (Some(token), _) => app.accounts.caller_with_token(token).await?,
            (None, Some(cookie)) => app.accounts.caller_with_session(cookie).await?,
            (None, None) => None,
        };
        let peer = head.extensions.get::<ConnectInfo<SocketAddr>>();
        let peer = peer.ok_or_else(|| Error::internal("the peer's address is unknown"))?.ip();
        let forwarded = app.proxies.client_behind(peer, &head.headers);
        let visitor = Self {
            signed_in,
            cookies: Jar::default(),
            address: forwarded.unwrap_or(peer),
            proxy: forwarded.map(|_| peer),
            browser_mark: BROWSER_MARK.read(&head.headers).map(str::to_owned),
        };
        if let Some(least) = least
            && visitor.role()? < least
        {
            let detail = format!("This needs the {least:?} role.");
            return Err(Error::new(ProblemCode::Forbidden, detail));
        }
        Ok(visitor)
    }

    pub fn caller(&self) -> Result<&Caller> {
        self.signed_in.as_ref().ok_or_else(|| {
            Error::new(ProblemCode::Unauthenticated, "Sign in, or send a valid bearer token.")
        })
    }

    pub fn role(&self) -> Result<Role> {
        Ok(self.caller()?.user.role)
    }

    pub fn client(&self) -> Client<'_> {
        Client {
            address: self.address,
            proxy: self.proxy,
            browser_mark: self.browser_mark.as_deref(),
        }
    }
}

/// Another scheme, such as Basic, belongs to a proxy in front.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
