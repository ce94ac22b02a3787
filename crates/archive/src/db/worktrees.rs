//! Finds the repository of a worktree that was removed before eddy saw it.
//!
//! Its commits and its branch outlive it, so those that a conversation names tell which.

use std::collections::{BTreeMap, BTreeSet};

use trajectory_format::{Body, ForeignPath};

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;
use crate::project::{Checkout, Disk, Folder, FolderKey, Repository};

/// How many of a folder's latest commits are looked for. Some will have been rebased away.
const COMMITS: usize = 16;

/// A repository must have this many of the commits that were only listed. Projects that were made
/// from one template share their first ones.
const MIN_LISTED: usize = 3;

/// A branch's name counts only with this many files, and most of those that were looked at.
const MIN_FILES: usize = 3;

/// How many steps of each of the latest conversations are searched for files.
const STEPS: u32 = 200;

/// Branches that any repository may have.
const COMMON_BRANCHES: [&str; 7] = ["main", "master", "develop", "dev", "trunk", "staging", "HEAD"];

/// What the conversations in one folder came across.
#[derive(Default)]
struct Traces {
    made: BTreeSet<String>,
    listed: BTreeSet<String>,
    branch: Option<String>,
    /// Files that were read, relative to the folder.
    files: BTreeSet<String>,
}

impl Traces {
    /// `held` are the commits that `repository` has. `is_among_worktrees` says whether the folder lay
    /// where it kept others.
    fn suggest(
        &self,
        repository: &Repository,
        held: &BTreeSet<String>,
        is_among_worktrees: impl Fn() -> bool,
    ) -> bool {
        let has_files = || {
            let found =
                self.files.iter().filter(|path| repository.root.join(path).is_file()).count();
            found >= MIN_FILES && found * 2 > self.files.len()
        };
        self.listed.intersection(held).count() >= MIN_LISTED
            || (self.branch.as_ref().is_some_and(|name| repository.has_branch(name))
                && (is_among_worktrees() || has_files()))
    }
}

impl Db {
    /// The last folder that was recorded.
    pub fn last_folder(&self) -> Result<i64> {
        Ok(self.value("SELECT max(key) FROM folders", [])?.unwrap_or(0))
    }

    /// Records the repository of each folder that is gone, where exactly one has its traces.
    /// Folders up to `known` were looked for before, in the repositories that were known then and
    /// with the steps up to `generation`.
    pub fn join_removed_worktrees(
        &self,
        known: i64,
        generation: i64,
        disk: &mut Disk,
    ) -> Result<()> {
        let with_news = self.folders_with_new_traces(generation)?;
        if with_news.is_empty() && self.last_folder()? == known {
            return Ok(());
        }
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
            let is_due = has_new_repository || key.0 > known || with_news.contains(key);
            if is_due
                && folder.is_workspace
                && folder.checkout.is_none()
                && !repositories.is_empty()
            {
                let entry = disk.look(&folder.path);
                if !entry.is_folder && entry.repository.is_none() {
                    gone.push((folder, self.traces_in(*key, &folder.path)?));
                }
            }
        }
        if gone.is_empty() {
            return Ok(());
        }
        let all: BTreeSet<_> = gone
            .iter()
            .flat_map(|(_, traces)| traces.made.union(&traces.listed).cloned())
            .collect();
        let candidates: Vec<(&Folder, _, _)> = (repositories.iter())
            .filter_map(|((root, fingerprint), (_, folder))| {
                let repository = disk.look(root).repository.clone()?;
                (repository.fingerprint == *fingerprint)
                    .then(|| (*folder, repository.holds(&all), repository))
            })
            .collect();
        let mut joined = 0;
        for (folder, traces) in &gone {
            let mut found = candidates.iter().filter(|(known, held, repository)| {
                let is_among_worktrees = || {
                    folders
                        .iter()
                        .any(|(_, other)| is_worktree_beside(other, &folder.path, repository))
                };
                // A fork has the branches, the files and the older commits of its original.
                let remotes = folder.remote.as_ref().zip(known.remote.as_ref());
                let is_fork = remotes.is_some_and(|(own, its)| own != its);
                !traces.made.is_disjoint(held)
                    || (!is_fork && traces.suggest(repository, held, is_among_worktrees))
            });
            if let (Some((known, ..)), None) = (found.next(), found.next()) {
                self.join(folder, known)?;
                joined += 1;
            }
        }
        // Those that were joined show where the others lay.
        if (1..gone.len()).contains(&joined) {
            return self.join_removed_worktrees(known, generation, disk);
        }
        Ok(())
    }

    fn join(&self, worktree: &Folder, known: &Folder) -> Result<()> {
        let Some(Checkout { root, fingerprint, first_commit, .. }) = &known.checkout else {
            return Ok(());
        };
        let sql = "UPDATE folders SET top = path, root = ?2, fingerprint = ?3, first_commit = ?4, remote = ?5
                   WHERE path = ?1 AND root IS NULL";
        let values = (&worktree.path, root, fingerprint, first_commit, &known.remote);
        self.write(|| self.run(sql, values).map(drop))
    }

    /// The folders of no known repository in which, after `generation`, a conversation began or
    /// commits were made or listed.
    fn folders_with_new_traces(&self, generation: i64) -> Result<Vec<FolderKey>> {
        let sql = "SELECT DISTINCT folder FROM changes INDEXED BY changes_by_generation
                   JOIN conversations ON conversations.key = changes.conversation
                   JOIN folders ON folders.key = folder AND root IS NULL
                   WHERE changes.generation > ?1 AND (first_step = 0 OR EXISTS (
                       SELECT 1 FROM actions WHERE conversation = changes.conversation AND step >= first_step
                       AND kind = 'command' AND (subject LIKE '%git commit%' OR subject LIKE '%git log%')))";
        self.rows(sql, [generation], |row| row.get(0))
    }

    fn traces_in(&self, folder: FolderKey, path: &str) -> Result<Traces> {
        let sql = "SELECT conversation, step FROM conversations JOIN actions ON key = conversation
                   WHERE folder = ?1 AND kind = 'command' AND (subject LIKE '%git commit%' OR subject LIKE '%git log%')
                   ORDER BY at DESC LIMIT ?2";
        let mut traces = Traces::default();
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
                let made = eddy_shell::commits(&run.output);
                traces.made.extend(made.map(|commit| commit.hash.to_owned()));
                // A line that also names another folder may have listed another repository.
                if !run.command.contains("cd ") {
                    traces.listed.extend(listed(&run.output).take(COMMITS).map(str::to_owned));
                }
            }
        }
        let sql = "SELECT key, branch, steps FROM conversations WHERE folder = ?1 ORDER BY updated DESC LIMIT 3";
        for (key, branch, steps) in
            self.rows(sql, [folder], |row| <(Key, Option<String>, u32)>::try_from(row))?
        {
            let Some(branch) = branch.filter(|name| !COMMON_BRANCHES.contains(&name.as_str()))
            else {
                continue;
            };
            traces.branch.get_or_insert(branch);
            for (_, step) in self.steps(key, 0..steps.min(STEPS))? {
                if let Body::Read(read) = step.body {
                    traces
                        .files
                        .extend(ForeignPath::new(&read.path).below(&ForeignPath::new(path)));
                }
            }
        }
        Ok(traces)
    }
}

/// The hashes in the output of `git log`, in its long form or with one line a commit.
fn listed(output: &str) -> impl Iterator<Item = &str> {
    let starts =
        output.lines().filter_map(|line| line.trim_start_matches("commit ").split(' ').next());
    starts.filter(|word| eddy_shell::is_hash(word)).map(|hash| &hash[..7])
}

/// Whether `other` is a worktree of `repository` near `path`, in a place apart from its checkout. A
/// branch with a slash in its name often adds a level.
fn is_worktree_beside(other: &Folder, path: &str, repository: &Repository) -> bool {
    let is_own =
        |checkout: &&Checkout| checkout.root == repository.root && checkout.top != checkout.root;
    let Some(checkout) = other.checkout.as_ref().filter(is_own) else { return false };
    let (path, root) = (ForeignPath::new(path), ForeignPath::new(&checkout.root));
    let parent = ForeignPath::new(&checkout.top).parent();
    let places = [parent.as_ref().and_then(ForeignPath::parent), parent];
    places.iter().flatten().any(|place| {
        path.below(place).is_some_and(|rest| rest.matches('/').count() < 2)
            && root.below(place).is_none()
    })
}
