//! Which items of earlier conversations the later ones have left standing.
//!
//! Sources come newest first, and so do the results.

use jiff::Timestamp;

use crate::checkpoint::decisions::Decision;
use crate::checkpoint::instructions::Stance;
use crate::checkpoint::loose_ends::is_same_work;
use crate::checkpoint::{Failure, Quote, Since};
use crate::cite::Source;
use crate::text::Topics;

/// Over how many of a person's conversations open work, decisions and a task's limits are told.
pub(super) const RECENT: usize = 10;

/// Over how many a question is, or the failure of a command that is no check.
const LATEST: usize = 3;

/// How many findings of one conversation are told.
const FINDINGS: usize = 2;

/// The most instructions or decisions that are weighed against each other; a page holds fewer.
const MAX_WEIGHED: usize = 100;

type Quotes<'a> = Vec<(&'a Source, &'a Quote)>;

/// Each source, with how many newer conversations the same person has held.
fn ranked(sources: &[Source]) -> impl Iterator<Item = (usize, &Source)> {
    sources.iter().enumerate().map(|(index, source)| {
        (
            sources[..index]
                .iter()
                .filter(|newer| newer.teammate == source.teammate && !newer.checkpoint.delegated)
                .count(),
            source,
        )
    })
}

fn within(sources: &[Source], count: usize) -> impl Iterator<Item = &Source> {
    let held = ranked(sources).filter(|(_, source)| !source.checkpoint.delegated);
    held.filter(move |(rank, _)| *rank < count).map(|(_, source)| source)
}

/// The failures that no later run has mended or repeated. `branch` is the reader's.
pub(super) fn failures<'a>(
    sources: &'a [Source],
    branch: Option<&str>,
) -> Vec<(&'a Source, Failure)> {
    let mut open: Vec<(&Source, Failure)> = Vec::new();
    for (rank, source) in ranked(sources).filter(|(rank, _)| *rank < RECENT) {
        for failure in source.checkpoint.failures.iter().rev() {
            let mut failure = failure.clone();
            let is_current = rank < LATEST || failure.jobs.iter().any(|job| job.check().is_some());
            if is_current && outlasts_others(&mut failure, source, sources, branch) {
                open.push((source, failure));
            }
        }
    }
    open.sort_by_key(|(source, failure)| std::cmp::Reverse(when(failure.at, source)));
    let mut told: Vec<(&Source, Failure)> = Vec::new();
    for (source, failure) in open {
        let repeats = |(teller, newer): &&mut (&Source, Failure)| {
            let is_same_error = !newer.line.is_empty() && newer.line == failure.line;
            let is_narrowed = std::ptr::eq(*teller, source) && failure.spans(&newer.jobs);
            teller.teammate == source.teammate
                && (is_same_error || is_narrowed || failure.is_redone_by(&newer.jobs))
        };
        match told.iter_mut().find(repeats) {
            Some((teller, newer)) if std::ptr::eq(*teller, source) => {
                newer.claim = newer.claim.take().or(failure.claim)
            }
            Some((_, newer)) => newer.runs = newer.runs.saturating_add(failure.runs),
            None => told.push((source, failure)),
        }
    }
    told
}

fn outlasts_others(
    failure: &mut Failure,
    source: &Source,
    sources: &[Source],
    branch: Option<&str>,
) -> bool {
    let failed_at = when(failure.at, source);
    let failed_here = branch.is_some() && source.checkpoint.branch.as_deref() == branch;
    // A pass on another branch says nothing of this one, nor a teammate's of this machine.
    let others = sources.iter().filter(|other| {
        !std::ptr::eq(*other, source)
            && other.teammate == source.teammate
            && !(failed_here && other.other_branch(branch).is_some())
    });
    for other in others {
        for pass in other.checkpoint.passes.iter().filter(|pass| when(pass.at, other) > failed_at) {
            if !failure.outlasts(&pass.jobs) {
                return false;
            }
            if failure.spans(&pass.jobs) {
                failure.since = failure.since.max(Some(Since::PartPassed));
            }
        }
    }
    true
}

fn when(at: Option<Timestamp>, source: &Source) -> Option<Timestamp> {
    at.or(source.checkpoint.updated)
}

/// The instructions that nothing later withdraws, the lasting ones first.
pub(super) fn instructions(sources: &[Source]) -> Quotes<'_> {
    let mut later: Vec<(&Source, Stance)> = Vec::new();
    let mut standing = Vec::new();
    for (rank, source) in ranked(sources) {
        let checkpoint = &source.checkpoint;
        let newer = later.len();
        for quote in checkpoint.instructions.iter().take(MAX_WEIGHED.saturating_sub(standing.len()))
        {
            let stance = Stance::of_order(&quote.text);
            let is_replaced = later[..newer].iter().any(|(speaker, other)| {
                speaker.teammate == source.teammate && other.replaces(&stance)
            });
            if !is_replaced && (stance.is_lasting || rank < RECENT) {
                standing.push(((source.teammate.is_some(), !stance.is_lasting), (source, quote)));
            }
            later.push((source, stance));
        }
        later.extend(
            checkpoint.permissions.iter().map(|quote| (source, Stance::of_permission(&quote.text))),
        );
    }
    standing.sort_by_key(|(order, _)| *order);
    standing.into_iter().map(|(_, item)| item).collect()
}

pub(super) fn todos(sources: &[Source]) -> Quotes<'_> {
    let mut later: Vec<Topics> = Vec::new();
    let mut open = Vec::new();
    for source in within(sources, RECENT) {
        let checkpoint = &source.checkpoint;
        let is_settled = |todo: &Quote| {
            let todo = Topics::of(&todo.text);
            later.iter().any(|other| is_same_work(&todo, other))
        };
        open.extend(
            checkpoint.todos.iter().filter(|todo| !is_settled(todo)).map(|todo| (source, todo)),
        );
        let went_well = !checkpoint.files.is_empty()
            && checkpoint.failures.is_empty()
            && checkpoint.todos.is_empty();
        let requests = checkpoint.asked.iter().filter(|_| went_well);
        later.extend(
            checkpoint
                .todos
                .iter()
                .chain(&checkpoint.finished)
                .chain(requests)
                .map(|one| Topics::of(&one.text)),
        );
    }
    open
}

pub(super) fn questions(sources: &[Source]) -> Quotes<'_> {
    let mut later: Vec<Topics> = Vec::new();
    let mut open = Vec::new();
    for source in within(sources, LATEST) {
        let checkpoint = &source.checkpoint;
        let is_taken_up = |question: &Quote| {
            let question = Topics::of(&question.text);
            later.iter().any(|other| question.shared(other) >= question.len().min(2))
        };
        open.extend(
            checkpoint.questions.iter().filter(|one| !is_taken_up(one)).map(|one| (source, one)),
        );
        let said = [
            &checkpoint.asked,
            &checkpoint.decisions,
            &checkpoint.instructions,
            &checkpoint.questions,
        ];
        later.extend(said.into_iter().flatten().map(|one| Topics::of(&one.text)));
    }
    open
}

/// Choices come first. Of the causes that a conversation found, only the last ones still matter.
pub(super) fn decisions(sources: &[Source]) -> Quotes<'_> {
    let mut later: Vec<Decision> = Vec::new();
    let (mut choices, mut findings) = (Vec::new(), Vec::new());
    for source in within(sources, RECENT) {
        let most_findings = findings.len() + FINDINGS;
        for quote in source.checkpoint.decisions.iter().rev().take(MAX_WEIGHED - later.len()) {
            let decision = Decision::of(&quote.text);
            if later.iter().any(|newer| newer.replaces(&decision)) {
                continue;
            } else if decision.is_choice() {
                choices.push((source, quote));
            } else if findings.len() < most_findings {
                findings.push((source, quote));
            }
            later.push(decision);
        }
    }
    [choices, findings].concat()
}
