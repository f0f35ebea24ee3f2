//! Carries what an upstream says during a call to the caller's own response.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::value::RawValue;
use toolyard_api::RawJson;

use super::Visit;
use super::answer::invalid_params;
use super::dispatch::Client;
use super::post::{Request, WORD_BYTES};
use super::response::Mailbox;
use super::session::Session;
use crate::Trace;
use crate::connection::{Audience, Call, Party, Question};
use crate::json::{self, Object};
use crate::rpc::{self, Reply, RpcError, meta};

const LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// The least severe logs that a caller wants. The default is all of them.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Level(usize);

impl Level {
    pub fn parse(value: Option<&RawValue>) -> Result<Self, RpcError> {
        let name = value.and_then(json::text).unwrap_or_default();
        let level = LEVELS.iter().position(|level| *level == name).map(Self);
        level
            .ok_or_else(|| invalid_params(&format!("A log level is one of {}.", LEVELS.join(", "))))
    }

    pub fn admits(self, log: &Object) -> bool {
        Self::parse(log.get("level")).unwrap_or_default() >= self
    }
}

pub struct Line {
    party: Party,
    mailbox: Arc<Mailbox>,
    /// Only a legacy client takes requests, and it answers them through its session.
    session: Option<Arc<Session>>,
    /// None for no logs.
    level: Option<Level>,
    /// Each question's id in the session, and upstream.
    asked: Mutex<Vec<(i64, Option<RawJson>)>>,
}

impl Line {
    pub fn new(
        client: &Client,
        mailbox: Arc<Mailbox>,
        session: Option<Arc<Session>>,
        level: Option<Level>,
    ) -> Self {
        Self { party: client.party(), mailbox, session, level, asked: Mutex::default() }
    }

    /// The server no longer wants an answer.
    fn withdraw(&self, params: &Object) -> Option<()> {
        let theirs = params.get("requestId")?.get();
        let is_meant = |id: &Option<RawJson>| id.as_ref().is_some_and(|id| id.get() == theirs);
        let own = self.asked.lock().iter().rev().find(|(_, id)| is_meant(id))?.0;
        self.session.as_ref()?.take_question(own)?;
        let notice = rpc::notification("notifications/cancelled").number("requestId", own);
        self.mailbox.send(&notice.members(params, &["requestId"]).finish());
        Some(())
    }
}

impl Audience for Line {
    fn party(&self) -> Option<Party> {
        Some(self.party.clone())
    }

    fn notify(&self, method: &str, params: &Object) {
        match method {
            "notifications/message" if !self.level.is_some_and(|level| level.admits(params)) => {}
            "notifications/cancelled" => _ = self.withdraw(params),
            _ => _ = self.mailbox.send(&rpc::notification(method).members(params, &[]).finish()),
        }
    }

    fn ask(&self, question: Question) {
        let Some(session) = &self.session else { return };
        if !can_answer(&Object::of(&session.capabilities), &question) {
            return;
        }
        let request = rpc::envelope(0).text("method", &question.method);
        let request = request.maybe("params", question.params.as_deref());
        let theirs = question.id.clone();
        let Some(id) = session.keep_question(question) else { return };
        if self.mailbox.send(&request.number("id", id).finish()) {
            self.asked.lock().push((id, theirs));
        } else {
            session.take_question(id);
        }
    }
}

/// What is still unanswered when the call ends is refused.
impl Drop for Line {
    fn drop(&mut self) {
        if let Some(session) = &self.session {
            self.asked.get_mut().iter().for_each(|(id, _)| drop(session.take_question(*id)));
        }
    }
}

fn can_answer(capabilities: &Object, question: &Question) -> bool {
    match question.method.as_str() {
        "sampling/createMessage" => capabilities.get("sampling").is_some(),
        "elicitation/create" => {
            let mode =
                question.params.as_deref().and_then(|params| Object::of(params).text("mode"));
            let mode = mode.unwrap_or("form".into());
            // Declaring no mode is declaring forms.
            capabilities.get("elicitation").map(Object::of).is_some_and(|modes| {
                modes.get(&mode).is_some() || (mode == "form" && modes.get("url").is_none())
            })
        }
        // A legacy server, whose questions have ids, would keep the roots for its other callers.
        "roots/list" => question.id.is_none() && capabilities.get("roots").is_some(),
        _ => false,
    }
}

impl Visit {
    /// Dispatches a request that the relay does not answer itself.
    pub(super) async fn forward(
        &self,
        client: &Client,
        line: Line,
        request: &Request<'_>,
        capabilities: Option<&RawValue>,
    ) -> Reply {
        if request
            .meta
            .get(meta::PROGRESS_TOKEN)
            .is_some_and(|token| token.get().len() > WORD_BYTES)
        {
            return Err(invalid_params("The progress token is too long."));
        }
        let log_level = line.level.map(|level| LEVELS[level.0]);
        let audience: Arc<dyn Audience> = Arc::new(line);
        let call = Call::new(request.method, request.params, Trace::OFF);
        let call = Call { audience: Some(&audience), capabilities, log_level, ..call };
        self.relay.dispatch(&self.endpoint, client, call).await
    }
}
