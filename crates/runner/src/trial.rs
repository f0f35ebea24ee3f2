//! Tries a runtime in the same confinement as a server, for the operator to see that it works.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use toolyard_api::{Failure, FailureCode, Stage, Transport};

use crate::{Child, Launch, Runner};

const DEADLINE: Duration = Duration::from_secs(60);
const OUTPUT_BYTES: u64 = 4096;

impl Runner {
    /// The first line that `COMMAND --version` prints.
    pub async fn version_of(&self, command: &str) -> Result<String, Failure> {
        let (env, folders) = Default::default();
        let args = vec!["--version".to_owned()];
        let transport = Transport::Stdio { command: command.to_owned(), args, env, folders };
        let launch = Launch { owner: "trial".to_owned(), transport };
        let Child { stdout, process, .. } = self.start(launch, Arc::new(|_, _| {})).await?;
        let mut output = String::new();
        let running = async {
            let read = stdout.take(OUTPUT_BYTES).read_to_string(&mut output).await;
            read.is_ok() && process.exited().await.code == Some(0)
        };
        if tokio::time::timeout(DEADLINE, running).await == Ok(true) {
            return Ok(output.lines().next().unwrap_or_default().to_owned());
        }
        let message = format!("{command} is installed, but fails as a child of Toolyard.");
        let failure = Failure::new(Stage::Start, FailureCode::Exited, message);
        Err(failure.with_output(process.stderr_tail()))
    }
}
