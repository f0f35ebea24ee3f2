//! Compiles the console and the lint engines to wasm, each with its JavaScript glue.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::Builder;
use crate::{
    process::Run,
    project::Profile,
    setup::{Tools, WASM_TARGET},
    stamp,
};

const RELEASE_PROFILE: &str = "wasm-release";
/// wasm-split names the file after the split point in `src/deferred.rs`.
pub(super) const DEFERRED: &str = "split_deferred.wasm";

/// What rustc emits by default. wasm-opt refuses a module that uses a feature it was not told of.
const WASM_FEATURES: [&str; 6] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

/// The packages that are compiled to wasm.
#[derive(Clone, Copy)]
pub enum Package {
    Console,
    Lint,
}

impl Package {
    pub fn name(self) -> &'static str {
        match self {
            Self::Console => "toolyard-console",
            Self::Lint => "toolyard-lint",
        }
    }

    /// `cargo build`, `rustc` or `clippy`. With the same options, they share compiled macros.
    pub fn cargo(self, tools: &Tools, subcommand: &str, profile: Profile) -> Command {
        let mut cargo = tools.wasm.command("cargo");
        cargo.args([subcommand, "--package", self.name(), "--target", WASM_TARGET]);
        if self.is_optimised(profile) {
            cargo.args(["--profile", RELEASE_PROFILE]);
        }
        if matches!((self, profile), (Self::Console, Profile::Release)) {
            cargo.arg("--features=split");
        }
        cargo
    }

    /// The lint engines always are: they seldom change, and must keep up with typing.
    fn is_optimised(self, profile: Profile) -> bool {
        matches!(self, Self::Lint) || profile == Profile::Release
    }
}

/// What wasm-bindgen writes.
pub(super) struct Module {
    pub glue: PathBuf,
    pub wasm: PathBuf,
}

impl Module {
    fn at(folder: &Path, name: &str) -> Self {
        Self {
            glue: folder.join(format!("{name}.js")),
            wasm: folder.join(format!("{name}_bg.wasm")),
        }
    }
}

impl Builder<'_> {
    /// The console's first module and, in a release, the one that it loads later.
    pub(super) fn compile_console(&self) -> Result<(Module, Option<PathBuf>)> {
        match self.profile {
            Profile::Dev => Ok((self.compile_whole()?, None)),
            Profile::Release => self.compile_split().map(|(first, later)| (first, Some(later))),
        }
    }

    fn compile_whole(&self) -> Result<Module> {
        let (package, root) = (Package::Console, &self.tools.project.root);
        // Trunk runs offline, so this call is the one that downloads crates. Trunk's own call to
        // Cargo then finds nothing to do.
        package.cargo(self.tools, "build", self.profile).run()?;

        let folder = self.work.join("trunk");
        let mut trunk = self.tools.wasm.trunk()?;
        // Trunk takes only `true` or `false` in NO_COLOR, and stops at the usual `1`.
        trunk.env_remove("NO_COLOR").args(["build", "--log=error", "--dist"]).arg(&folder);
        let module = Module::at(&folder, package.name());
        let inputs = [&*self.compiled(package, package.name()), &root.join("Trunk.toml")];
        stamp::refresh_with(&module.wasm, &inputs, &mut trunk)?;
        Ok(module)
    }

    /// The cut comes between the linker and wasm-bindgen, where Trunk has no place for a step.
    fn compile_split(&self) -> Result<(Module, PathBuf)> {
        let (package, name) = (Package::Console, Package::Console.name());
        let mut cargo = package.cargo(self.tools, "rustc", self.profile);
        cargo.args(["--bin", name, "--", "-Clink-arg=--emit-relocs"]).run()?;

        let (compiled, folder) = (self.compiled(package, name), self.work.join("split"));
        let first = folder.join(format!("{name}.wasm"));
        let mut splitter = self.tools.wasm.splitter()?;
        splitter.args(["--out-name", name]).arg(&compiled).arg(&folder);
        stamp::refresh_with(&first, &[&compiled], &mut splitter)?;
        // The second module imports the first one's memory and table by the linker's names.
        let module = self.bind(&first, &folder, name, &["--keep-lld-exports", "--no-demangle"])?;
        Ok((module, folder.join(DEFERRED)))
    }

    pub(super) fn bind_lint_engine(&self, name: &str) -> Result<Module> {
        self.bind(&self.compiled(Package::Lint, name), &self.work.join(name), name, &[])
    }

    fn bind(&self, wasm: &Path, folder: &Path, name: &str, options: &[&str]) -> Result<Module> {
        let module = Module::at(folder, name);
        let mut bindgen = self.tools.wasm.command("wasm-bindgen");
        bindgen.args(["--target=web", "--no-typescript"]).args(options);
        stamp::refresh_with(&module.wasm, &[wasm], bindgen.arg("--out-dir").arg(folder).arg(wasm))?;
        Ok(module)
    }

    /// Makes an asset of a module, through wasm-opt in a release.
    pub(super) fn optimise(&self, wasm: &Path, name: &str) -> Result<PathBuf> {
        let output = self.asset(name);
        match self.profile {
            Profile::Dev => {
                stamp::refresh(&output, &[wasm], "copy", || Ok(fs::copy(wasm, &output).map(drop)?))?
            }
            Profile::Release => {
                let mut optimiser = self.tools.wasm.command("wasm-opt");
                // By name, a generic function's copies lie side by side, and compress better.
                optimiser.args(["-Oz", "--reorder-functions-by-name"]).args(WASM_FEATURES);
                optimiser.args(["--strip-debug", "--strip-producers"]);
                stamp::refresh_with(&output, &[wasm], optimiser.arg(wasm).arg("-o").arg(&output))?
            }
        }
        Ok(output)
    }

    fn compiled(&self, package: Package, binary: &str) -> PathBuf {
        let folder = if package.is_optimised(self.profile) { RELEASE_PROFILE } else { "debug" };
        self.tools.project.wasm_target().join(format!("{WASM_TARGET}/{folder}/{binary}.wasm"))
    }
}
