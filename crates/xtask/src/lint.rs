//! The formatter, linter and type checks, quickest first.

use xtask::{bundle::Package, process::Run, project::Profile, setup::Tools};

use crate::{cargo_workspace, steps::Steps};

const RUFF: &str = "ruff@0.17.8";
const MYPY: &str = "mypy@2.5.0";
/// Its hooks are checked against its own types.
const SCHEMATHESIS: [&str; 2] = ["--with-requirements", "contract/fuzz/requirements.txt"];
const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];
const TYPESCRIPT_PROJECTS: [&str; 2] = ["tsconfig.json", "tsconfig.node.json"];

pub fn check_native(steps: &mut Steps, tools: &Tools) {
    steps.check("rustfmt", || tools.command("cargo").args(["fmt", "--all", "--check"]).run());
    steps.check("ruff", || tools.command("uvx").args([RUFF, "check"]).run());
    steps.check("mypy", || tools.command("uvx").args(SCHEMATHESIS).arg(MYPY).run());
    steps
        .check("biome", || tools.node_program("biome").args(["lint", "--error-on-warnings"]).run());
    for project in TYPESCRIPT_PROJECTS {
        let mut tsc = tools.node_program("tsc");
        steps.check(&format!("tsc, {project}"), || tsc.args(["--project", project]).run());
    }
    steps.check("clippy, native", || {
        cargo_workspace(tools, "clippy").arg("--all-targets").args(DENY_WARNINGS).run()
    });
}

/// The console as the browser gets it. The lint engines have no code that is for wasm alone.
/// `profile` is that of the wasm build whose compiled macros clippy should share.
pub fn check_wasm(steps: &mut Steps, tools: &Tools, profile: Profile) {
    steps.check("clippy, wasm", || {
        Package::Console.cargo(tools, "clippy", profile).args(DENY_WARNINGS).run()
    });
}
