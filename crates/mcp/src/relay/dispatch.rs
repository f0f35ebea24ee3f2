//! The one path from a caller's request to an upstream, and the report of how it went.
//!
//! Nothing here knows of HTTP. A caller inside the backend enters at [`Shared::dispatch`], with the
//! envelope of the request that it acts for.

use std::sync::Arc;

use toolyard_api::{Denial, Failure, TransportKind};

use super::answer::invalid_params;
use super::ask::Ask;
use super::authorize::AUTHORIZE;
use super::hold::{Guarded, held};
use super::report::{Outcome, Report};
use super::{Caller, Endpoint, Envelope, Hold, Serves, Shared, Sharing, Upstream, eras};
use crate::Trace;
use crate::connection::{Call, Connection, Party};
use crate::json;
use crate::pool::Lane;
use crate::rpc::{Reply, RpcError, code};

/// The relay's alone. All but the first set up or change a connection, which callers share.
const RELAYS_OWN: [&str; 8] = [
    AUTHORIZE,
    "initialize",
    "server/discover",
    "ping",
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
    "subscriptions/listen",
];

#[derive(Clone)]
pub struct Client {
    pub caller: Caller,
    /// Of the request that is being answered.
    pub envelope: Envelope,
    pub is_modern: bool,
    conversation: u64,
    /// Whether it takes a legacy server's elicitation or sampling requests.
    takes_requests: bool,
    /// The `ask` that its calls are part of, when an agent makes them for the caller.
    pub ask: Option<Arc<Ask>>,
}

impl Client {
    pub fn modern(caller: Caller, envelope: Envelope, conversation: u64) -> Self {
        Self { caller, envelope, is_modern: true, conversation, takes_requests: false, ask: None }
    }

    pub fn legacy(
        caller: Caller,
        envelope: Envelope,
        conversation: u64,
        takes_requests: bool,
    ) -> Self {
        Self { caller, envelope, is_modern: false, conversation, takes_requests, ask: None }
    }

    pub fn for_ask(&self, ask: &Arc<Ask>) -> Self {
        Self { ask: Some(ask.clone()), takes_requests: false, ..self.clone() }
    }

    pub fn party(&self) -> Party {
        Party { caller: self.caller.id().cloned(), conversation: self.conversation }
    }
}

/// Why a call got no reply from an upstream.
pub enum Stop {
    Refused(RpcError),
    Held(RpcError),
    Denied(Denial),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Stop> for RpcError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Refused(error) | Stop::Held(error) => error,
            Stop::Denied(_) => RpcError::unauthorized(),
            Stop::Failed(failure) => failure.into(),
        }
    }
}

impl Shared {
    pub async fn dispatch(
        &self,
        endpoint: &Arc<Endpoint>,
        client: &Client,
        call: Call<'_>,
    ) -> Reply {
        let mut report = Report::begin(&self.reports, endpoint, &client.caller, call);
        client.ask.iter().for_each(|ask| report.belongs_to(ask));
        let routed = self.route(endpoint, client, call, &report).await;
        let outcome = match &routed {
            Ok(reply) => Outcome::of(reply),
            Err(Stop::Refused(_)) => Outcome::Refused,
            Err(Stop::Held(_)) => Outcome::Held,
            Err(Stop::Denied(denial)) => Outcome::Denied(*denial),
            Err(Stop::Failed(failure)) => Outcome::Failed(failure.stage, failure.code),
        };
        let reply = routed.unwrap_or_else(|stop| Err(stop.into()));
        report.finish(outcome, &reply);
        reply
    }

    async fn route(
        &self,
        endpoint: &Endpoint,
        client: &Client,
        call: Call<'_>,
        report: &Report<'_>,
    ) -> Result<Reply, Stop> {
        let unknown = || Stop::Refused(RpcError::method_not_found());
        if RELAYS_OWN.contains(&call.method) || call.method.starts_with("notifications/") {
            return Err(unknown());
        }
        match (&endpoint.serves, call.method) {
            (Serves::Server(upstream), _) => self.send(upstream, None, client, call, report).await,
            (Serves::Toolset(_), "tools/list") if call.params.get("cursor").is_some() => {
                Err(Stop::Refused(invalid_params("The cursor is unknown.")))
            }
            (Serves::Toolset(tools), "tools/list") => {
                Ok(Ok(Box::pin(self.list_toolset(endpoint, tools, client)).await?))
            }
            (Serves::Toolset(tools), "tools/call") => {
                let tool = call.params.text("name").and_then(|name| tools.get(&*name));
                let tool = tool.ok_or_else(|| {
                    let name = report.tool().unwrap_or_default();
                    Stop::Refused(invalid_params(&format!("Unknown tool: {name}")))
                })?;
                if let Some(Hold::Held(state)) = tool.hold {
                    return Err(Stop::Held(held(&report.tool().unwrap_or_default(), state)));
                }
                let name = json::quote(&tool.tool);
                let mut params = call.params.clone();
                params.set("name", &name);
                let guarded = tool.hold.is_some().then_some(Guarded { tool, toolset: tools });
                self.send(&tool.upstream, guarded, client, Call { params: &params, ..call }, report)
                    .await
            }
            (Serves::Toolset(_), _) => Err(unknown()),
            (Serves::Agent(agent), _) => {
                Box::pin(self.serve_agent(agent, client, call, report)).await
            }
        }
    }

    async fn send(
        &self,
        upstream: &Upstream,
        guarded: Option<Guarded<'_>>,
        client: &Client,
        call: Call<'_>,
        report: &Report<'_>,
    ) -> Result<Reply, Stop> {
        report.goes_to(&upstream.target);
        self.admit_to(upstream, client, call.method, call.params).await.map_err(Stop::Denied)?;
        let lane = &self.lane(upstream, client).await?;
        let is_personal = lane.person.is_some();
        client.ask.iter().filter(|_| is_personal).for_each(|ask| ask.mark_personal());
        let send = |connection: Arc<Connection>| async move {
            client.ask.iter().for_each(|ask| ask.learn(&connection.journal().masks));
            // Every developer reads the payloads that are kept.
            if !is_personal {
                report.masks_with(&connection.journal().masks);
            }
            if let Some(guarded) = guarded
                && let Some(state) = self.why_held(guarded, lane, &connection).await?
            {
                return Ok(Err(Stop::Held(held(&report.tool().unwrap_or_default(), state))));
            }
            let is_modern = connection.hello().is_modern();
            // A legacy server keeps one list of tasks for a connection, which all callers share.
            if !is_modern && call.method.starts_with("tasks/") {
                return Ok(Ok(Err(RpcError::method_not_found())));
            }
            // A model cannot repeat a call with more input, as a modern client does.
            let reply = match client.is_modern && client.ask.is_none() {
                true => connection.call(call).await?,
                false => connection.call_to_completion(call).await?,
            };
            if let Some(failure) = reply.as_ref().err().and_then(|e| connection.load_failure(e)) {
                return Err(failure.into());
            }
            if let ("tools/list", Ok(page)) = (call.method, &reply) {
                self.upstreams.post(&upstream.target).inspect(|post| post.glimpse(page));
            }
            let reply = if is_personal { reply.map(eras::private) } else { reply };
            Ok(Ok(match (is_modern, client.is_modern) {
                (false, true) => eras::for_modern(call.method, reply),
                (true, false) => eras::for_legacy(call.method, reply),
                _ => reply,
            }))
        };
        self.upstreams.run(&upstream.target, lane, call.trace, send).await?
    }

    /// Which of a server's upstreams this client uses.
    pub async fn lane(&self, upstream: &Upstream, client: &Client) -> Result<Lane, Stop> {
        let caller = match (upstream.sharing, client.caller.id()) {
            (Sharing::Shared, _) => None,
            (Sharing::PerCaller, Some(id)) => Some(format!("caller-{id}").into()),
            (Sharing::PerCaller, None) if !client.is_modern => {
                Some(format!("session-{}", client.conversation).into())
            }
            (Sharing::PerCaller, None) => {
                let message = "This server keeps state for each caller, so it needs a credential.";
                return Err(Stop::Refused(RpcError::new(code::INVALID_REQUEST, message)));
            }
        };
        let person = client.caller.person().filter(|_| upstream.target.transport.is_personal());
        let lane = Lane { caller, person: person.cloned(), prefers_legacy: false };
        if client.takes_requests && upstream.target.kind() == TransportKind::StreamableHttp {
            return Ok(Box::pin(self.lane_with_requests(upstream, lane)).await?);
        }
        Ok(lane)
    }

    /// A server of both eras may have tools that can ask their questions only in a legacy session.
    /// A remote one can have such a session beside the modern connection at no cost.
    async fn lane_with_requests(&self, upstream: &Upstream, usual: Lane) -> Result<Lane, Failure> {
        let has_session = |connection: Arc<Connection>| async move { Ok(connection.has_session()) };
        let is_modern =
            |connection: Arc<Connection>| async move { Ok(connection.hello().is_modern()) };
        let (target, legacy) = (&upstream.target, Lane { prefers_legacy: true, ..usual.clone() });
        let is_better = self.upstreams.run(target, &usual, Trace::OFF, is_modern).await?
            && self.upstreams.run(target, &legacy, Trace::OFF, has_session).await == Ok(true);
        Ok(if is_better { legacy } else { usual })
    }
}
