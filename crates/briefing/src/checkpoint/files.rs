//! The files whose changes were kept.

use std::collections::BTreeMap;

use eddy_shell::Verdict;
use serde::{Deserialize, Serialize};
use trajectory_format::{Body, Change};

use super::items::FileChange;
use super::turn::{Execution, Site, Turn};

/// The most files that a checkpoint names. The latest are kept.
const MAX_FILES: usize = 200;

type Changes = BTreeMap<String, FileChange>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Files {
    committed: Changes,
    /// What git can still throw away.
    open: Changes,
}

impl Files {
    pub(super) fn add(&mut self, turn: &Turn<'_>, site: &Site) {
        for event in &turn.events {
            match (&event.step.body, &event.shell) {
                (Body::Edit(edit), _) if event.is_kept_edit() && !edit.path.is_empty() => {
                    let path = site.locate(event.step.folder.as_deref(), &edit.path);
                    add(
                        &mut self.open,
                        FileChange { path, change: edit.change, step: event.number },
                    );
                }
                (_, Some(shell)) if shell.run.verdict == Verdict::Passed => {
                    self.follow(shell, event.number, site);
                }
                _ => {}
            }
        }
    }

    /// The changes in the order of their steps.
    pub(super) fn finish(mut self) -> Vec<FileChange> {
        self.commit();
        let mut files: Vec<_> = self.committed.into_values().collect();
        files.sort_by_key(|file| file.step);
        files
    }

    /// Takes in what a command committed, threw away or removed.
    fn follow(&mut self, shell: &Execution<'_>, step: usize, site: &Site) {
        for part in shell.line.commands() {
            let words: Vec<_> = part.words.iter().map(String::as_str).collect();
            let cwd = site.workspace.join(shell.command.cwd.as_deref().unwrap_or_default());
            let names = |file: &FileChange, names: &[&str]| {
                let path = site.root.join(&file.path);
                names.iter().any(|name| path.below(&cwd.join(&part.dir).join(name)).is_some())
            };
            match words.as_slice() {
                ["git", "commit", ..] => self.commit(),
                // Git leaves the files that it does not know yet.
                ["git", "reset", "--hard", ..] => {
                    self.open.retain(|_, file| file.change == Change::Created)
                }
                ["git", "checkout" | "restore", rest @ ..]
                    if !rest.contains(&"--staged") && !rest.contains(&"-b") =>
                {
                    self.open
                        .retain(|_, file| file.change == Change::Created || !names(file, rest));
                }
                ["rm", rest @ ..] | ["git", "rm", rest @ ..] => {
                    let gone: Vec<_> =
                        self.open.values().filter(|file| names(file, rest)).cloned().collect();
                    for file in gone {
                        add(&mut self.open, FileChange { change: Change::Deleted, step, ..file });
                    }
                }
                _ => {}
            }
        }
    }

    fn commit(&mut self) {
        for file in std::mem::take(&mut self.open).into_values() {
            add(&mut self.committed, file);
        }
    }
}

fn add(changes: &mut Changes, mut file: FileChange) {
    file.change = match (changes.remove(&file.path).map(|earlier| earlier.change), file.change) {
        (Some(Change::Created), Change::Deleted) => return,
        (Some(Change::Created), _) => Change::Created,
        (Some(_), Change::Created) => Change::Modified,
        (_, change) => change,
    };
    changes.insert(file.path.clone(), file);
    if changes.len() > MAX_FILES {
        let oldest = changes.values().map(|file| file.step).min();
        changes.retain(|_, file| Some(file.step) != oldest);
    }
}
