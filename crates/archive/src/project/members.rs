//! A project as the set of recorded folders that belong to it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::ForeignPath;

use super::folder::{FolderKey, Spans};
use super::repository::Repository;

/// A project, as a test on conversations and their steps.
///
/// It knows the conversations that were archived when it was looked up, so catch up first.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub(super) root: Utf8PathBuf,
    /// The checkout in which it was looked up.
    pub(super) repository: Option<Arc<Repository>>,
    pub(super) former_roots: Vec<Utf8PathBuf>,
    pub(crate) folders: HashSet<FolderKey>,
    /// The folders of no project. Steps there stay with their conversation's.
    pub(super) strays: HashSet<FolderKey>,
    /// The last folder that was recorded when it was looked up.
    pub(super) last_folder: i64,
}

impl Project {
    /// A project of which nothing is archived.
    pub fn unknown(name: &str) -> Self {
        Self { root: name.into(), ..Self::default() }
    }

    /// The main checkout, which is the same from every worktree; else the folder or name.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The root's last name.
    pub fn name(&self) -> String {
        let root = ForeignPath::new(self.root.as_str());
        if root.name().is_empty() { root.into() } else { root.name().to_owned() }
    }

    /// Where the repository was before it was renamed or moved.
    pub fn former_roots(&self) -> &[Utf8PathBuf] {
        &self.former_roots
    }

    /// Whether a git repository was found.
    pub fn is_repository(&self) -> bool {
        self.repository.is_some()
    }

    /// The top of the checkout or worktree in which it was looked up; else the root.
    pub fn checkout(&self) -> &Utf8Path {
        self.repository.as_ref().map_or(&self.root, |repository| &repository.checkout)
    }

    /// The branch that is checked out there.
    pub fn branch(&self) -> Option<String> {
        self.repository.as_ref()?.branch()
    }

    /// Whether any conversation or note has been archived in it.
    pub fn has_history(&self) -> bool {
        !self.folders.is_empty()
    }

    /// The same set of folders under another root.
    pub(crate) fn renamed(self, root: &str) -> Self {
        Self { root: root.into(), ..self }
    }

    /// Whether a folder had been recorded when it was looked up.
    pub(crate) fn knows(&self, folder: FolderKey) -> bool {
        folder.0 <= self.last_folder
    }

    /// The runs of a conversation's steps that belong to it.
    pub(crate) fn ranges(&self, spans: &Spans, steps: u32) -> Vec<Range<u32>> {
        let has_main = spans.main.is_some_and(|main| self.folders.contains(&main));
        let is_ours =
            |folder| self.folders.contains(&folder) || (has_main && self.strays.contains(&folder));
        let ours =
            spans.ranges(steps).filter(|(range, folder)| !range.is_empty() && is_ours(*folder));
        ours.map(|(range, _)| range).collect()
    }
}
