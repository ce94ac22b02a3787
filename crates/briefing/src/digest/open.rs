//! What was still open when work stopped, and no later work covers.

use eddy_shell::Job;

use super::commands::spelled;
use crate::checkpoint::{Checkpoint, Ending, Failure, Quote, Since};
use crate::fact::{Fact, FactKind, MAX_NAME, Source};
use crate::text::{Cue, Sentence, Terms, clip, sentences};

/// Over how many conversations a failing check is told, and anything else.
pub(crate) const FAILURES: usize = 3;
const LOOSE_ENDS: usize = 3;

/// How many open items of one to-do list are told.
const MAX_TODOS: usize = 4;

/// `all` also has the conversations that the user had no part in, whose passes count too.
pub(super) fn standing(sources: &[&Source], all: &[Source]) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut told: Vec<&Failure> = Vec::new();
    for (rank, source) in sources.iter().enumerate().take(FAILURES) {
        for failure in source.checkpoint.failures.iter().rev() {
            let is_told = told.iter().any(|newer| are_covered(&failure.jobs, &newer.jobs));
            if !is_told && is_still_failing(failure, source, &sources[..rank], all) {
                facts.push(source.failure(failure));
                told.push(failure);
            }
        }
    }
    for (rank, source) in sources.iter().enumerate().take(LOOSE_ENDS) {
        let checkpoint = &source.checkpoint;
        let is_open = |quote: &&Quote| {
            !sources[..rank].iter().any(|later| takes_up(&later.checkpoint, quote))
        };
        let is_shown = |quote: &Quote| {
            rank == 0
                && checkpoint
                    .stop
                    .as_ref()
                    .is_some_and(|stop| stop.quote.text.contains(&quote.text))
        };
        // The user has often merged, deployed or answered between two conversations, unrecorded.
        let outlasts = |quote: &&Quote| {
            let said = Sentence::new(&quote.text);
            rank == 0
                || (said.has(Cue::Pending) && !said.has(Cue::Risky) && !said.has(Cue::Process))
        };
        let lists: [(_, Vec<_>); 3] = [
            ("To do: ", checkpoint.todos.iter().collect()),
            ("Left: ", checkpoint.remaining.iter().filter(outlasts).collect()),
            ("Unanswered: ", checkpoint.questions.iter().filter(|_| rank < 2).collect()),
        ];
        for (lead, quotes) in lists {
            let open = quotes.into_iter().filter(is_open);
            let open: Vec<_> = open.take(MAX_TODOS).collect();
            if open.iter().all(|quote| is_shown(quote)) {
                continue;
            }
            for same_step in open.chunk_by(|a, b| (a.step, a.inferred) == (b.step, b.inferred)) {
                let texts: Vec<_> = same_step.iter().map(|quote| quote.text.as_str()).collect();
                let joined = Quote { text: texts.join(" · "), ..same_step[0].clone() };
                facts.push(source.quote(FactKind::Open, lead, &joined));
            }
        }
    }
    facts
}

fn are_covered(jobs: &[Job], by: &[Job]) -> bool {
    jobs.iter().all(|job| by.iter().any(|other| other.mends(job)))
}

/// After edits, nobody knows whether it still fails. That is worth a line only if work has just
/// stopped there.
fn is_still_failing(failure: &Failure, source: &Source, later: &[&Source], all: &[Source]) -> bool {
    let checkpoint = &source.checkpoint;
    let failed_at = failure.at.or(checkpoint.updated);
    let mut passed = Vec::new();
    for other in all.iter().map(|other| &other.checkpoint).filter(|other| other.id != checkpoint.id)
    {
        let since = other.passes.iter().filter(|pass| pass.at.or(other.updated) > failed_at);
        passed.extend(since.flat_map(|pass| pass.jobs.iter().cloned()));
    }
    let is_committed = checkpoint.commits.iter().any(|commit| commit.step > failure.step);
    let is_cut_off = checkpoint.stop.as_ref().is_none_or(|stop| stop.ending != Ending::Replied);
    // Whoever commits, or talks on for turns, and no longer mentions a failure has dealt with it.
    let later_turns = checkpoint.answers.iter().filter(|answer| answer.step > failure.step).count();
    let has_moved_on = is_committed || later_turns > 2;
    let said = checkpoint.stop.iter().map(|stop| &stop.quote).chain(&checkpoint.remaining);
    let closing: Vec<_> = said.flat_map(|quote| sentences(&quote.text)).collect();
    let closing_has = |cue| closing.iter().any(|sentence| sentence.has(cue));
    let named = Terms::of(&format!("{} {}", failure.command, failure.line)).telling();
    let is_admitted =
        closing.iter().any(|one| one.has(Cue::Admission) && named.shared(&one.terms()) > 0);
    let is_known = match failure.since {
        None | Some(Since::PartPassed) => !has_moved_on || is_admitted,
        Some(Since::Edited) => {
            later.is_empty() && !is_committed && (is_cut_off || failure.claim.is_some())
        }
        Some(Since::Unrecorded) => later.is_empty() && !is_committed && !closing_has(Cue::Success),
    };
    // Work on another branch has left it behind.
    let is_here = later.first().is_none_or(|last| last.checkpoint.branch == checkpoint.branch);
    is_known && is_here && !are_covered(&failure.jobs, &passed)
}

/// Whether a later conversation was about `quote`, or finished it.
fn takes_up(later: &Checkpoint, quote: &Quote) -> bool {
    let terms = Terms::of(&quote.text);
    let telling = terms.telling();
    let in_topics = telling.iter().filter(|term| later.topics.contains_key(&term.text)).count();
    let listed = later.finished.iter().chain(&later.todos).map(|one| &one.text);
    let mut done = listed.chain(later.commits.iter().map(|commit| &commit.subject));
    // An item with no subject of its own, such as "run the tests", ends with its conversation.
    in_topics * 3 >= telling.len() || done.any(|text| terms.is_within(&Terms::of(text), 50))
}

impl Source {
    pub(crate) fn failure(&self, failure: &Failure) -> Fact {
        let job = failure.jobs.first().cloned().unwrap_or_default();
        let mut text = format!("{} failed", spelled(&failure.command, &job));
        if let Some(branch) = &self.checkpoint.branch {
            text += &format!(" on {}", clip(branch, MAX_NAME));
        }
        text += match failure.since {
            None => "",
            Some(Since::Edited) => ", and was not run again after later edits",
            Some(Since::PartPassed) => ", and only a part of it passed since",
            Some(Since::Unrecorded) => ", and was run again with no result on record",
        };
        if !failure.line.is_empty() {
            text += &format!(": {}", failure.line);
        }
        if let Some(claim) = &failure.claim {
            text += &format!(" (yet the agent then said “{}”)", claim.text);
        }
        self.fact(FactKind::Open, text, &format!("`{}` failed", failure.command), failure.step)
    }
}
