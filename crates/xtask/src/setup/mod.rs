//! Finds or installs the programs that building and testing need.

mod cache;
mod peers;
mod postgres;
mod runtimes;
mod wasm;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
pub use cache::Cache;
pub(crate) use cache::lock;
pub use peers::Peer;
pub use wasm::{WASM_TARGET, WasmToolchain};

use crate::{
    process::{Run, SearchPath},
    project::Project,
    stamp,
};

/// A checkout with everything that its commands need.
pub struct Tools {
    pub project: Project,
    /// Holds Node, uv and the user's own Rust.
    pub path: SearchPath,
    pub wasm: WasmToolchain,
}

impl Tools {
    pub fn set_up(project: Project) -> Result<Self> {
        let cache = Cache::of_user()?;
        let path = runtimes::provide(&cache, SearchPath::inherited())?;
        let wasm = WasmToolchain::provide(&cache, path.clone(), &project)?;
        let tools = Self { project, path, wasm };
        tools.install_node_modules()?;
        Ok(tools)
    }

    /// A command that runs in the checkout's root.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.path.command(program);
        command.current_dir(&self.project.root).env("CARGO_TARGET_DIR", &self.project.target);
        command
    }

    /// A program from one of the packages in `package.json`.
    pub fn node_program(&self, name: &str) -> Command {
        self.command(&format!("{}/node_modules/.bin/{name}", self.project.root.display()))
    }

    /// Runs a TypeScript file, which Node before 22.18 does only when asked.
    pub fn typescript(&self, file: &str) -> Command {
        let mut node = self.command("node");
        node.args(["--experimental-strip-types", "--disable-warning=ExperimentalWarning", file]);
        node
    }

    fn install_node_modules(&self) -> Result<()> {
        let root = &self.project.root;
        let _lock = lock(&self.project.target.join("npm.lock"))?;
        stamp::refresh_with(
            &root.join("node_modules/.package-lock.json"),
            &[&root.join("package-lock.json")],
            self.command("npm").args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]),
        )
    }
}

/// Leaves the package's programs in `prefix/bin`.
fn npm_install(path: &SearchPath, package: &str, prefix: &Path) -> Result<()> {
    let mut npm = path.command("npm");
    npm.args(["install", "--global", "--ignore-scripts", "--no-audit", "--no-fund", package]);
    npm.arg("--prefix").arg(prefix).run()
}

/// The `bin` folder of a conda-forge environment, or `None` on a machine that can have none.
/// An environment is known by its name alone: rename it when its packages change.
fn conda(cache: &Cache, path: &SearchPath, name: &str, specs: &[&str]) -> Result<Option<PathBuf>> {
    if !cache.has(name) && !path.has("micromamba") {
        return Ok(None);
    }
    let bin = cache.ensure(name, |prefix| {
        path.command("micromamba")
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"])
            .arg("--prefix")
            .arg(prefix)
            .args(specs)
            .run()
    })?;
    Ok(Some(bin))
}
