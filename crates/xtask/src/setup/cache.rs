//! The per-user folder of installed tools, shared by every checkout.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

#[derive(Clone)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn of_user() -> Result<Self> {
        let base = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute())
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("there is no home folder to keep tools in: set XDG_CACHE_HOME")?;
        Ok(Self::at(base.join("toolyard")))
    }

    /// Whether an installation ran to its end.
    pub fn has(&self, name: &str) -> bool {
        self.0.join(name).join("bin").is_dir() && !self.unfinished_mark(name).exists()
    }

    /// The `bin` folder of an installation, which `install` makes below the given prefix if need be.
    ///
    /// Conda prefixes cannot be moved, so the work is done in place, under a mark that outlives an
    /// interruption.
    pub fn ensure(&self, name: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let prefix = self.0.join(name);
        let _lock = lock(&self.0.join(format!("{name}.lock")))?;
        if !self.has(name) {
            eprintln!("Installing {name} in {}", self.0.display());
            fs::write(self.unfinished_mark(name), "")?;
            if prefix.exists() {
                fs::remove_dir_all(&prefix)?;
            }
            install(&prefix).with_context(|| format!("cannot install {name}"))?;
            fs::remove_file(self.unfinished_mark(name))?;
        }
        Ok(prefix.join("bin"))
    }

    fn unfinished_mark(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.unfinished"))
    }
}

/// Waits for a lock that ends when the file is dropped or the process dies.
pub(crate) fn lock(path: &Path) -> Result<File> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path))
        .and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}
