//! Takes each message from the upstream to the one caller it is for, or to no one.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::value::RawValue;
use toolyard_api::{LogSource, RawJson};

use super::pending::Route;
use super::{Connection, Party, Topic};
use crate::json::{self, Object};
use crate::rpc::{self, Message, Reply, RpcError, code, meta};

/// The caller of a request, for as long as it runs. Neither method may wait.
pub trait Audience: Send + Sync {
    /// None for a listener that no question or log can be meant for.
    fn party(&self) -> Option<Party>;

    fn notify(&self, method: &str, params: &Object);

    /// Dropping the question refuses it.
    fn ask(&self, question: Question);
}

/// A server's request to a caller, such as an elicitation.
pub struct Question {
    /// What the server calls it if it withdraws it.
    pub id: Option<RawJson>,
    pub method: String,
    pub params: Option<RawJson>,
    /// None once answered.
    deliver: Option<Box<dyn FnOnce(Reply) + Send>>,
}

impl Question {
    pub(super) fn new(
        id: Option<&RawValue>,
        method: &str,
        params: Option<&RawValue>,
        deliver: impl FnOnce(Reply) + Send + 'static,
    ) -> Self {
        let (id, params) = (id.map(ToOwned::to_owned), params.map(ToOwned::to_owned));
        Self { id, method: method.to_owned(), params, deliver: Some(Box::new(deliver)) }
    }

    pub fn answer(mut self, reply: Reply) {
        if let Some(deliver) = self.deliver.take() {
            deliver(reply);
        }
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        if let Some(deliver) = self.deliver.take() {
            let message = format!("The caller cannot answer {}.", self.method);
            deliver(Err(RpcError::new(code::METHOD_NOT_FOUND, &message)));
        }
    }
}

impl Connection {
    /// `origin` is the request on whose own HTTP response the message came.
    pub(super) fn receive(self: &Arc<Self>, text: &str, message: Message, origin: Option<i64>) {
        match message {
            Message::Response { id, outcome } => {
                // On a request's own stream, a response to any other request is a mistake.
                let id = id.map_or(origin, number).filter(|id| origin.is_none_or(|own| own == *id));
                let waiter = id.and_then(|id| self.pending.lock().remove(id));
                // A late response is someone else's result, so no run is shown it.
                let Some(waiter) = waiter else { return };
                self.record(text, Some(&waiter.route));
                if self.hello.get().is_some() && waiter.party.is_some() {
                    self.has_served.store(true, Ordering::Relaxed);
                }
                let _ = waiter.reply.send(Ok(rpc::reply(outcome)));
            }
            Message::Notification { method, params } => {
                self.on_notice(text, &method, params.map(Object::of).unwrap_or_default(), origin);
            }
            Message::Request { id, method, params } => {
                let route = self.route(origin);
                self.record(text, route.as_ref());
                let (connection, own_id) = (self.clone(), id.to_owned());
                let trace = route.as_ref().and_then(|route| route.trace.clone());
                let deliver =
                    move |reply| connection.post(rpc::response(&own_id, &reply), trace.as_ref());
                self.on_question(Question::new(Some(id), &method, params, deliver), route);
            }
        }
    }

    fn on_notice(&self, text: &str, method: &str, params: Object, origin: Option<i64>) {
        if let Some(topic) = Topic::of(method, &params) {
            self.record(text, None);
            if topic == Topic::Tools {
                self.mirrors.forget();
                self.last_read.doubt();
                self.tools_changed.notify_one();
            }
            return self.context.hub.publish(&topic, &params);
        }
        let is_progress = method == "notifications/progress";
        let named = match is_progress {
            true => params.get(meta::PROGRESS_TOKEN),
            false => params.object("_meta").get(meta::SUBSCRIPTION),
        };
        let route = match named {
            Some(id) => number(id).and_then(|id| self.route(Some(id))),
            None => self.route(origin),
        };
        self.record(text, route.as_ref());
        if method == "notifications/message" {
            self.journal().log(LogSource::Server, &self.log_text(&params));
            if route.is_none() && self.context.is_exclusive {
                self.context.hub.publish(&Topic::Logs, &params);
            }
        }
        let Some(Route { audience: Some(audience), progress_token, .. }) = &route else { return };
        if !is_progress {
            audience.notify(method, &params);
        } else if let (Some(token), Some(_)) = (progress_token, named) {
            let mut params = params;
            params.set(meta::PROGRESS_TOKEN, token);
            audience.notify(method, &params);
        }
    }

    fn on_question(&self, question: Question, route: Option<Route>) {
        match route {
            _ if question.method == "ping" => question.answer(Ok(rpc::empty())),
            Some(Route { audience: Some(audience), .. }) => audience.ask(question),
            Some(_) => self
                .journal()
                .note(&format!("Refused {}: only an MCP client can answer it.", question.method)),
            None => {
                let message = format!(
                    "Refused {}: it cannot be known which caller it is for.",
                    question.method
                );
                self.journal().note(&message);
                question.answer(Err(RpcError::new(code::INTERNAL, &message)));
            }
        }
    }

    fn route(&self, id: Option<i64>) -> Option<Route> {
        let pending = self.pending.lock();
        match id {
            Some(id) => pending.route(id),
            None => pending.sole_route(self.context.is_exclusive),
        }
    }

    fn record(&self, text: &str, route: Option<&Route>) {
        let trace = route.and_then(|route| route.trace.as_ref());
        self.journal().message(LogSource::Received, text, trace);
    }

    fn log_text(&self, params: &Object) -> String {
        let mask = &self.journal().masks.credentials;
        let data = params.get("data");
        let data = data.map(|data| json::text(data).unwrap_or_else(|| mask.json(data.get())));
        let parts = [params.text("level"), params.text("logger"), data];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    }
}

/// Reads one of our ids, which some servers send back as a string.
pub(super) fn number(id: &RawValue) -> Option<i64> {
    id.get().trim_matches('"').parse().ok()
}
