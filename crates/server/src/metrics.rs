//! The Prometheus metrics. No caller can choose a label, so their number is bounded.
//!
//! Relayed calls are counted from the activity's batches, away from their own path.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Metric, Registry};
use toolyard_api::CallOutcome;
use toolyard_store::RecordedCall;

/// Endpoints that get a label of their own. No slug has the parentheses of the shared one.
const ENDPOINTS: usize = 200;
const OTHER_ENDPOINTS: &str = "(other)";
const MCP_METHODS: [&str; 8] = [
    "tools/call",
    "tools/list",
    "resources/read",
    "resources/list",
    "resources/templates/list",
    "prompts/get",
    "prompts/list",
    "completion/complete",
];
const SECONDS: [f64; 12] =
    [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    request_seconds: Durations<String>,
    calls: Family<CallLabels, Counter>,
    call_seconds: Durations<&'static str>,
    labelled_endpoints: Mutex<HashSet<Arc<str>>>,
    pub activity_write_failures: Counter,
    ready: Gauge,
    children: Gauge,
}

/// By one label.
type Durations<T> = Family<[(&'static str, T); 1], Histogram>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    method: &'static str,
    route: String,
    status: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct CallLabels {
    endpoint: Arc<str>,
    method: &'static str,
    outcome: &'static str,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("toolyard");
        let all = &mut registry;
        all.register("build", "The version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        let started = ConstGauge::new(jiff::Timestamp::now().as_second());
        all.register("start_time_seconds", "When this process started", started);
        let histogram: fn() -> Histogram = || Histogram::new(SECONDS);
        Self {
            ready: add(all, "ready", "Whether /readyz answers 200", Gauge::default()),
            children: add(all, "children", "Stdio servers and scripts running", Gauge::default()),
            requests: add(all, "http_requests", "Requests outside /mcp", Family::default()),
            request_seconds: add(
                all,
                "http_request_duration_seconds",
                "The time until a request's answer begins",
                Family::new_with_constructor(histogram),
            ),
            calls: add(all, "mcp_calls", "Calls at MCP endpoints", Family::default()),
            call_seconds: add(
                all,
                "mcp_call_duration_seconds",
                "The time that calls took, without refused ones",
                Family::new_with_constructor(histogram),
            ),
            activity_write_failures: add(
                all,
                "activity_write_failures",
                "Batches of activity that could not be stored",
                Counter::default(),
            ),
            labelled_endpoints: Mutex::default(),
            registry,
        }
    }

    pub fn count_request(&self, method: &'static str, route: &str, status: u16, time: Duration) {
        self.requests.get_or_create(&RequestLabels { method, route: route.into(), status }).inc();
        self.request_seconds.get_or_create(&[("route", route.into())]).observe(time.as_secs_f64());
    }

    pub fn count_call(&self, RecordedCall { facts, duration, .. }: &RecordedCall) {
        let method = MCP_METHODS.into_iter().find(|known| *known == facts.method);
        let method = method.unwrap_or("other");
        let outcome = match facts.outcome {
            CallOutcome::Ok => "ok",
            CallOutcome::ToolError => "tool_error",
            CallOutcome::Failed => "failed",
            CallOutcome::Refused => "refused",
            CallOutcome::Cancelled => "cancelled",
        };
        let endpoint = self.label_of(&facts.endpoint);
        self.calls.get_or_create(&CallLabels { endpoint, method, outcome }).inc();
        if facts.outcome != CallOutcome::Refused {
            self.call_seconds.get_or_create(&[("method", method)]).observe(duration.as_secs_f64());
        }
    }

    fn label_of(&self, slug: &Arc<str>) -> Arc<str> {
        let mut labelled = self.labelled_endpoints.lock();
        if !labelled.contains(slug) {
            if labelled.len() == ENDPOINTS {
                return OTHER_ENDPOINTS.into();
            }
            labelled.insert(slug.clone());
        }
        slug.clone()
    }

    pub fn encode(&self, is_ready: bool, children: u32) -> String {
        self.ready.set(is_ready.into());
        self.children.set(children.into());
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("a string takes any text");
        page
    }
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
