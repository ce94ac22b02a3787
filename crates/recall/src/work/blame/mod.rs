//! The conversations behind a file, a line or a commit, and why they did what they did.

mod answer;
mod commit;
mod file;
mod git;
mod lines;
mod recorded;
mod story;

use std::cmp::Reverse;
use std::fs;

use camino::Utf8Path;
use eddy_archive::Archive;
use jiff::Timestamp;
use trajectory_format::ForeignPath;

pub use self::answer::{Blame, Blamed, Commit, FileEdit, Line, Work};
use self::file::{Listed, is_in_time};
use self::git::{Checkout, FileHistory};
use self::lines::{Changes, Surroundings};
use self::recorded::Commits;
use self::story::Story;
use super::Question;
use crate::error::{Error, Result};
use crate::{Filter, Memory, Summary};

/// How many bytes in and around a line must be as an edit wrote them: few if git has both in one
/// commit, else so many that they are hardly equal by chance.
const MIN_BYTES_IN_COMMIT: usize = 12;
const MIN_BYTES: usize = 48;

impl Memory {
    /// The edits of the file that the question names, as seen from the absolute folder `base`.
    /// The file need not exist. Without a `base`, a relative path is any that ends so.
    ///
    /// For `PATH:LINE`, it is the one edit that wrote that line of the file as it stands.
    ///
    /// # Errors
    ///
    /// [`Error::NoLine`](crate::Error::NoLine) if the file lacks the line that is asked about, or
    /// an error of the archive.
    pub fn blame(&self, question: &Question, base: Option<&Utf8Path>) -> Result<Blame> {
        let (archive, filter) = (&self.archive, &question.filter);
        let _snapshot = archive.snapshot()?;
        let base_path = ForeignPath::new(base.map_or("", Utf8Path::as_str));
        let absolute = |path: &str| String::from(base_path.join(ForeignPath::new(path).as_str()));
        let (asked, line) = match split_line(&question.text) {
            Some((path, line)) if !Utf8Path::new(&absolute(&question.text)).exists() => {
                (path, Some(line))
            }
            _ => (question.text.as_str(), None),
        };
        let mut blame = Blame { path: absolute(asked), ..Blame::default() };
        let path = Utf8Path::new(&blame.path).to_owned();
        if path.is_dir() {
            return Ok(blame);
        }
        let checkout = Checkout::around(archive, &path)?;
        let history = match &checkout {
            Some(checkout) if let Some(since) = first_work(archive, checkout)? => {
                checkout.history(&path, since)
            }
            _ => FileHistory::default(),
        };
        blame.former_paths = history.former.iter().map(|(path, _)| path.clone()).collect();
        let names = [&[(blame.path.clone(), None)], &history.former[..]].concat();
        let top = checkout.as_ref().filter(|_| line.is_some()).map(|it| it.top.as_path());
        let mut edits = file::edits(archive, filter, &names, top)?;
        let asked = ForeignPath::new(asked);
        if let Some(number) = line {
            let (line, surroundings) = read_line(archive, &path, number)?;
            blame.commit = checkout.and_then(|checkout| checkout.last_change(&path, number));
            let author = author(archive, edits, &surroundings, blame.commit.as_ref(), &history)?;
            (blame.line, edits) = (Some(line), Vec::from_iter(author));
        } else if edits.is_empty() && !asked.is_absolute() {
            edits = file::edits_by_ending(archive, filter, base, (&asked, &path))?;
            blame.by_ending = !edits.is_empty();
        }

        let mut by_conversation: Vec<_> =
            edits.chunk_by(|a, b| a.summary.key == b.summary.key).collect();
        by_conversation
            .sort_by_key(|edits| Reverse((edits[edits.len() - 1].action.at, edits[0].summary.key)));
        (by_conversation, blame.more) = question.window(by_conversation);
        let mut scope = archive.scope(filter);
        for listed in by_conversation {
            let summary = &*listed[0].summary;
            let mut story = Story::new(archive, summary, scope.steps(summary)?);
            let mut edits = story.edits(listed.iter().map(|edit| edit.action.step))?;
            let recorded = Commits::new(archive, summary)?;
            for edit in edits.iter_mut().filter(|edit| edit.outcome.took_effect()) {
                edit.commit = match commit_of(&edit.diff, edit.at, &history) {
                    Some(commit) => Some(commit.clone()),
                    None => recorded.after(edit.step, &edit.path)?.map(|(_, commit)| commit),
                };
            }
            // An edit that later ones replaced went into the same commit, under another hash.
            if edits.iter().any(|edit| is_among(edit, &history)) {
                edits
                    .iter_mut()
                    .filter(|edit| !is_among(edit, &history))
                    .for_each(|edit| edit.commit = None);
            }
            let summary = Summary::clone(summary);
            blame.conversations.push(Blamed { summary, edits, committed: None, request: None });
        }
        Ok(blame)
    }
}

/// Splits `PATH:LINE`, and the `PATH:LINE:COLUMN` that compilers print.
fn split_line(text: &str) -> Option<(&str, usize)> {
    let (path, number) = text.rsplit_once(':')?;
    let number = number.parse().ok()?;
    split_line(path).or(Some((path, number))).filter(|(path, _)| !path.is_empty())
}

/// When the first conversation in a checkout's project began. Earlier commits hold no edit.
fn first_work(archive: &Archive, checkout: &Checkout<'_>) -> Result<Option<Timestamp>> {
    let all = archive.list(&Filter::project(archive.project_of(&checkout.top)?), usize::MAX)?;
    Ok(all.iter().filter_map(|summary| summary.started.or(summary.updated)).min())
}

fn read_line(archive: &Archive, path: &Utf8Path, number: usize) -> Result<(Line, Surroundings)> {
    let missing = || Error::NoLine { path: eddy_quote::one_line(path.as_str()), line: number };
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten().ok_or_else(missing)?;
    // Edits are archived without their secrets. One of several lines must not shift the numbers.
    let (redactor, mut text) =
        (&archive.settings().redactor, String::from_utf8_lossy(&bytes).into_owned());
    for secret in redactor.find(&text).into_iter().rev() {
        if let breaks @ 1.. = text[secret.span.clone()].matches('\n').count() {
            text.replace_range(secret.span, &("…\n".repeat(breaks) + "…"));
        }
    }
    let text = redactor.redact(&text);
    let lines: Vec<_> = text.lines().collect();
    let index = number.checked_sub(1).filter(|index| *index < lines.len()).ok_or_else(missing)?;
    Ok((Line { number, text: lines[index].to_owned() }, Surroundings::new(&lines, index)))
}

/// The edit that wrote a line, which `commit` last changed.
fn author(
    archive: &Archive,
    edits: Vec<Listed>,
    line: &Surroundings,
    commit: Option<&Commit>,
    history: &FileHistory,
) -> Result<Option<Listed>> {
    let mut found = Vec::new();
    for edit in edits {
        let at = edit.action.at;
        if commit.is_none_or(|commit| is_in_time(at, commit.at))
            && let Some(diff) = edit.written(archive)?
            && let Some(equal_bytes) = line.written_by(&diff)
        {
            let is_same_commit = commit_of(&diff, at, history) == commit;
            if equal_bytes >= if is_same_commit { MIN_BYTES_IN_COMMIT } else { MIN_BYTES } {
                found.push(((is_same_commit, equal_bytes, at, edit.action.step), edit));
            }
        }
    }
    Ok(found.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, edit)| edit))
}

/// The first commit after an edit that holds it.
fn commit_of<'a>(
    diff: &str,
    at: Option<Timestamp>,
    history: &'a FileHistory,
) -> Option<&'a Commit> {
    let changes = Changes::of(diff);
    let mut later = history.patches.iter().rev().filter(|patch| is_in_time(at, patch.commit.at));
    let patch = later.find(|patch| patch.files.iter().any(|file| changes.is_in(&file.changes)))?;
    Some(&patch.commit)
}

fn is_among(edit: &FileEdit, history: &FileHistory) -> bool {
    history.patches.iter().any(|patch| Some(&patch.commit) == edit.commit.as_ref())
}
