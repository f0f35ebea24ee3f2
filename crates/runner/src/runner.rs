//! The crate's front: starts servers, within the limit on how many run at once.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use toolyard_api::{
    Failure, FailureCode, FieldError, Folder, Isolation, Language, Stage, Transport,
};

use crate::launcher::{Job, Launcher, storage_failure};
use crate::packages::Packages;
use crate::scripts::{self, Hosts, SyntaxError};
use crate::storage::{Lease, Shelf, name_for};
use crate::supervisor::{self, Access, Grant, Role};
use crate::{Child, Config, LogSink, environment, folders, runtimes};

const SWEEP_EVERY: Duration = Duration::from_secs(60 * 60);
/// Scratch folders have short names, since a Unix socket's whole path must fit in 108 bytes.
const NAME_BYTES: usize = 8;

pub struct Launch {
    /// Names the scratch folder: a server's id, or `test-` and a user's id. One person tests many
    /// servers, so a `test-` owner gets a folder for each command line or script.
    pub owner: String,
    /// Stdio or script, with placeholders already expanded.
    pub transport: Transport,
}

#[derive(Clone)]
pub struct Runner(Arc<Shared>);

struct Shared {
    launcher: Arc<Launcher>,
    packages: Packages,
    hosts: Hosts,
    live: Arc<Semaphore>,
    last_sweep: Mutex<Option<Instant>>,
}

impl Runner {
    /// Starts no process: runtimes are looked for when a server first needs them.
    pub fn new(config: Config) -> io::Result<Self> {
        let live = Arc::new(Semaphore::new(config.live_servers as usize));
        let launcher = Arc::new(Launcher::new(config)?);
        let (packages, hosts) = (Packages::new(launcher.clone()), Hosts::new(launcher.clone()));
        Ok(Self(Arc::new(Shared { launcher, packages, hosts, live, last_sweep: Mutex::default() })))
    }

    /// Starts a server, after installing a script's packages. If the future is dropped, no server
    /// is left running; an installation that has begun goes on, for the next start to use.
    pub async fn start(&self, launch: Launch, log: LogSink) -> Result<Child, Failure> {
        let Shared { launcher, packages, hosts, live, .. } = &*self.0;
        let place = live.clone().try_acquire_owned().map_err(|_| {
            let limit = launcher.config.live_servers;
            let message = format!("Too many servers are running: the limit is {limit}.");
            Failure::new(Stage::Start, FailureCode::Overloaded, message).about(limit)
        })?;
        self.sweep_if_due();
        let mut grants = folders::grants(launch.transport.folders(), &launcher.protected)?;
        let own = launch.transport.pairs();
        let mut variables = environment::inherit(&launcher.config.environment, own);
        let scratch = self.scratch(&launch).map_err(storage_failure)?;
        let home = scratch.path.clone();

        match &launch.transport {
            Transport::Stdio { command, args, .. } => {
                let path = match own.get("PATH") {
                    Some(path) => path.clone(),
                    None => launcher.runtimes.child_path().await,
                };
                let program = runtimes::find(command, &path, &home)
                    .ok_or_else(|| command_not_found(command))?;
                grants.extend(folders::program_grant(args, &launcher.protected));
                let args = args.clone();
                let job = Job { program, args, variables, home, grants, role: Role::Server };
                launcher.spawn(job, log, (place, scratch)).await
            }
            Transport::Script { language, source, packages: wanted, .. } => {
                let interpreter = launcher.runtimes.for_scripts(*language).await?;
                let host = hosts.unpack(*language, &interpreter).await?;
                let installed =
                    packages.provide(*language, &interpreter, wanted, own, &log).await?;
                // An index's address may hold the operator's password, and only installers need it.
                variables.retain(|name, _| own.contains_key(name) || !environment::is_index(name));
                let read = |lease: &Lease| Grant { path: lease.path.clone(), access: Access::Read };
                grants.extend(installed.iter().chain([&host]).map(read));
                let opening = scripts::opening(source, installed.as_ref());
                let mut args = scripts::args(*language, &host);
                if *language == Language::Javascript {
                    args.splice(..0, scripts::defer_certificates(&mut variables));
                }
                let program = interpreter.path;
                let job = Job { program, args, variables, home, grants, role: Role::Script };
                let mut child = launcher.spawn(job, log, (place, scratch, host, installed)).await?;
                scripts::hand_over(&mut child, &opening).await;
                Ok(child)
            }
            Transport::StreamableHttp { .. } => {
                let message = "A remote server has no process to start.";
                Err(Failure::new(Stage::Start, FailureCode::SpawnFailed, message))
            }
        }
    }

    /// Compiles the source, without running it, with the interpreter that would run it.
    pub async fn check_python(&self, source: &str) -> Result<Option<SyntaxError>, Failure> {
        self.0.hosts.check_python(source).await
    }

    /// Fails unless the language's interpreter is there, and recent enough for scripts.
    pub async fn check_interpreter(&self, language: Language) -> Result<(), Failure> {
        self.0.launcher.runtimes.for_scripts(language).await.map(drop)
    }

    /// How many servers are running.
    pub fn running(&self) -> u32 {
        self.0.launcher.config.live_servers - self.0.live.available_permits() as u32
    }

    /// Refuses folders that hold the data folder or lie in it, following symbolic links.
    pub fn check_folders(&self, folders: &[Folder]) -> Result<(), Vec<FieldError>> {
        folders::check(folders, &self.0.launcher.protected)
    }

    /// What this machine really enforces.
    pub fn isolation(&self) -> Isolation {
        let config = &self.0.launcher.config;
        Isolation { live_servers: Some(config.live_servers), ..supervisor::isolation(config) }
    }

    /// Removes an owner's scratch folders. Stop its processes first.
    pub async fn forget(&self, owner: &str) {
        let (storage, name) = (self.0.launcher.storage.clone(), name_for(&owner, NAME_BYTES));
        let _ = tokio::task::spawn_blocking(move || {
            storage.remove_starting_with(Shelf::Homes, &name);
            storage.remove_starting_with(Shelf::Trials, &name);
        })
        .await;
    }

    fn scratch(&self, Launch { owner, transport }: &Launch) -> io::Result<Lease> {
        let (storage, name) = (&self.0.launcher.storage, name_for(owner, NAME_BYTES));
        if !owner.starts_with("test-") {
            return storage.create(Shelf::Homes, &name);
        }
        let server = match transport {
            Transport::Script { source, packages, .. } => name_for(&(source, packages), NAME_BYTES),
            other => name_for(&other.target(), NAME_BYTES),
        };
        storage.create(Shelf::Trials, &(name + &server))
    }

    fn sweep_if_due(&self) {
        let mut last = self.0.last_sweep.lock().unwrap_or_else(PoisonError::into_inner);
        if last.is_none_or(|last| last.elapsed() > SWEEP_EVERY) {
            *last = Some(Instant::now());
            let storage = self.0.launcher.storage.clone();
            tokio::task::spawn_blocking(move || storage.sweep());
        }
    }
}

fn command_not_found(command: &str) -> Failure {
    let cause = match command.contains('/') {
        true => "is not an executable file on the backend's machine",
        false => "was not found on the backend's PATH",
    };
    let hint = runtimes::advice(command).or(command
        .contains(' ')
        .then(|| "Put only the program here, and the rest in Arguments.".to_owned()));
    let message = format!("The command {command} {cause}. {}", hint.unwrap_or_default());
    Failure::new(Stage::Start, FailureCode::CommandNotFound, message.trim_end()).about(command)
}
