//! What `blame` answers with.

use std::collections::BTreeMap;

use eddy_archive::Summary;
use eddy_shell::StepOutcome;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Change, ForeignPath, diff};

use crate::work::Quote;

/// The answer to [`Memory::blame`](crate::Memory::blame) and
/// [`Memory::blame_commit`](crate::Memory::blame_commit).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The file, as seen from the base folder. For a commit, the top of its checkout.
    pub path: String,
    /// Whether that path has no edits, so that these are of files whose path ends as was asked.
    pub by_ending: bool,
    /// The paths that the file had before it was renamed, the latest first.
    pub former_paths: Vec<String>,
    /// The line that was asked about.
    pub line: Option<Line>,
    /// The commit that was asked about, or the one that last changed the line.
    pub commit: Option<Commit>,
    /// The one that changed the file last comes first; for a commit, the one that wrote most of it.
    pub conversations: Vec<Blamed>,
    /// Whether there are more beyond the limit.
    pub more: bool,
}

/// A line of a file as it stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Without secrets.
    pub text: String,
}

/// A commit of git.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Commit {
    /// Whole if git knows it, else as a conversation recorded it.
    pub hash: String,
    /// The first line of its message.
    pub subject: String,
    /// When it was committed.
    pub at: Option<Timestamp>,
}

/// A conversation that changed the file, or tried to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blamed {
    /// The conversation.
    #[serde(flatten)]
    pub summary: Summary,
    /// Newest first. Empty if it only made the commit that was asked about.
    pub edits: Vec<FileEdit>,
    /// The step in which it made that commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub committed: Option<u32>,
    /// If it made the commit with no edit on record: the request before that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Quote>,
}

/// One edit of the file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileEdit {
    /// The step's number.
    pub step: u32,
    /// When it was made.
    pub at: Option<Timestamp>,
    /// The path as it was recorded.
    pub path: String,
    /// What it did to the file.
    pub change: Change,
    /// Whether it was accepted.
    pub outcome: StepOutcome,
    /// The user's last prompt before it, whole.
    pub prompt: Option<Quote>,
    /// The last prompt that states a task, whole, if that is an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_prompt: Option<Quote>,
    /// The start of the prompt that started the work, or the title of a plan.
    pub request: Option<Quote>,
    /// What the agent said about the edits that followed that request.
    pub reason: Option<Quote>,
    /// The commit that took it in.
    pub commit: Option<Commit>,
    /// A unified diff.
    pub diff: String,
}

/// The edits that one request led to, newest first. There is at least one.
#[derive(Clone, Copy, Debug)]
pub struct Work<'a>(pub &'a [FileEdit]);

impl Blame {
    /// Whether the edits may be of several files, so that each work has to name its own.
    pub fn has_several_files(&self) -> bool {
        self.by_ending || (self.commit.is_some() && self.line.is_none())
    }
}

impl Commit {
    /// The start of its hash, and its subject.
    pub fn headline(&self) -> String {
        format!("{} {}", self.hash.get(..8).unwrap_or(&self.hash), self.subject)
    }
}

impl Blamed {
    /// Its edits by request, newest first.
    pub fn work(&self) -> impl Iterator<Item = Work<'_>> {
        self.edits.chunk_by(|a, b| a.request == b.request).map(Work)
    }
}

impl<'a> Work<'a> {
    /// The commits that took it in, oldest first.
    pub fn commits(self) -> Vec<&'a Commit> {
        let mut commits = Vec::new();
        for commit in self.0.iter().rev().filter_map(|edit| edit.commit.as_ref()) {
            if !commits.contains(&commit) {
                commits.push(commit);
            }
        }
        commits
    }

    /// Its size, such as "3 edits, +20 -4, 1 not kept", and its files if `with_files`, as seen from
    /// the folder `top`.
    pub fn extent(self, top: &str, with_files: bool) -> String {
        let (kept, lost): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| it.outcome.took_effect());
        let lines = |sign| {
            let each = kept.iter().flat_map(|edit| diff::hunks(&edit.diff).lines());
            each.filter(|line| line.starts_with(sign)).count()
        };
        let mut text = match kept[..] {
            [] => String::new(),
            [only] if only.change == Change::Created => format!("created, +{}", lines('+')),
            [only] if only.change == Change::Deleted => "deleted".to_owned(),
            [_] => format!("1 edit, +{} -{}", lines('+'), lines('-')),
            _ => format!("{} edits, +{} -{}", kept.len(), lines('+'), lines('-')),
        };
        if !lost.is_empty() {
            text += &format!("{}{} not kept", if kept.is_empty() { "" } else { ", " }, lost.len());
        }
        if with_files {
            let first_steps: BTreeMap<_, _> = self.0.iter().map(|it| (&it.path, it.step)).collect();
            let mut paths = Vec::from_iter(first_steps);
            paths.sort_by_key(|(_, step)| *step);
            let top = ForeignPath::new(top);
            let short = |path: &String| ForeignPath::new(path).below(&top).unwrap_or(path.clone());
            text += ": ";
            text += &paths.into_iter().map(|(path, _)| short(path)).collect::<Vec<_>>().join(", ");
        }
        text
    }
}
