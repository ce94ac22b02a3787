//! The files whose changes were kept.

use std::collections::BTreeMap;

use eddy_shell::CommandLine;
use trajectory_format::{Body, Change, Command};

use super::FileChange;
use super::turns::Turn;
use crate::text::path::{self, Site};

/// The most files that a checkpoint names. The latest are kept.
const MAX_FILES: usize = 200;

pub(super) fn of(turns: &[Turn<'_>], site: &Site) -> Vec<FileChange> {
    let mut files = Files::default();
    for event in turns.iter().flat_map(|turn| &turn.events) {
        match &event.step.body {
            Body::Edit(edit) if event.is_kept_edit() && !edit.path.is_empty() => {
                let path = site.locate(None, &edit.path);
                add(&mut files.open, FileChange { path, change: edit.change, step: event.number });
            }
            Body::Command(command) if command.exit_code == Some(0) => {
                files.follow(command, event.number, site)
            }
            _ => {}
        }
    }
    files.commit();
    let mut files: Vec<_> = files.committed.into_values().collect();
    files.sort_by_key(|file| file.step);
    files.split_off(files.len().saturating_sub(MAX_FILES))
}

type Changes = BTreeMap<String, FileChange>;

#[derive(Default)]
struct Files {
    committed: Changes,
    /// What git can still throw away.
    open: Changes,
}

impl Files {
    /// Takes in what a command committed, threw away or removed.
    fn follow(&mut self, command: &Command, step: usize, site: &Site) {
        for part in CommandLine::parse(&command.command).commands() {
            let words: Vec<_> = part.words.iter().map(String::as_str).collect();
            let locate =
                |name: &str| site.locate(command.cwd.as_deref(), &path::join(&part.dir, name));
            let names = |file: &FileChange, names: &[&str]| {
                names.iter().any(|name| path::below(&locate(name), &file.path).is_some())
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
}
