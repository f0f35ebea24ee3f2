//! An HTTP client with bounds on time, size and redirects, which can refuse private addresses.

use std::error::Error as _;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::header::{ACCEPT, LOCATION};
use http::{HeaderValue, Method, StatusCode};
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, RequestBuilder, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::{Position, Url};

use crate::address::{is_private, literal};
use crate::trusted::is_trusted;

const TIMEOUT: Duration = Duration::from_secs(10);
const BODY_BYTES: usize = 1 << 20;
const REDIRECTS: usize = 3;
const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// Where a client may connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// For addresses that a stranger supplied. It uses no proxy, since a proxy would resolve names
    /// out of the guard's sight. The operator may exempt hosts: see [`crate::trust_hosts`].
    Public,
    /// For addresses that an admin chose, private ones included.
    Anywhere,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0} is not an HTTP address")]
    Url(String),
    #[error("{0} is a private address")]
    Private(String),
    #[error("no answer came within {} seconds", TIMEOUT.as_secs())]
    Timeout,
    #[error("the answer is larger than {BODY_BYTES} bytes")]
    TooLarge,
    #[error("the answer redirects too often, or away from HTTPS")]
    Redirect,
    #[error("the answer is HTTP {0}")]
    Status(StatusCode),
    #[error("the answer is not the expected JSON: {0}")]
    Json(String),
    #[error("{0}")]
    Network(String),
    /// The guarded client got no answer, where the proxy might have.
    #[error(
        "{cause} (Toolyard reaches {host} directly, not through a proxy, unless --oauth-hosts names it)"
    )]
    Direct { host: String, cause: Box<Error> },
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Timeout;
        }
        let error = error.without_url();
        let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let root = root.unwrap_or(&error);
        root.downcast_ref().cloned().unwrap_or_else(|| Self::Network(root.to_string()))
    }
}

/// Clones share their connections. It is what the `oauth2` crate's `request_async` takes.
#[derive(Clone, Debug)]
pub struct Http {
    reach: Reach,
    /// One for each reach. Built on first use, since loading the system's roots takes a while.
    clients: Arc<[OnceLock<Result<Client, Error>>; 2]>,
}

impl Http {
    pub fn new(reach: Reach) -> Self {
        Self { reach, clients: Arc::default() }
    }

    /// Reads a JSON document. Anything but 200 is an error.
    pub async fn get_json<T: DeserializeOwned>(&self, url: &Url) -> Result<T, Error> {
        let response = self.get(url).await?;
        if response.status() != StatusCode::OK {
            return Err(Error::Status(response.status()));
        }
        serde_json::from_slice(response.body()).map_err(|why| Error::Json(why.to_string()))
    }

    /// Follows redirects, guarding each.
    pub async fn get(&self, url: &Url) -> Result<HttpResponse, Error> {
        let mut url = url.clone();
        for _ in 0..=REDIRECTS {
            let response = self.exchange(Method::GET, &url, |get| get.header(ACCEPT, JSON)).await?;
            let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
            let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                return Ok(response);
            };
            let next = url.join(location).map_err(|_| Error::Url(location.into()))?;
            if url.scheme() == "https" && next.scheme() != "https" {
                break;
            }
            url = next;
        }
        Err(Error::Redirect)
    }

    /// Follows no redirect.
    pub async fn post_json(&self, url: &Url, body: &impl Serialize) -> Result<HttpResponse, Error> {
        self.exchange(Method::POST, url, |post| post.header(ACCEPT, JSON).json(body)).await
    }

    /// Follows no redirect, so credentials go only where they were addressed.
    pub async fn send(&self, request: HttpRequest) -> Result<HttpResponse, Error> {
        let (head, body) = request.into_parts();
        let url = head.uri.to_string();
        let url = Url::parse(&url).map_err(|_| Error::Url(url))?;
        self.exchange(head.method, &url, |request| request.headers(head.headers).body(body)).await
    }

    async fn exchange(
        &self,
        method: Method,
        url: &Url,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<HttpResponse, Error> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::Url(url.to_string()));
        }
        let reach = if is_trusted(url) { Reach::Anywhere } else { self.reach };
        // An address in the URL never passes through the resolver.
        if let Some(address) = literal(url)
            && reach == Reach::Public
            && is_private(address)
        {
            return Err(Error::Private(address.to_string()));
        }
        let client = self.clients[reach as usize].get_or_init(|| build(reach));
        let request = fill(client.as_ref().map_err(Error::clone)?.request(method, url.clone()));
        read(request).await.map_err(|cause| match cause {
            Error::Timeout | Error::Network(_) | Error::Private(_) if reach == Reach::Public => {
                let host = url[Position::BeforeHost..Position::AfterPort].to_owned();
                Error::Direct { host, cause: cause.into() }
            }
            cause => cause,
        })
    }
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Error;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, Error>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

fn build(reach: Reach) -> Result<Client, Error> {
    let builder = Client::builder()
        .user_agent(concat!("toolyard/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .pool_max_idle_per_host(0)
        .timeout(TIMEOUT);
    let builder = match reach {
        Reach::Public => builder.no_proxy().dns_resolver(Arc::new(PublicNames)),
        Reach::Anywhere => builder,
    };
    Ok(builder.build()?)
}

async fn read(request: RequestBuilder) -> Result<HttpResponse, Error> {
    let mut response = request.send().await?;
    let mut whole = HttpResponse::default();
    *whole.status_mut() = response.status();
    *whole.headers_mut() = std::mem::take(response.headers_mut());
    while let Some(chunk) = response.chunk().await? {
        if whole.body().len() + chunk.len() > BODY_BYTES {
            return Err(Error::TooLarge);
        }
        whole.body_mut().extend_from_slice(&chunk);
    }
    Ok(whole)
}

/// Checks the very addresses that are then connected to, so a name cannot change in between.
struct PublicNames;

impl Resolve for PublicNames {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if found.iter().any(|address| is_private(address.ip())) {
                return Err(Error::Private(name.as_str().into()).into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}
