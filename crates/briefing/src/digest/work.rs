//! The latest conversations, cut down to what says where their work stands.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::commands::{is_check, spelled};
use crate::checkpoint::{Checkpoint, Commit, FileChange, PullRequest, Quote, Stop, is_inside};
use crate::fact::{Citation, Source};

/// How many conversations are kept, and how many files of each.
const RECENT: usize = 8;
const MAX_FILES: usize = 15;

/// One conversation's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) citation: Citation,
    pub(crate) title: String,
    /// Whether the title is a request that came after others.
    pub(crate) is_title_later: bool,
    /// The last request, unless that is the first.
    pub(crate) request: Option<Quote>,
    pub(crate) agent: String,
    pub(crate) branch: Option<String>,
    pub(crate) updated: Option<Timestamp>,
    pub(crate) stop: Option<Stop>,
    /// The last commit that the log shows.
    pub(crate) commit: Option<Commit>,
    /// The pull request that it last worked on.
    pub(crate) pull_request: Option<PullRequest>,
    /// The files that it edited last, newest first.
    pub(crate) files: Vec<FileChange>,
    /// The checks that passed after its last edit, the latest of each kind.
    pub(crate) checks: Vec<String>,
    pub(crate) changed_something: bool,
}

pub(super) fn latest(sources: &[&Source]) -> Vec<Work> {
    let all = || sources.iter().flat_map(|source| &source.checkpoint.pull_requests);
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for repository in all().filter_map(|one| one.repository.as_ref()) {
        *counts.entry(repository).or_default() += 1;
    }
    let own = counts.into_iter().max_by_key(|(_, count)| *count).map(|(repository, _)| repository);
    // From here on, only a pull request of another repository names it.
    let localized = |one: &PullRequest| one.repository.clone().filter(|name| Some(name) != own);
    let settle = |one: &PullRequest| {
        let mut settled = PullRequest { repository: localized(one), ..one.clone() };
        for other in
            all().filter(|other| other.number == one.number && localized(other) == localized(one))
        {
            settled.merged |= other.merged;
            settled.closed |= other.closed;
        }
        settled
    };
    let work = |source: &&Source| {
        let checkpoint = &source.checkpoint;
        let files = checkpoint.files.iter().rev().filter(|file| is_inside(&file.path));
        // What was saved before a new branch was begun belongs to earlier work, and so do the
        // commits of an earlier pull request.
        let is_current = |step: usize| Some(step) >= checkpoint.branched;
        let mut requests = checkpoint.pull_requests.iter().rev();
        let (pull_request, earlier) = (requests.next(), requests.next());
        let commit = checkpoint.commits.last();
        let last_change = commit.map(|one| one.step).max(files.clone().next().map(|one| one.step));
        let pull_request = pull_request
            .filter(|one| is_current(one.step) && (!one.merged || Some(one.step) > last_change));
        let commit = commit.filter(|one| {
            is_current(one.step)
                && Some(one.step) > earlier.map(|earlier| earlier.step)
                && is_borne_out(one, checkpoint)
        });
        let first_request = checkpoint.asked.iter().find(|asked| asked.text == checkpoint.title);
        let first_step = first_request.or(checkpoint.asked.first()).map(|asked| asked.step);
        Work {
            citation: source.cite(0),
            title: checkpoint.title.clone(),
            is_title_later: first_request
                .is_some_and(|asked| asked.step > checkpoint.asked[0].step),
            request: checkpoint.last_request.clone().filter(|last| Some(last.step) > first_step),
            agent: checkpoint.agent.to_string(),
            branch: checkpoint.branch.clone(),
            updated: checkpoint.updated,
            stop: checkpoint.stop.clone(),
            commit: commit.cloned(),
            pull_request: pull_request.map(settle),
            files: files.take(MAX_FILES).cloned().collect(),
            checks: last_checks(checkpoint),
            changed_something: checkpoint.changed_something(),
        }
    };
    sources.iter().take(RECENT).map(work).collect()
}

fn last_checks(checkpoint: &Checkpoint) -> Vec<String> {
    let mut by_kind = BTreeMap::new();
    for pass in checkpoint.passes.iter().filter(|pass| !pass.edited_since && is_check(pass)) {
        let has_failed_since = checkpoint.failures.iter().any(|failure| failure.step > pass.step);
        for job in pass.jobs.iter().take(1).filter(|_| !has_failed_since) {
            by_kind.insert(job.check(), spelled(&pass.command, job));
        }
    }
    by_kind.into_values().collect()
}

/// Whether a commit can be named. If the closing words name only others, the log missed a later one.
fn is_borne_out(commit: &Commit, checkpoint: &Checkpoint) -> bool {
    let closing = checkpoint.stop.as_ref().map_or("", |stop| &stop.quote.text);
    let is_hash = |word: &&str| eddy_shell::is_hash(word) && word.contains(char::is_alphabetic);
    let mut named = closing.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_hash).peekable();
    !(commit.hash.is_empty() && commit.subject.is_empty())
        && (named.peek().is_none() || named.any(|hash| hash.starts_with(&commit.hash)))
}
