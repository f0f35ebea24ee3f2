//! Starts each runtime as a confined child, in a temporary folder that stands in for the data.

use anyhow::{Context, Result};
use futures::future::join_all;
use toolyard_api::{Failure, FailureCode, Isolation, Language};
use toolyard_runner::{Config, Runner};

use super::Finding::{self, Fault, Good, Warning};
use crate::cli::Children;

/// Each program, the scripts that it runs, and what is lost without it.
const PROGRAMS: [(&str, Option<Language>, &str); 6] = [
    ("python3", Some(Language::Python), "Python scripts"),
    ("node", Some(Language::Javascript), "JavaScript scripts and Node servers"),
    ("uv", None, "Python scripts with packages"),
    ("uvx", None, "Servers that start with uvx"),
    ("npm", None, "JavaScript scripts with packages"),
    ("npx", None, "Servers that start with npx"),
];

/// The findings on runtimes, and those on isolation.
pub async fn examine(children: &Children) -> Result<(Vec<Finding>, Vec<Finding>)> {
    let scratch = tempfile::tempdir().context("Cannot make a temporary folder (see TMPDIR)")?;
    let config = children.config(scratch.path(), Vec::new());
    let is_wanted = config.isolate;
    let runner = Runner::new(Config { live_servers: PROGRAMS.len() as u32, ..config })?;
    let runtimes = PROGRAMS.map(|(name, language, users)| runtime(&runner, name, language, users));
    Ok((join_all(runtimes).await, isolation(&runner.isolation(), is_wanted)))
}

async fn runtime(runner: &Runner, name: &str, language: Option<Language>, users: &str) -> Finding {
    let trial = async {
        if let Some(language) = language {
            runner.check_interpreter(language).await?;
        }
        runner.version_of(name).await
    };
    let Failure { code, message, output, .. } = match trial.await {
        Ok(version) => return Good(format!("{name}: {version}")),
        Err(failure) => failure,
    };
    let text = format!("{users} will not work. {message}\n{output}");
    match code {
        FailureCode::CommandNotFound => Warning(text),
        FailureCode::RuntimeMissing => Fault(text),
        _ => Fault(format!(
            "{}\nInstall it under a prefix of its own, and check that nothing else, such as a \
             service's hardening, forbids Landlock, seccomp or openat2.",
            text.trim_end()
        )),
    }
}

fn isolation(isolation: &Isolation, is_wanted: bool) -> Vec<Finding> {
    if !is_wanted {
        let text =
            "Isolation is off, so any server can read the master key. Remove --isolate false.";
        return vec![Warning(text.into())];
    }
    let judge = |holds, good: &str, otherwise: fn(String) -> Finding, bad: &str| match holds {
        true => Good(good.into()),
        false => otherwise(bad.into()),
    };
    vec![
        judge(
            isolation.files,
            "Children reach only their own files and the system's.",
            Fault,
            "Children's files are not fully confined, so they may read the master key. Use Linux \
             6.2 or later with Landlock and seccomp on, and kernel.yama.ptrace_scope below 2.",
        ),
        judge(
            isolation.signals,
            "Children cannot signal other processes.",
            Warning,
            "Children can signal this user's other processes. Use Linux 6.12 or later.",
        ),
        judge(
            isolation.sockets,
            "Children cannot connect to the host's Unix sockets.",
            Warning,
            "Children can connect to this user's Unix sockets. Use Linux 7.1 or later, or a user \
             that is in no group such as docker.",
        ),
        judge(
            isolation.unprivileged,
            "Children hold none of root's powers.",
            Warning,
            "Children keep some of root's powers. Run Toolyard as a user of its own.",
        ),
    ]
}
