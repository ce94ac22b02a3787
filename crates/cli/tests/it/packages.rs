//! What each package of the workspace carries.

use std::fs;
use std::path::Path;

/// They are copies, because a Windows checkout turns a symbolic link into a file with a path in it.
#[test]
fn every_package_has_the_workspaces_licences() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    for package in folders.filter(|folder| folder.join("Cargo.toml").exists()) {
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let is_copy = fs::read(package.join(name)).ok() == fs::read(root.join(name)).ok();
            assert!(is_copy, "copy {name} into {}", package.display());
        }
    }
}
