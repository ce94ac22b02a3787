//! The latest conversations, cut down to what says where their work stands.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::commands::{is_check, spelled};
use crate::checkpoint::{Checkpoint, Commit, FileChange, PullRequest, Quote, Stop, is_inside};
use crate::fact::{Citation, Source};
use crate::text::{Cue, Sentence};

/// How many conversations are kept, and how many files of each.
const RECENT: usize = 8;
const MAX_FILES: usize = 15;

/// One conversation's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) citation: Citation,
    pub(crate) title: String,
    /// The request that led to the last edit, unless the title or a commit already says it.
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
        let last_edit = checkpoint.files.last().map(|file| file.step);
        let led_to_edit = |asked: &&Quote| last_edit.is_none_or(|step| asked.step < step);
        // Earlier commits belong to an earlier pull request, and later ones not to a merged one.
        let last_commit = checkpoint.commits.last().map(|commit| commit.step);
        let mut requests = checkpoint.pull_requests.iter().rev();
        let pull_request =
            requests.next().filter(|last| !last.merged || Some(last.step) > last_commit);
        let request = checkpoint
            .asked
            .iter()
            .skip(1)
            .rfind(led_to_edit)
            .filter(|asked| asked.text != checkpoint.title && stands_alone(&asked.text));
        let is_last_turn = |asked: &Quote| {
            checkpoint.answers.iter().filter(|one| one.step > asked.step).count() <= 1
        };
        let since = requests.next().map(|earlier| earlier.step);

        Work {
            citation: source.cite(0),
            title: checkpoint.title.clone(),
            request: request
                .filter(|asked| Some(asked.step) > last_commit && is_last_turn(asked))
                .cloned(),
            agent: checkpoint.agent.to_string(),
            branch: checkpoint.branch.clone(),
            updated: checkpoint.updated,
            stop: checkpoint.stop.clone(),
            commit: checkpoint.commits.last().filter(|one| Some(one.step) > since).cloned(),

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

/// A question or a remark on the last reply means little without that reply.
fn stands_alone(request: &str) -> bool {
    let said = Sentence::new(request);
    !said.is_question() && !said.has(Cue::Pointing) && said.terms().telling().len() > 2
}
