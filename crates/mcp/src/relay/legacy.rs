//! Answers the clients that begin with `initialize`, each in a session of the relay's own.

use std::sync::Arc;

use futures::future::abortable;
use http::StatusCode;
use serde_json::value::RawValue;

use super::Visit;
use super::answer::{Answer, invalid_params, unsupported_version};
use super::authorize::LISTEN;
use super::line::{Level, Line};
use super::post::{Request, WORD_BYTES};
use super::session::Session;
use crate::headers;
use crate::json::{Builder, Object};
use crate::mask::clip;
use crate::rpc::{self, Message, RpcError, code};

/// The members of a client's capabilities that say what it can be asked.
const ANSWERABLE: [&str; 3] = ["sampling", "elicitation", "roots"];

impl Visit {
    pub(super) async fn legacy(&self, request: &Request<'_>) -> Answer {
        if request.method == "initialize" {
            return Box::pin(self.initialize(request)).await;
        }
        let session = match self.session(Some(request.id)) {
            Ok(session) => session,
            Err(refusal) => return refusal,
        };
        let reply = match request.method {
            "ping" => Ok(rpc::empty()),
            "logging/setLevel" => Level::parse(request.params.get("level")).map(|level| {
                session.set_level(level);
                rpc::empty()
            }),
            "resources/subscribe" | "resources/unsubscribe" => {
                Box::pin(self.subscription(&session, request)).await
            }
            _ => {
                let (client, level) = (&session.client(&self.envelope), Some(session.level()));
                let line = Line::new(client, self.mailbox.clone(), Some(session.clone()), level);
                let call = self.forward(client, line, request, Some(&session.capabilities));
                let (call, cancel) = abortable(call);
                let _entry = session.enter(request.id, cancel);
                self.mailbox.outlive_caller();
                match call.await {
                    Ok(reply) => reply,
                    // A cancelled request gets no response.
                    Err(_) => return Answer::empty(StatusCode::OK),
                }
            }
        };
        Answer::reply(request.id, &reply)
    }

    /// Takes a notification, or the answer to a server's question. No notification goes upstream
    /// as it is, since the upstream would take it to be from all of its callers.
    pub(super) fn legacy_aside(&self, message: Message) -> Answer {
        let session = match self.session(None) {
            Ok(session) => session,
            Err(refusal) => return refusal,
        };
        match message {
            Message::Notification { method, params: Some(params) } => {
                let id = Object::of(params).get("requestId");
                if let Some(id) = id.filter(|_| method == "notifications/cancelled") {
                    session.cancel(id);
                }
            }
            Message::Response { id: Some(id), outcome } => {
                let question = id.get().parse().ok().and_then(|id| session.take_question(id));
                if let Some(question) = question {
                    question.answer(rpc::reply(outcome));
                }
            }
            _ => {}
        }
        Answer::empty(StatusCode::ACCEPTED)
    }

    /// Opens a session's stream, for what belongs to no request.
    pub(super) async fn get(self) -> Answer {
        if let Err(refusal) = self.admit_bodiless(LISTEN).await {
            return refusal;
        }
        match self.own_session() {
            Ok(session) if self.allow_stream() => self.stream(&session).await,
            Ok(_) => {
                let message = "A GET must accept text/event-stream.";
                Answer::invalid(StatusCode::NOT_ACCEPTABLE, None, message)
            }
            Err(refusal) => refusal,
        }
    }

    pub(super) async fn delete(&self) -> Answer {
        if let Err(refusal) = self.admit_bodiless("").await {
            return refusal;
        }
        match self.own_session() {
            Ok(session) => {
                self.relay.sessions.end(&session);
                session.cancel_all();
                Answer::empty(StatusCode::NO_CONTENT)
            }
            Err(refusal) => refusal,
        }
    }

    /// Without a session there is nothing to GET or DELETE.
    fn own_session(&self) -> Result<Arc<Session>, Answer> {
        if !self.headers.contains_key(headers::SESSION) {
            let message =
                "This is an MCP endpoint. Connect to it with a client of Streamable HTTP.";
            return Err(Answer::invalid(StatusCode::METHOD_NOT_ALLOWED, None, message));
        }
        self.session(None)
    }

    /// Another caller's session looks exactly like one that has expired.
    pub(super) fn session(&self, id: Option<&RawValue>) -> Result<Arc<Session>, Answer> {
        if let Some(version) = self.version().filter(|version| !rpc::LEGACY.contains(version)) {
            let error = unsupported_version(&clip(version, WORD_BYTES));
            return Err(Answer::error(StatusCode::BAD_REQUEST, id, error));
        }
        let token = self.headers.get(headers::SESSION).ok_or_else(|| {
            let message = "The Mcp-Session-Id header is missing. Send initialize first.";
            Answer::invalid(StatusCode::BAD_REQUEST, id, message)
        })?;
        self.relay.sessions.find(token, &self.endpoint.id, &self.caller).ok_or_else(|| {
            let message = "The session was not found. Send initialize again.";
            Answer::invalid(StatusCode::NOT_FOUND, id, message)
        })
    }

    async fn initialize(&self, request: &Request<'_>) -> Answer {
        let refusal = |status, error| Answer::error(status, Some(request.id), error);
        let Some(asked) = request.params.text("protocolVersion") else {
            return refusal(StatusCode::BAD_REQUEST, invalid_params("protocolVersion is missing."));
        };
        let version = rpc::LEGACY.into_iter().find(|version| *version == asked);
        let declared = request.params.object("capabilities");
        let capabilities = ANSWERABLE.into_iter().fold(Builder::new(0), |kept, name| {
            kept.maybe(name, declared.get(name).filter(|value| value.get().len() <= WORD_BYTES))
        });
        let session = Session::new(self, capabilities.finish_raw());
        if !self.relay.sessions.add(&session, self.relay.limits.sessions) {
            let error = RpcError::new(code::INTERNAL, "Too many sessions are in use.");
            return refusal(StatusCode::SERVICE_UNAVAILABLE, error);
        }
        let offer = self.relay.offer(&self.endpoint, &session.client(&self.envelope)).await;
        let result = Builder::new(0).text("protocolVersion", version.unwrap_or(rpc::LEGACY[0]));
        let result = self.endpoint.identify(offer.write(result), "serverInfo").finish_raw();
        Answer { session: Some(session.token()), ..Answer::reply(request.id, &Ok(result)) }
    }
}
