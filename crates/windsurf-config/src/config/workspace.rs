//! The folders in which a workspace's files are sought.

use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;

use super::loaded::Problem;
use crate::model::{Flaw, FlawKind};

const MAX_FOLDERS: usize = 100_000;

pub struct Workspace<'a> {
    pub root: &'a Utf8Path,
    /// From the git root down to the workspace root; outside a repository, that root alone.
    pub chain: Vec<&'a Utf8Path>,
    below: Vec<Utf8PathBuf>,
}

impl<'a> Workspace<'a> {
    pub fn discover(root: &'a Utf8Path, problems: &mut Vec<Problem>) -> Self {
        let walk = WalkBuilder::new(root)
            .ignore(false)
            .git_global(false)
            .filter_entry(|entry| {
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && entry.file_name() != "node_modules"
            })
            .build();
        let folders = walk.flatten().skip(1).filter_map(|entry| entry.into_path().try_into().ok());
        let mut below: Vec<Utf8PathBuf> = folders.take(MAX_FOLDERS).collect();
        if below.len() == MAX_FOLDERS {
            let message = format!("only {MAX_FOLDERS} folders were searched for rules");
            let flaw = Flaw::new(FlawKind::Unreadable, None, message);
            problems.push(Problem { path: root.to_owned(), flaw });
        }
        below.sort();
        Self { root, chain: chain(root), below }
    }

    /// Every folder that may hold rules, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = &Utf8Path> {
        self.chain.iter().copied().chain(self.below.iter().map(Utf8PathBuf::as_path))
    }
}

pub fn chain(root: &Utf8Path) -> Vec<&Utf8Path> {
    let above = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let mut chain: Vec<_> = root.ancestors().take(above + 1).collect();
    chain.reverse();
    chain
}

/// What is in `folder`, by name. A folder that cannot be listed gives the agent nothing either.
pub fn entries(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let listing = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing.map(|entry| entry.into_path()).collect();
    paths.sort();
    paths
}

/// The files with `extension` in `folder` and, if `nested`, in the folders inside it.
pub fn files(folder: &Utf8Path, extension: &str, nested: bool) -> Vec<Utf8PathBuf> {
    let mut found = Vec::new();
    for path in entries(folder) {
        if !path.is_dir() {
            if path.extension() == Some(extension) {
                found.push(path);
            }
        } else if nested && !path.is_symlink() {
            found.extend(files(&path, extension, nested));
        }
    }
    found
}
