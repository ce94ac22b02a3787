//! The edits of all files, and their order.

use std::collections::BTreeSet;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::change::{Change, ChangeKind};
use super::file_plan::{FilePlan, Request};
use super::piece::Piece;
use super::receipt::{FileReceipt, Receipt};
use crate::disk;

/// Edits worked out from the files as they are now. Making a plan writes nothing.
///
/// `owner` is the tool's name, which goes into markers and the names of temporary files.
/// A piece that cannot be placed is skipped, and the others go on.
#[derive(Debug)]
pub struct Plan {
    owner: String,
    files: Vec<FilePlan>,
    folders: BTreeSet<Utf8PathBuf>,
}

/// What a [`Plan`] is to bring about. Whatever else its receipt lists is removed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Goal<'a> {
    /// Pieces to add or update.
    pub wanted: &'a [Piece],
    /// Pieces to leave as they are, be they current, stale or missing. They are not reported.
    pub untouched: &'a [Piece],
    /// Pieces to remove if they are found and are plainly the tool's, in case a receipt was lost.
    pub strays: &'a [Piece],
}

impl Plan {
    /// Adds or updates each piece in `wanted`, and removes what else the receipt lists.
    pub fn install(owner: &str, receipt: &Receipt, wanted: &[Piece]) -> Self {
        Self::new(owner, receipt, Goal { wanted, ..Goal::default() })
    }

    /// Removes what the receipt lists. In case a receipt was lost, it also removes those of
    /// `strays` that are found in place and are plainly the tool's.
    pub fn uninstall(owner: &str, receipt: &Receipt, strays: &[Piece]) -> Self {
        Self::new(owner, receipt, Goal { strays, ..Goal::default() })
    }

    /// A plan for any goal. A piece that the goal lists twice goes by the first list that has it.
    pub fn new(owner: &str, receipt: &Receipt, goal: Goal<'_>) -> Self {
        let mut requests = Vec::new();
        for piece in goal.wanted {
            request_for(&mut requests, &piece.path).wanted.push(&piece.content);
        }
        for piece in goal.untouched {
            request_for(&mut requests, &piece.path).untouched.push(&piece.content);
        }
        for piece in goal.strays {
            request_for(&mut requests, &piece.path).strays.push(&piece.content);
        }
        for (path, record) in &receipt.files {
            let shared = &mut request_for(&mut requests, path).record;
            let contents = [&shared.contents[..], &record.contents].concat();
            *shared = FileReceipt { contents, ..record.clone() };
        }

        let plan_files = |unrecorded_install| -> Vec<_> {
            requests
                .iter()
                .map(|request| FilePlan::new(owner, request, unrecorded_install))
                .collect()
        };
        let mut files = plan_files(false);
        if files.iter().any(|file| file.shows_unrecorded_install) {
            files = plan_files(true);
        }
        let mut folders = receipt.folders.clone();
        folders.extend(files.iter().flat_map(FilePlan::missing_folders).map(Utf8Path::to_owned));
        Self { owner: owner.to_owned(), files, folders }
    }

    /// What would be done about each piece.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.files.iter().flat_map(|file| &file.changes)
    }

    /// The edits as a unified diff. Secrets in JSON and TOML are [masked](crate::mask).
    pub fn diff(&self) -> String {
        self.files.iter().map(FilePlan::diff).collect()
    }

    /// Makes the edits, and returns the changes as they turned out.
    ///
    /// `save` is called before the first write and after the last. If it stores the receipt
    /// atomically, a run that is killed at any moment is mended by the next plan of either kind.
    ///
    /// # Errors
    ///
    /// Only those of `save`. A file that fails has its changes [skipped](ChangeKind::Skip).
    pub fn apply(
        mut self,
        mut save: impl FnMut(&Receipt) -> io::Result<()>,
    ) -> io::Result<Vec<Change>> {
        save(&self.receipt())?;
        for file in &mut self.files {
            match file.write(&self.owner) {
                Ok(()) => file.during.contents = std::mem::take(&mut file.kept),
                Err(error) => {
                    for change in file.changes.iter_mut().filter(|change| change.writes()) {
                        change.kind = ChangeKind::Skip(error.clone());
                    }
                }
            }
        }
        let in_use = |folder: &Utf8PathBuf| {
            let mut ours = self.files.iter().filter(|file| !file.during.contents.is_empty());
            ours.any(|file| file.target.starts_with(folder))
        };
        for folder in self.folders.iter().rev().filter(|folder| !in_use(folder)) {
            // This fails, as it should, if the user has put something there.
            let _ = fs::remove_dir(folder);
        }
        self.folders.retain(in_use);
        save(&self.receipt())?;
        Ok(self.files.into_iter().flat_map(|file| file.changes).collect())
    }

    fn receipt(&self) -> Receipt {
        let ours = self.files.iter().filter(|file| !file.during.contents.is_empty());
        let files = ours.map(|file| (file.path.clone(), file.during.clone())).collect();
        Receipt { files, folders: self.folders.clone() }
    }
}

fn request_for<'a, 'p>(requests: &'a mut Vec<Request<'p>>, path: &Utf8Path) -> &'a mut Request<'p> {
    let target = disk::resolve(path);
    let index = requests.iter().position(|request| request.target == target).unwrap_or_else(|| {
        requests.push(Request { path: path.to_owned(), target, ..Request::default() });
        requests.len() - 1
    });
    &mut requests[index]
}
