//! `toolyard doctor`: checks the settings and the machine as `serve` would meet them.

mod children;
mod database;
mod public_url;

use std::fmt::{self, Display};

use anyhow::{Result, bail};

use crate::cli::{ServeOptions, say};

/// One line of the report. All but a good one also say what to do.
enum Finding {
    Good(String),
    /// Toolyard works, with a loss.
    Warning(String),
    Fault(String),
}

pub async fn run(options: ServeOptions) -> Result<()> {
    let storage = options.storage.config()?;
    let (runtimes, isolation) = children::examine(&options.children).await?;
    let sections = [
        ("Runtimes", runtimes),
        ("Isolation", isolation),
        ("Database", database::examine(&storage).await),
        ("Public URL", public_url::examine(&options).await?),
    ];
    let mut faults = 0;
    for (title, findings) in sections {
        let lines: String = findings.iter().map(|finding| format!("  {finding}\n")).collect();
        say(&format!("{title}\n{lines}"));
        faults += findings.iter().filter(|finding| matches!(finding, Finding::Fault(_))).count();
    }
    match faults {
        0 => say("No faults were found."),
        1 => bail!("One fault was found."),
        _ => bail!("{faults} faults were found."),
    }
    Ok(())
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mark, text) = match self {
            Self::Good(text) => ("ok", text),
            Self::Warning(text) => ("warning", text),
            Self::Fault(text) => ("FAULT", text),
        };
        write!(f, "{mark:<9}{}", text.trim_end().replace('\n', "\n           "))
    }
}
