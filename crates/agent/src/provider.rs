//! One chat completion from an OpenAI-compatible server, with bounded retries and a bounded reply.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use async_openai::Client;
use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use reqwest::{Response, Url, redirect};
use secrecy::SecretString;
use serde::de::IgnoredAny;
use tokio::time::Instant;
use toolyard_api::{AgentStep, Failure, FailureCode, RawJson, Stage};

use crate::failure;
use crate::reply::Reply;
use crate::request::Request;

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A caller is told of a longer delay rather than kept waiting.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const REPLY_BYTES: usize = 8 << 20;
const COMPLETIONS: &str = "/chat/completions";

/// A model and the way to it.
pub struct Provider {
    client: Client<Address>,
    model: String,
}

/// Stands in for the library's own configuration, which reads `OPENAI_*` and has a default host.
struct Address {
    base: Url,
    headers: HeaderMap,
    /// The library asks for it, but sends only `headers`.
    no_key: SecretString,
}

/// A request that failed.
#[derive(Debug, thiserror::Error)]
#[error("{failure}")]
struct Setback {
    failure: Box<Failure>,
    may_pass: bool,
    /// The delay that the provider asked for.
    wait: Option<Duration>,
}

impl Provider {
    /// `authorization` is the whole value of that header.
    pub fn new(base_url: &str, model: &str, authorization: Option<&str>) -> Result<Self, Failure> {
        let unusable = |what: &str| {
            let message = format!("The model's {what} cannot be used.");
            Failure::new(Stage::Model, FailureCode::Network, message)
        };
        let base = Url::parse(base_url).map_err(|_| unusable("base URL"))?;
        let mut headers = HeaderMap::new();
        if let Some(value) = authorization {
            let mut value = HeaderValue::from_str(value).map_err(|_| unusable("API key"))?;
            value.set_sensitive(true);
            headers.insert(header::AUTHORIZATION, value);
        }
        let http = http_client()?;
        let address = Address { base, headers, no_key: SecretString::default() };
        // This also takes the place of the library's retries.
        let service = tower::service_fn({
            let http = http.clone();
            move |request| exchange(http.clone(), request)
        });
        let client = Client::build(http, address).with_http_service(service);
        Ok(Self { client, model: model.to_owned() })
    }

    /// Asking again is safe: a completion has no effects of its own.
    pub(crate) async fn complete(
        &self,
        request: &Request<'_>,
        deadline: Instant,
        tell: &(dyn Fn(AgentStep) + Sync),
    ) -> Result<Reply, Failure> {
        let mut attempt = 1;
        loop {
            let completion: Result<RawJson, _> =
                self.client.chat().create_byot(request.for_model(&self.model)).await;
            let Setback { failure, may_pass, wait } = match completion {
                Ok(completion) => return Reply::read(completion.get()),
                Err(error) => error.into(),
            };
            let pause = wait.unwrap_or(FIRST_PAUSE * 2_u32.pow(attempt - 1));
            let has_time = pause <= LONGEST_PAUSE && Instant::now() + pause < deadline;
            if !may_pass || attempt == ATTEMPTS || !has_time {
                return Err(*failure);
            }
            let wait_ms = pause.as_millis() as u32;
            tell(AgentStep::Retrying { code: failure.code, reason: failure.message, wait_ms });
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }
}

/// Made on first use, since loading the system's certificates takes time and memory.
fn http_client() -> Result<reqwest::Client, Failure> {
    static CLIENT: OnceLock<Result<reqwest::Client, Failure>> = OnceLock::new();
    let build = || {
        reqwest::Client::builder()
            .user_agent(concat!("toolyard/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .build()
            .map_err(failure::network)
    };
    CLIENT.get_or_init(build).clone()
}

/// Hands the library only whole, valid JSON. It would read a body of any size, and write one that
/// it cannot parse to the log.
async fn exchange(
    http: reqwest::Client,
    request: HttpRequestFactory,
) -> Result<Response, OpenAIError> {
    let sent = http.execute(request.build().await?).await;
    let mut response = sent.map_err(|error| Setback::passing(failure::network(error)))?;
    let (status, wait) = (response.status(), asked_delay(response.headers()));
    let body = read(&mut response).await;
    if !status.is_success() {
        let body = body.unwrap_or_default();
        let failure = failure::status(status, wait, &body).into();
        return Err(Setback { failure, may_pass: may_pass(status, &body), wait }.into());
    }
    let body = body?;
    match serde_json::from_str::<IgnoredAny>(&body) {
        Ok(_) => Ok(http::Response::new(body).into()),
        Err(error) if error.is_eof() => Err(Setback::broken_off().into()),
        Err(_) => Err(Setback::lasting(failure::unreadable(&body)).into()),
    }
}

async fn read(response: &mut Response) -> Result<String, Setback> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| Setback::broken_off())? {
        if body.len() + chunk.len() > REPLY_BYTES {
            return Err(Setback::lasting(failure::too_large(REPLY_BYTES)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').to_owned())
}

fn may_pass(status: StatusCode, body: &str) -> bool {
    match status {
        // OpenAI answers so when the account is out of credit.
        StatusCode::TOO_MANY_REQUESTS => !body.contains("insufficient_quota"),
        StatusCode::REQUEST_TIMEOUT => true,
        StatusCode::NOT_IMPLEMENTED => false,
        _ => status.is_server_error(),
    }
}

fn asked_delay(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |text: &str| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let precise = text("retry-after-ms").and_then(seconds).map(|delay| delay / 1_000);
    precise.or_else(|| text("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
}

impl Setback {
    fn passing(failure: Failure) -> Self {
        Self { failure: failure.into(), may_pass: true, wait: None }
    }

    fn lasting(failure: Failure) -> Self {
        Self { may_pass: false, ..Self::passing(failure) }
    }

    fn broken_off() -> Self {
        Self::passing(failure::cut_off("on its way from the provider"))
    }
}

impl From<Setback> for OpenAIError {
    fn from(setback: Setback) -> Self {
        Self::Boxed(Box::new(setback))
    }
}

impl From<OpenAIError> for Setback {
    fn from(error: OpenAIError) -> Self {
        let unexpected = || Self::lasting(failure::unreadable(""));
        match error {
            OpenAIError::Boxed(error) => error.downcast().map_or_else(|_| unexpected(), |own| *own),
            OpenAIError::Reqwest(error) => Self::lasting(failure::network(error)),
            _ => unexpected(),
        }
    }
}

impl Config for Address {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    /// People paste the base with a last slash, or the whole address. A query stays at the end.
    fn url(&self, path: &str) -> String {
        let base = self.base.path().trim_end_matches('/');
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", base.strip_suffix(COMPLETIONS).unwrap_or(base)));
        url.into()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.base.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.no_key
    }
}
