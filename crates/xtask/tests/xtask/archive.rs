//! The release archive, as `tar` unpacks it.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
    process::Command,
};

use xtask::{archive, process::Run, project::Project, stamp::write_if_changed};

const FILES: [&str; 6] = [
    "dist/index.html",
    "dist/assets/0123/console.wasm",
    "README.md",
    "openapi.json",
    "deploy/nginx-proxy.conf",
    "docs/install.md",
];

#[test]
fn an_archive_holds_the_program_the_bundle_and_the_manual_in_one_folder() {
    let checkout = tempfile::tempdir().unwrap();
    let project = Project::at(checkout.path().to_owned());
    for file in FILES {
        write_if_changed(&project.root.join(file), file.as_bytes()).unwrap();
    }
    let error = archive::pack(&project).unwrap_err().to_string();
    assert!(error.ends_with("target/release/toolyard"), "{error}");

    let binary = project.target.join("release/toolyard");
    write_if_changed(&binary, b"#!/bin/sh\necho started").unwrap();
    fs::set_permissions(&binary, fs::Permissions::from_mode(0o700)).unwrap();
    let packed = archive::pack(&project).unwrap();

    let elsewhere = tempfile::tempdir().unwrap();
    Command::new("tar").arg("-xzf").arg(&packed).current_dir(&elsewhere).run().unwrap();
    let name = packed.file_name().unwrap().to_str().unwrap().strip_suffix(".tar.gz").unwrap();
    let folder = elsewhere.path().join(name);
    for file in FILES {
        assert_eq!(fs::read_to_string(folder.join(file)).unwrap(), file);
    }
    let made = |root: &Path| root.join("dist/index.html").metadata().unwrap().mtime();
    assert_eq!(made(&folder), made(&project.root));
    assert_eq!(Command::new(folder.join("toolyard")).read().unwrap(), "started\n");
}
