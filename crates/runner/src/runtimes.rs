//! Finds programs on the operator's `PATH`, and the real interpreters behind version managers.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::sync::Mutex;
use toolyard_api::{Failure, FailureCode, Language, Stage, runtime_download};

use crate::environment::Variables;

const PROBE_DEADLINE: Duration = Duration::from_secs(60);
const PYTHON_PROBE: &str = "import os, sys
print(os.path.realpath(getattr(sys, '_base_executable', sys.executable)))
print('%d.%d.%d' % sys.version_info[:3])";
const NODE_PROBE: &str = "console.log(process.execPath + '\\n' + process.versions.node)";

#[derive(Clone, serde::Serialize)]
pub struct Interpreter {
    pub path: PathBuf,
    pub version: String,
}

impl Interpreter {
    fn is_at_least(&self, oldest: [u32; 2]) -> bool {
        self.version.split('.').map(|number| number.parse().unwrap_or(0)).ge(oldest)
    }
}

pub struct Runtimes {
    operator: Variables,
    python: Mutex<Option<Interpreter>>,
    node: Mutex<Option<Interpreter>>,
}

impl Runtimes {
    pub fn new(operator: Variables) -> Self {
        Self { operator, python: Mutex::default(), node: Mutex::default() }
    }

    /// An interpreter that is recent enough for the script hosts.
    pub async fn for_scripts(&self, language: Language) -> Result<Interpreter, Failure> {
        let found = self.interpreter(language).await?;
        let oldest = match language {
            Language::Python => [3, 9],
            Language::Javascript => [20, 0],
        };
        if found.is_at_least(oldest) {
            return Ok(found);
        }
        *self.known(language).lock().await = None;
        Err(missing(command(language), &format!("is too old ({})", found.version)))
    }

    /// The operator's `PATH`, with each folder of shims replaced by the folder of the interpreter
    /// behind it. Shims are slow, and work only with the operator's home.
    pub async fn child_path(&self) -> String {
        let mut folders = self.folders();
        let mut shims = Vec::new();
        for language in [Language::Python, Language::Javascript] {
            if let Some(shim) = self.find(command(language)).filter(|found| is_shim(found))
                && let Ok(real) = self.interpreter(language).await
                && let Some(at) = folders.iter().position(|f| Some(f.as_path()) == shim.parent())
            {
                shims.push(folders[at].clone());
                folders.splice(at..at, real.path.parent().map(Path::to_owned));
            }
        }
        folders.retain(|folder| !shims.contains(folder));
        std::env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
    }

    fn folders(&self) -> Vec<PathBuf> {
        let path = self.operator.get("PATH").map_or("/usr/local/bin:/usr/bin:/bin", String::as_str);
        std::env::split_paths(path).filter(|folder| folder.is_absolute()).collect()
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        find(name, &std::env::join_paths(self.folders()).ok()?.to_string_lossy(), Path::new("/"))
    }

    fn known(&self, language: Language) -> &Mutex<Option<Interpreter>> {
        match language {
            Language::Python => &self.python,
            Language::Javascript => &self.node,
        }
    }

    async fn interpreter(&self, language: Language) -> Result<Interpreter, Failure> {
        let mut known = self.known(language).lock().await;
        if let Some(interpreter) = known.as_ref().filter(|known| known.path.exists()) {
            return Ok(interpreter.clone());
        }
        Ok(known.insert(self.probe(language).await?).clone())
    }

    /// Asks the interpreter where it really is. This runs the operator's own program on fixed
    /// text, unconfined, because a shim needs the operator's home and variables.
    async fn probe(&self, language: Language) -> Result<Interpreter, Failure> {
        let name = command(language);
        let program = self.find(name).ok_or_else(|| not_installed(name))?;
        let args: &[&str] = match language {
            Language::Python => &["-I", "-S", "-c", PYTHON_PROBE],
            Language::Javascript => &["-e", NODE_PROBE],
        };
        let mut probe = tokio::process::Command::new(program);
        probe.args(args).env_clear().envs(&self.operator).stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(PROBE_DEADLINE, probe.output())
            .await
            .map_err(|_| missing(name, "does not answer"))?
            .map_err(|error| missing(name, &format!("does not start ({error})")))?;
        match String::from_utf8_lossy(&output.stdout).trim().split_once('\n') {
            Some((path, version)) if output.status.success() => {
                Ok(Interpreter { path: path.into(), version: version.to_owned() })
            }
            _ => {
                Err(missing(name, "does not work")
                    .with_output(String::from_utf8_lossy(&output.stderr)))
            }
        }
    }
}

pub fn find(command: &str, path: &str, from: &Path) -> Option<PathBuf> {
    which::which_in(command, Some(path), from).ok()
}

fn command(language: Language) -> &'static str {
    match language {
        Language::Python => "python3",
        Language::Javascript => "node",
    }
}

/// pyenv, asdf, mise and nodenv keep theirs in `shims`; Volta's are links to one program.
fn is_shim(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with("shims"))
        || program.read_link().is_ok_and(|target| target.ends_with("volta-shim"))
}

/// How to get the program, if it is one that Toolyard relies on.
pub fn advice(command: &str) -> Option<String> {
    runtime_download(command).map(|(runtime, address)| format!("Install {runtime}: {address}"))
}

pub fn not_installed(command: &str) -> Failure {
    missing(command, "is not on the backend's PATH")
}

fn missing(command: &str, problem: &str) -> Failure {
    let message = format!("{command} {problem}. {}", advice(command).unwrap_or_default());
    Failure::new(Stage::Start, FailureCode::RuntimeMissing, message).about(command)
}
