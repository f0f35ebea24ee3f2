//! Builds and installs what the benchmarks in `bench/` need, and runs them.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use xtask::{
    bundle,
    process::Run,
    project::Profile,
    setup::{Peer, Tools},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Benchmark {
    /// The list and its search, with 10 and with 10,000 servers
    List,
    /// The console's first load, beside MCP Inspector and ContextForge
    Load,
    /// Load tools and Run on a script, beside the official SDKs
    Script,
    /// The editor's checks on 30,000 characters
    Lint,
    /// Preview and import of 1,000 servers
    Import,
    /// Calls through an endpoint, beside supergateway and a native bridge
    Relay,
    /// The backend's start and idle memory
    Start,
    /// Click or key to paint, with 10,000 servers, 1,000 tools and the longest script
    React,
    /// Showing a result of 10 MB
    Result,
    /// Filtering 1,000,000 recorded calls
    Activity,
    /// Each call, page and command on ten times the records
    Scale,
    /// The calls of `scale` and the filters of `activity` on PostgreSQL
    Postgres,
    /// Ten minutes of calls, edits and kills, then 500 page changes; runs only when named
    Soak,
}

impl Benchmark {
    /// Each with the variable that tells the benchmark where its programs are.
    fn peers(self) -> &'static [(&'static str, Peer)] {
        match self {
            Self::Load => &[
                ("PEER_INSPECTOR", Peer::Npm("@modelcontextprotocol/inspector", "2.19.0")),
                ("PEER_CONTEXTFORGE", Peer::PyPi("mcp-contextforge-gateway", "1.0.7")),
            ],
            Self::Script => &[
                ("PEER_PYTHON_SDK_1", Peer::PyPi("mcp", "1.30.0")),
                ("PEER_PYTHON_SDK_2", Peer::PyPi("mcp", "2.4.1")),
            ],
            Self::Relay => &[
                ("PEER_SUPERGATEWAY", Peer::Npm("supergateway", "4.0.0")),
                ("PEER_BRIDGE", Peer::PyPi("dcc-mcp-server", "0.20.49")),
            ],
            _ => &[],
        }
    }
}

pub fn run(tools: Tools, chosen: &[Benchmark]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmarks need Linux, for /proc and namespaces");
    let all = Benchmark::value_variants().iter().copied();
    let usual: Vec<_> = all.filter(|benchmark| *benchmark != Benchmark::Soak).collect();
    let chosen = if chosen.is_empty() { &usual } else { chosen };
    let tools = &if chosen.contains(&Benchmark::Postgres) { tools.with_postgres()? } else { tools };
    let mut benchmarks = tools.typescript("bench/main.ts");
    benchmarks.env("TOOLYARD_BIN", tools.project.binary(Profile::Release));
    for benchmark in chosen {
        benchmarks.args(benchmark.to_possible_value().as_ref().map(|value| value.get_name()));
        for (variable, peer) in benchmark.peers() {
            benchmarks.env(variable, peer.provide(&tools.path)?);
        }
    }
    bundle::build(tools, Profile::Release)?;
    // Together, so that they share their dependencies' features.
    let packages = ["--package=toolyard", "--package=toolyard-bench"];
    tools.command("cargo").args(["build", "--release"]).args(packages).run()?;
    benchmarks.run()
}
