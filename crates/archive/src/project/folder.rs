//! What the archive records of a folder that a conversation worked in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A folder's row in one archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FolderKey(pub i64);

/// A folder as it was when a conversation was archived.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Folder {
    pub path: String,
    /// Whether a conversation was held in it, and did not just reach into it.
    pub is_workspace: bool,
    /// Whether the conversation names a branch, which shows git even where the folder is gone.
    pub had_git: bool,
    pub remote: Option<String>,
    pub checkout: Option<Checkout>,
}

/// The repository that a [`Folder`] lay in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Checkout {
    pub top: String,
    /// The top of the main checkout.
    pub root: String,
    pub fingerprint: Option<i64>,
    pub first_commit: Option<String>,
    /// The fingerprints of other repositories with that first commit, which existed at the time.
    pub twins: Vec<i64>,
}

/// Where a conversation's steps worked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spans {
    /// The folder of the steps before the first move.
    pub main: Option<FolderKey>,
    /// Each first step in another folder. A further folder of the workspace has no steps.
    pub moves: Vec<(u32, FolderKey)>,
}

impl Spans {
    pub fn folder_of(&self, step: u32) -> Option<FolderKey> {
        self.moves
            .iter()
            .rfind(|(first, _)| *first <= step)
            .map(|(_, folder)| *folder)
            .or(self.main)
    }

    pub fn folders(&self) -> impl Iterator<Item = FolderKey> {
        self.main.into_iter().chain(self.moves.iter().map(|(_, folder)| *folder))
    }

    /// Each run of steps in one folder, in order.
    pub fn ranges(&self, steps: u32) -> impl Iterator<Item = (Range<u32>, FolderKey)> {
        let starts = self.main.map(|main| (0, main)).into_iter().chain(self.moves.iter().copied());
        let ends = starts.clone().skip(1).map(|(start, _)| start).chain([steps]);
        starts.zip(ends).map(|((start, folder), end)| (start..end, folder))
    }
}
