//! Packs a release for machines that have no Rust.

use std::{
    env::consts,
    fs,
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};

use crate::{
    project::{Profile, Project},
    stamp,
};

/// Writes the archive of what `cargo xtask build` has left, and gives its path.
pub fn pack(project: &Project) -> Result<PathBuf> {
    let name = format!("toolyard-{}-{}-{}", env!("CARGO_PKG_VERSION"), consts::ARCH, consts::OS);
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let contents = [
        ("toolyard", project.binary(Profile::Release)),
        ("dist", project.dist.clone()),
        ("README.md", project.root.join("README.md")),
        ("openapi.json", project.root.join("openapi.json")),
        ("deploy", project.root.join("deploy")),
        ("docs", project.root.join("docs")),
    ];
    for (entry, source) in contents {
        add(&mut archive, &Path::new(&name).join(entry), &source)
            .with_context(|| format!("cannot pack {}", source.display()))?;
    }
    let path = project.target.join(format!("{name}.tar.gz"));
    stamp::write_if_changed(&path, &archive.into_inner()?.finish()?)?;
    Ok(path)
}

fn add(archive: &mut tar::Builder<impl Write>, entry: &Path, source: &Path) -> io::Result<()> {
    let found = fs::metadata(source)?;
    if found.is_dir() {
        return fs::read_dir(source)?.try_for_each(|child| {
            let name = child?.file_name();
            add(archive, &entry.join(&name), &source.join(&name))
        });
    }
    let mut header = tar::Header::new_gnu();
    // Without the builder's own user and umask, but with the file's time. Every release's page has
    // the same size, so nginx tells them apart by that time alone.
    header.set_metadata_in_mode(&found, tar::HeaderMode::Deterministic);
    header.set_mtime(found.mtime().unsigned_abs());
    archive.append_data(&mut header, entry, fs::File::open(source)?)
}
