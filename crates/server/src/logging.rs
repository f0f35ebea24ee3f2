//! The log on stderr: JSON lines or text, each with the id of the request that it belongs to.

use std::fmt;
use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::{Format, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::web::request_id::RequestId;

#[derive(Args)]
pub struct Logging {
    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, env = "TOOLYARD_LOG_LEVEL", default_value = "info")]
    log_level: Level,
    /// How to write the log [default: text on a terminal, otherwise json]
    #[arg(long, env = "TOOLYARD_LOG_FORMAT", ignore_case = true)]
    log_format: Option<Style>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    Json,
    Text,
}

impl Logging {
    /// For a command that ends by itself. A backup's statements are long by design, so the
    /// driver's warnings about slow ones are left out.
    pub fn start_for_command() {
        let targets = Targets::new().with_target("toolyard", Level::WARN);
        install(Style::Text, targets.with_default(Level::ERROR));
    }

    /// Libraries log only their warnings: their debug output can hold headers and URLs.
    pub fn start(&self) {
        let level = self.log_level;
        let usual = if io::stderr().is_terminal() { Style::Text } else { Style::Json };
        let targets =
            Targets::new().with_default(level.min(Level::WARN)).with_target("toolyard", level);
        install(self.log_format.unwrap_or(usual), targets);
    }
}

fn install(style: Style, targets: Targets) {
    // It quotes a malformed line of a password file.
    let targets = targets.with_target("sqlx_postgres::options::pgpass", LevelFilter::OFF);
    let stderr = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    let stderr = stderr.with_ansi(io::stderr().is_terminal()).event_format(style);
    tracing_subscriber::registry().with(stderr).with(targets).init();
    if matches!(style, Style::Json) {
        std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a task has panicked")));
    }
}

impl<S, N> FormatEvent<S, N> for Style
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        if let Self::Json = self {
            return writeln!(writer, "{}", json_line(event));
        }
        let mut line = String::new();
        let format = Format::default().with_ansi(writer.has_ansi_escapes());
        format.format_event(context, Writer::new(&mut line), event)?;
        // A cause may quote an upstream, which must not be able to forge a line.
        write!(writer, "{}", line.trim_end().replace(['\r', '\n'], " "))?;
        match RequestId::current() {
            Some(id) => writeln!(writer, " requestId={id}"),
            None => writeln!(writer),
        }
    }
}

fn json_line(event: &Event<'_>) -> Value {
    let mut fields = Fields(Map::new());
    fields.add("time", format!("{:.3}", jiff::Timestamp::now()));
    fields.add("level", event.metadata().level().as_str().to_lowercase());
    event.record(&mut fields);
    if let Some(id) = RequestId::current() {
        fields.add("requestId", id);
    }
    fields.add("target", event.metadata().target());
    fields.0.into()
}

struct Fields(Map<String, Value>);

impl Fields {
    fn add(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.add(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), value);
    }
}
