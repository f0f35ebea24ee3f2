//! `cargo xtask`: builds, runs and tests Toolyard, installing what that needs.

mod bench;
mod lint;
mod steps;

use std::{
    env,
    ffi::OsString,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use clap::Parser;
use steps::Steps;
use xtask::{
    archive, bundle,
    process::Run,
    project::{Profile, Project},
    setup::Tools,
};

/// Each runs one group of the official suite's scenarios against a debug build.
const CONFORMANCE: &[&str] = &["conformance/server.ts", "conformance/client.ts"];

/// The tests of the contract check, then schemathesis against a debug build.
const CONTRACT: &[&str] = &["contract/check.test.ts", "contract/fuzz/run.ts"];

/// Builds, runs and tests Toolyard. Each command installs the tools that it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build everything, then start `toolyard serve`
    Run {
        /// Use a debug build
        #[arg(long)]
        dev: bool,
        /// Passed on to `toolyard serve`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Build dist/ and target/release/toolyard
    Build {
        /// Make a quick debug build, with the binary in target/debug
        #[arg(long)]
        dev: bool,
        /// Build dist/ only
        #[arg(long)]
        console_only: bool,
    },
    /// Build a release, and pack it with the static bundle and the manual
    Package,
    /// Run rustfmt, the linters and the type checkers
    Lint,
    /// Run the browser tests against a debug build
    E2e {
        /// Passed on to `playwright test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Run the official MCP conformance suite against a debug build
    Conformance,
    /// Run the contract check's tests and schemathesis against a debug build
    Contract,
    /// Measure a release build beside its peers, and print the figures as Markdown
    Bench {
        /// Which benchmarks to run; all of them by default
        names: Vec<bench::Benchmark>,
    },
    /// Run every check and every test
    Test,
}

fn main() -> ExitCode {
    let Err(error) = perform(Task::parse()) else { return ExitCode::SUCCESS };
    // Returning the error would bury a compiler's message under this program's own backtrace.
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Run { dev, arguments } => {
            let tools = set_up()?;
            build(&tools, profile(dev))?;
            let mut server = tools.path.command(tools.project.binary(profile(dev)));
            // Replacing this process leaves signals and the exit code to the server.
            Err(server.arg("serve").args(arguments).exec()).context("cannot start toolyard")
        }
        Task::Build { dev, console_only: true } => bundle::build(&set_up()?, profile(dev)),
        Task::Build { dev, console_only: false } => build(&set_up()?, profile(dev)),
        Task::Package => {
            let tools = set_up()?;
            build(&tools, Profile::Release)?;
            println!("{}", archive::pack(&tools.project)?.display());
            Ok(())
        }
        Task::Lint => Steps::report(|steps| {
            let tools = steps.require("set-up", set_up)?;
            lint::check_native(steps, &tools);
            lint::check_wasm(steps, &tools, Profile::Dev);
            Ok(())
        }),
        Task::E2e { arguments } => {
            let tools = set_up()?.with_postgres()?;
            build(&tools, Profile::Dev)?;
            playwright(&tools).args(arguments).run()
        }
        Task::Conformance => {
            let tools = set_up()?;
            build_backend(&tools, Profile::Dev)?;
            let driver = ["build", "--workspace", "--example", "conformance-client"];
            tools.command("cargo").args(driver).run()?;
            conformance(&tools)
        }
        Task::Contract => {
            let tools = set_up()?;
            build_backend(&tools, Profile::Dev)?;
            contract(&tools)
        }
        Task::Bench { names } => bench::run(set_up()?, &names),
        Task::Test => Steps::report(test),
    }
}

fn profile(dev: bool) -> Profile {
    if dev { Profile::Dev } else { Profile::Release }
}

fn set_up() -> Result<Tools> {
    let package = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    let root = Path::new(&package).ancestors().nth(2).context("xtask is not in a checkout")?;
    Tools::set_up(Project::at(root.to_owned()))
}

/// The bundle comes first, because a release binary embeds it.
fn build(tools: &Tools, profile: Profile) -> Result<()> {
    bundle::build(tools, profile)?;
    build_backend(tools, profile)
}

fn build_backend(tools: &Tools, profile: Profile) -> Result<()> {
    let selection: &[&str] = match profile {
        // The whole workspace's features, so that dependencies are shared with `cargo test`.
        Profile::Dev => &["--workspace"],
        Profile::Release => &["--package", "toolyard", "--release"],
    };
    tools.command("cargo").args(["build", "--bin", "toolyard"]).args(selection).run()
}

fn test(steps: &mut Steps) -> Result<()> {
    let tools = &steps.require("set-up", || set_up()?.with_postgres())?;
    // Loading the tests' settings finds a missing Chromium or nginx before the long builds.
    steps.require("browser test set-up", || playwright(tools).arg("--list").read())?;
    let native = |steps: &mut Steps| {
        lint::check_native(steps, tools);
        let cargo_test = |flag| cargo_workspace(tools, "test").arg(flag).run();
        // This also leaves the debug binary that the later steps start. `cargo build` would
        // resolve features without the dev-dependencies, and compile much of it again.
        steps.require("Rust test build", || cargo_test("--no-run"))?;
        steps.check("Rust tests", || cargo_test("--no-fail-fast"));
        steps.check("conformance", || conformance(tools));
        steps.check("contract", || contract(tools));
        Ok(())
    };
    let wasm = |steps: &mut Steps| {
        lint::check_wasm(steps, tools, Profile::Release);
        steps.require("release bundle", || bundle::build(tools, Profile::Release))
    };
    steps.overlap(native, wasm)?;
    steps.check("browser tests", || playwright(tools).run());
    Ok(())
}

fn cargo_workspace(tools: &Tools, subcommand: &str) -> Command {
    let mut cargo = tools.command("cargo");
    cargo.args([subcommand, "--workspace"]);
    cargo
}

fn conformance(tools: &Tools) -> Result<()> {
    CONFORMANCE.iter().try_for_each(|scenarios| tools.typescript(scenarios).run())
}

fn contract(tools: &Tools) -> Result<()> {
    // These vouch for what keeps generated addresses and commands away from the backend.
    let guard_tests = ["run", "--no-project", "--module", "unittest", "discover", "contract/fuzz"];
    tools.command("uv").args(guard_tests).run()?;
    CONTRACT.iter().try_for_each(|file| tools.typescript(file).run())
}

fn playwright(tools: &Tools) -> Command {
    let mut playwright = tools.node_program("playwright");
    playwright.arg("test");
    playwright
}
