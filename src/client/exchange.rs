//! One HTTP exchange, the same for every endpoint.

use gloo_net::http::{RequestBuilder, Response};
use js_sys::{Reflect, Uint8Array};
use leptos_router::location::Url;
use toolyard_api::endpoint::{Method, Spec};
use toolyard_api::{Feature, LogLine, NDJSON, Problem, ProblemCode, Progress, RawJson};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStreamDefaultReader};

use super::{Outcome, early, expiry, unreadable};
use crate::json::Json;
use crate::{backend, page};

const NOTHING: &str = "null";
/// How [`Progress::Done`] begins when it is written without spaces.
const DONE: &str = r#"{"done":"#;

pub struct Call<'a> {
    pub spec: Spec,
    pub id: Option<&'a str>,
    /// JSON text.
    pub input: String,
    /// The body, in place of the input.
    pub file: Option<&'a [u8]>,
    pub on_log: Option<&'a dyn Fn(LogLine)>,
}

impl Call<'_> {
    /// Gives the reply as JSON text.
    pub async fn run(&self) -> Outcome<String> {
        if self.spec.method == Method::Get
            && let Some(reply) = early::reply(&self.url()).await
        {
            return Ok(reply);
        }
        loop {
            match self.attempt().await {
                // A call refused at the door has not run, so it is safe to make again.
                Err(problem) if self.is_cured_by_signing_in(&problem) => {
                    expiry::signed_in_again().await
                }
                outcome => return outcome,
            }
        }
    }

    fn is_cured_by_signing_in(&self, problem: &Problem) -> bool {
        problem.code == ProblemCode::Unauthenticated
            && self.spec.role.is_some()
            && backend::offers(Feature::SignIn)
    }

    async fn attempt(&self) -> Outcome<String> {
        let mut abort = AbortOnDrop(AbortController::new().ok());
        let accept = match self.on_log {
            Some(_) if self.spec.streams => &format!("{NDJSON}, application/json"),
            _ => "application/json",
        };
        let request = RequestBuilder::new(&self.url())
            .method(self.spec.method.into())
            .header("Accept", accept)
            .abort_signal(abort.0.as_ref().map(AbortController::signal).as_ref());
        let request = if let Some(file) = self.file {
            request.header("Content-Type", "application/octet-stream").body(Uint8Array::from(file))
        } else if self.spec.method == Method::Get || self.input == NOTHING {
            request.build()
        } else {
            request.header("Content-Type", "application/json").body(&self.input)
        };
        let response = request.map_err(no_answer)?.send().await.map_err(no_answer)?;
        let outcome = self.read(&response).await;
        abort.0 = None;
        outcome
    }

    fn url(&self) -> String {
        // Only the path is taken, so that the address cannot name another origin.
        let api = page::resolve(&page::meta("toolyard-api")).map(|url| url.pathname());
        let path = self.spec.path.replace("{id}", &Url::escape(self.id.unwrap_or_default()));
        let query =
            if self.spec.method == Method::Get { query_string(&self.input) } else { String::new() };
        format!("/{}/{path}{query}", api.unwrap_or_default().trim_matches('/'))
    }

    async fn read(&self, response: &Response) -> Outcome<String> {
        let media_type = response.headers().get("Content-Type").unwrap_or_default();
        if let Some(on_log) = self.on_log.filter(|_| media_type.starts_with(NDJSON)) {
            return read_progress(response, on_log).await;
        }
        let text = response.text().await.map_err(no_answer)?;
        if response.ok() {
            return Ok(if text.is_empty() { NOTHING.to_owned() } else { text });
        }
        // A proxy in between answers with a page of its own.
        let problem = serde_json::from_str(&text).unwrap_or_else(|_| Problem {
            detail: format!("HTTP {} {}", response.status(), response.status_text()),
            ..Problem::default()
        });
        Err(Box::new(Problem { status: response.status(), ..problem }))
    }
}

/// A JSON object's values that are not null, as `?a=1&b=2`.
pub fn query_string(json: &str) -> String {
    let object = Json::parse(json).unwrap_or_default();
    let pair = |(index, (key, value)): (usize, (&String, &Json))| {
        let separator = if index == 0 { '?' } else { '&' };
        format!("{separator}{key}={}", Url::escape(&value.to_plain_text()))
    };
    object.entries().filter(|(_, value)| !value.is_null()).enumerate().map(pair).collect()
}

async fn read_progress(response: &Response, on_log: &dyn Fn(LogLine)) -> Outcome<String> {
    let body = response.body().ok_or_else(|| no_answer(()))?;
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let mut pending = Vec::new();
    let mut outcome = Err(no_answer(()));
    loop {
        let step = JsFuture::from(reader.read()).await.map_err(no_answer)?;
        let chunk = Reflect::get(&step, &"value".into()).map_err(no_answer)?;
        let Some(chunk) = chunk.dyn_ref::<Uint8Array>() else { return outcome };
        let chunk = chunk.to_vec();
        pending.extend_from_slice(&chunk);
        if !chunk.contains(&b'\n') {
            continue;
        }
        let end = pending.iter().rposition(|byte| *byte == b'\n').unwrap_or_default();
        for line in str::from_utf8(&pending[..end]).map_err(unreadable)?.lines().map(str::trim) {
            // A reply can have megabytes, and is read by whoever asked for it.
            if let Some(reply) = line.strip_prefix(DONE).and_then(|rest| rest.strip_suffix('}')) {
                outcome = Ok(reply.to_owned());
            } else if !line.is_empty() {
                match serde_json::from_str::<Progress<RawJson>>(line).map_err(unreadable)? {
                    Progress::Log(entry) => on_log(entry),
                    Progress::Done(reply) => outcome = Ok(Box::<str>::from(reply).into()),
                    Progress::Problem(problem) => outcome = Err(problem),
                }
            }
        }
        pending.drain(..=end);
    }
}

/// Browsers give no usable cause for a failed fetch.
fn no_answer<E>(_: E) -> Box<Problem> {
    Box::default()
}

struct AbortOnDrop(Option<AbortController>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortController::abort);
    }
}
