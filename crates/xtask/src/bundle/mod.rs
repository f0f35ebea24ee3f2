//! Builds the console's static bundle: one page and one folder of assets.

mod compress;
mod publish;
mod wasm;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
pub use publish::publish;
pub use wasm::Package;

use crate::{
    process::Run,
    project::Profile,
    setup::{Tools, lock},
    stamp,
};

const STYLESHEET: &str = "style/main.css";
const EDITOR: &str = "src/editor/codemirror/index.ts";
const LINT_WORKER: &str = "src/editor/codemirror/worker.ts";
const LINT_ENGINES: [&str; 2] = ["lint-python", "lint-javascript"];

pub fn build(tools: &Tools, profile: Profile) -> Result<()> {
    let work = tools.project.target.join("bundle");
    let _lock = lock(&work.join("lock"))?;
    let builder = Builder { tools, profile, work: work.join(profile.folder()) };

    let (console, deferred) = builder.compile_console()?;
    let mut assets = vec![
        builder.esbuild("public/boot.ts", "console.js", &[alias("console-app", &console.glue)])?,
        builder.optimise(&console.wasm, "console.wasm")?,
        builder.esbuild(STYLESHEET, "console.css", &["--loader:.svg=dataurl".into()])?,
        builder.esbuild(EDITOR, "editor.js", &[])?,
    ];
    if let Some(deferred) = deferred {
        assets.push(builder.optimise(&deferred, wasm::DEFERRED)?);
    }
    Package::Lint.cargo(tools, "build", profile).run()?;
    for name in LINT_ENGINES {
        let engine = builder.bind_lint_engine(name)?;
        let options = [alias("lint-engine", &engine.glue)];
        assets.push(builder.esbuild(LINT_WORKER, &format!("{name}.js"), &options)?);
        assets.push(builder.optimise(&engine.wasm, &format!("{name}.wasm"))?);
    }
    if profile == Profile::Release {
        assets.extend(compress::siblings(&assets)?);
    }
    let page = fs::read_to_string(tools.project.root.join("index.html"))?;
    let lines = page.split_inclusive('\n').filter(|line| !line.contains("data-trunk"));
    publish(&tools.project.dist, &lines.collect::<String>(), &assets)
}

struct Builder<'a> {
    tools: &'a Tools,
    profile: Profile,
    /// Keeps each step's output from one build to the next.
    work: PathBuf,
}

impl Builder<'_> {
    fn asset(&self, name: &str) -> PathBuf {
        self.work.join("assets").join(name)
    }

    /// Always runs: esbuild alone knows an entry's imports, and it takes a fraction of a second.
    fn esbuild(&self, entry: &str, name: &str, options: &[String]) -> Result<PathBuf> {
        let mut esbuild = self.tools.node_program("esbuild");
        esbuild.args([entry, "--bundle", "--format=esm", "--target=es2022", "--charset=utf8"]);
        esbuild.args(["--log-level=warning"]).args(options);
        if self.profile == Profile::Release {
            esbuild.arg("--minify");
        }
        let output = self.asset(name);
        stamp::write_if_changed(&output, esbuild.read()?.as_bytes())?;
        Ok(output)
    }
}

fn alias(module: &str, file: &Path) -> String {
    format!("--alias:{module}={}", file.display())
}
