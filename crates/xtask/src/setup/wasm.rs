//! Provides a Rust compiler for wasm, with Trunk, wasm-split, wasm-bindgen and wasm-opt.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{Cache, conda, npm_install};
use crate::{
    process::{Run, SearchPath},
    project::Project,
};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";
const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
const SPLITTER: &str = "0.2.4";

/// Without the TLS that only its test runner uses, and optimised only where it reads wasm.
const BINDGEN_OPTIONS: [&str; 4] = [
    "wasm-bindgen-cli",
    "--no-default-features",
    "--config=profile.release.package.walrus.opt-level=1",
    "--config=profile.release.package.wasmparser.opt-level=1",
];

pub struct WasmToolchain {
    cache: Cache,
    path: SearchPath,
    root: PathBuf,
    target: PathBuf,
}

impl WasmToolchain {
    /// conda-forge comes first because its tools are prebuilt, and it works where rustup cannot
    /// download. Neither route changes the user's default toolchain.
    pub(super) fn provide(cache: &Cache, mut path: SearchPath, project: &Project) -> Result<Self> {
        let lock_file = fs::read_to_string(project.root.join("Cargo.lock"))?;
        let bindgen = locked_version(&lock_file, "wasm-bindgen")?;
        let bindgen = cargo_install(cache, &path, "wasm-bindgen", bindgen, &BINDGEN_OPTIONS)?;
        let specs = [
            &format!("rust={CONDA_RUST}"),
            &format!("rust-std-{WASM_TARGET}={CONDA_RUST}"),
            &format!("trunk={TRUNK}"),
            &format!("binaryen={BINARYEN}"),
        ];
        if let Some(bin) = conda(cache, &path, "conda-rust", &specs.map(String::as_str))? {
            path.prepend(bin);
        } else {
            add_target(&path)?;
            path.prepend(install_binaryen(cache, &path)?);
        }
        path.prepend(bindgen);
        let (root, target) = (project.root.clone(), project.wasm_target());
        Ok(Self { cache: cache.clone(), path, root, target })
    }

    /// Only a debug build needs it, and without conda-forge it takes minutes to install.
    pub fn trunk(&self) -> Result<Command> {
        match self.path.has("trunk") {
            true => Ok(self.command("trunk")),
            false => self.installed("trunk", TRUNK, &["trunk"]),
        }
    }

    /// Only a release build needs it.
    pub fn splitter(&self) -> Result<Command> {
        let package = ["wasm_split_cli_support", "--features=build-binary"];
        self.installed("wasm-split-cli", SPLITTER, &package)
    }

    fn installed(&self, program: &str, version: &str, package: &[&str]) -> Result<Command> {
        let bin = cargo_install(&self.cache, &self.path, program, version, package)?;
        Ok(self.command(bin.join(program)))
    }

    /// A command that runs in the checkout's root and finds this toolchain first.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.path.command(program);
        command.current_dir(&self.root).env("CARGO_TARGET_DIR", &self.target);
        // These would replace the compiler, or the flags in .cargo/config.toml.
        command.env_remove("RUSTC").env_remove("RUSTDOC").env_remove("RUSTFLAGS");
        command
    }
}

fn locked_version<'a>(lock_file: &'a str, package: &str) -> Result<&'a str> {
    let name = format!("name = \"{package}\"");
    let line = lock_file.lines().skip_while(|line| *line != name).nth(1);
    line.and_then(|line| line.split('"').nth(1))
        .with_context(|| format!("Cargo.lock has no version of {package}"))
}

fn add_target(path: &SearchPath) -> Result<()> {
    let mut rustc = path.command("rustc");
    let libraries = rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]).read()?;
    if Path::new(libraries.trim_end()).is_dir() {
        return Ok(());
    }
    path.command("rustup").args(["target", "add", WASM_TARGET]).run().with_context(|| {
        format!("Rust has no {WASM_TARGET} target: add it, or put micromamba on PATH")
    })
}

fn cargo_install(
    cache: &Cache,
    path: &SearchPath,
    program: &str,
    version: &str,
    package_and_options: &[&str],
) -> Result<PathBuf> {
    cache.ensure(&format!("{program}-{version}"), |prefix| {
        path.command("cargo")
            .args(["install", "--locked", "--version", version, "--bin", program])
            .args(package_and_options)
            .arg("--root")
            .arg(prefix)
            // Optimising all of a tool costs minutes more than it ever wins back.
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .env("CARGO_PROFILE_RELEASE_LTO", "false")
            .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16")
            .env_remove("CARGO_TARGET_DIR")
            .run()
    })
}

fn install_binaryen(cache: &Cache, path: &SearchPath) -> Result<PathBuf> {
    cache.ensure(&format!("binaryen-{BINARYEN}"), |prefix| {
        npm_install(path, &format!("binaryen@{BINARYEN}.0.0"), prefix)
    })
}
