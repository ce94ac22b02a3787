//! Finds the repository of a worktree that was removed before eddy saw it.
//!
//! Its commits are still in the repository, so a commit that a conversation made there tells which.

use std::collections::{BTreeMap, BTreeSet};

use trajectory_format::Body;

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;
use crate::project::{Disk, Folder, FolderKey};

/// How many of a folder's latest commits are looked for. Some will have been rebased away.
const COMMITS: usize = 16;

impl Db {
    /// The last folder that was recorded.
    pub fn last_folder(&self) -> Result<i64> {
        Ok(self.value("SELECT max(key) FROM folders", [])?.unwrap_or(0))
    }

    /// Records the repository of each folder that is gone, where exactly one has its commits.
    /// Folders up to `known` were looked for before, in the repositories that were known then.
    pub fn join_removed_worktrees(&self, known: i64, disk: &mut Disk) -> Result<()> {
        let folders = self.folders()?;
        let mut repositories = BTreeMap::new();
        for (key, folder) in &folders {
            if let Some(checkout) = &folder.checkout {
                repositories.entry((&checkout.root, checkout.fingerprint)).or_insert((key, folder));
            }
        }
        let has_new_repository = repositories.values().any(|(key, _)| key.0 > known);
        let mut gone = Vec::new();
        for (key, folder) in &folders {
            let is_due = has_new_repository || key.0 > known;
            if is_due
                && folder.is_workspace
                && folder.checkout.is_none()
                && !repositories.is_empty()
            {
                let entry = disk.look(&folder.path);
                if !entry.is_folder && entry.repository.is_none() {
                    gone.push((folder, self.commits_made_in(*key)?));
                }
            }
        }
        let all: BTreeSet<_> =
            gone.iter().flat_map(|(_, commits)| commits.iter().cloned()).collect();
        if all.is_empty() {
            return Ok(());
        }
        let holders: Vec<(&Folder, _)> = (repositories.iter())
            .filter_map(|((root, fingerprint), (_, folder))| {
                let repository = disk.look(root).repository.clone()?;
                (repository.fingerprint == *fingerprint).then(|| (*folder, repository.holds(&all)))
            })
            .collect();
        self.write(|| {
            for (folder, commits) in gone {
                let mut found = holders.iter().filter(|(_, held)| commits.iter().any(|own| held.contains(own)));
                let (Some((Folder { checkout: Some(checkout), remote, .. }, _)), None) = (found.next(), found.next()) else { continue };
                let sql = "UPDATE folders SET top = path, root = ?2, fingerprint = ?3, first_commit = ?4, remote = ?5
                           WHERE path = ?1 AND root IS NULL";
                self.run(sql, (&folder.path, &checkout.root, checkout.fingerprint, &checkout.first_commit, remote))?;
            }
            Ok(())
        })
    }

    fn commits_made_in(&self, folder: FolderKey) -> Result<Vec<String>> {
        let sql = "SELECT conversation, step FROM conversations JOIN actions ON key = conversation
                   WHERE folder = ?1 AND kind = 'command' AND subject LIKE '%git commit%'
                   ORDER BY at DESC LIMIT ?2";
        let mut commits = Vec::new();
        for (key, number) in
            self.rows(sql, (folder, COMMITS as u32), |row| <(Key, u32)>::try_from(row))?
        {
            let spans = self.summary(key)?.map(|summary| summary.spans).unwrap_or_default();
            if spans.folder_of(number) != Some(folder) {
                continue;
            }
            if let Some((_, step)) = self.steps(key, [number])?.pop()
                && let Body::Command(run) = step.body
            {
                commits
                    .extend(eddy_shell::commits(&run.output).map(|commit| commit.hash.to_owned()));
            }
        }
        Ok(commits)
    }
}
