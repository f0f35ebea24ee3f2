//! Gives a release build its console: the one in `dist/`, or else one that it builds now.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What `cargo xtask build --console-only` reads.
const SOURCES: [&str; 12] = [
    ".cargo",
    ".npmrc",
    "Cargo.lock",
    "Cargo.toml",
    "crates",
    "index.html",
    "package-lock.json",
    "package.json",
    "public",
    "src",
    "style",
    "tsconfig.json",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match bundle(Path::new("../..")) {
        Ok(folder) => println!("cargo::rustc-env=TOOLYARD_BUNDLE={}", folder.display()),
        Err(error) => println!("cargo::error=cannot build the console to embed: {error}"),
    }
}

/// The bundle's folder, from this package's.
fn bundle(checkout: &Path) -> io::Result<PathBuf> {
    let dist = checkout.join("dist");
    // A debug build reads the bundle from disk as it runs.
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        return Ok(dist);
    }
    if dist.join("index.html").is_file() {
        println!("cargo::rerun-if-changed={}", dist.display());
        return Ok(dist);
    }
    // In a copy, because `cargo install` builds from Cargo's own cache, which is not ours to fill.
    let copy = Path::new(&variable("OUT_DIR")?).join("console");
    fs::create_dir_all(&copy)?;
    for name in SOURCES {
        println!("cargo::rerun-if-changed={}", checkout.join(name).display());
        mirror(&checkout.join(name), &copy.join(name))?;
    }
    let status = Command::new(variable("CARGO")?)
        .args(["xtask", "build", "--console-only"])
        .current_dir(&copy)
        // The build that waits for this script holds the lock on its own folder.
        .env("CARGO_TARGET_DIR", copy.join("target"))
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .stdout(io::stderr())
        .status()?;
    match status.success() {
        true => Ok(copy.join("dist")),
        false => {
            Err(io::Error::other("`cargo xtask build --console-only` failed. See why with -vv"))
        }
    }
}

/// Keeps files' times, by which Cargo tells what it need not compile again.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        fs::write(to, fs::read(from)?)?;
        return fs::File::open(to)?.set_modified(from.metadata()?.modified()?);
    }
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        mirror(&from.join(&name), &to.join(&name))
    })
}

fn variable(name: &str) -> io::Result<String> {
    env::var(name).map_err(|error| io::Error::other(format!("{name}: {error}")))
}
