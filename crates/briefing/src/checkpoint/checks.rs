//! Follows every test, build and lint command to its last run.

use eddy_shell::{Check, Job, StepOutcome, error_line};
use trajectory_format::Body;

use super::items::{Failure, MAX_LINE, Pass, Quote, Since, push_bounded};
use super::record::Checkpoint;
use super::turn::{Event, Execution, Turn, is_inside};
use crate::text::{Cue, Sentence, clip, sentences};

/// The longest command that is kept, in bytes.
const MAX_COMMAND: usize = 160;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    let is_undone = turn.came_to_nothing();
    for event in &turn.events {
        let is_edit = matches!(event.step.body, Body::Edit(_));
        if is_undone && is_edit && StepOutcome::of(event.step) == StepOutcome::Rejected {
            // What ran on top of edits that were then taken back says nothing of today's files.
            return;
        }
        if let Some(shell) = &event.shell {
            add_passes(checkpoint, event, shell);
            add_failure(checkpoint, event, shell);
        } else if let Some(reply) = event.reply() {
            excuse_failures(checkpoint, turn, reply);
        } else if event.is_kept_edit() {
            for failure in &mut checkpoint.failures {
                failure.since = failure.since.max(Some(Since::Edited));
            }
            for pass in &mut checkpoint.passes {
                pass.edited_since = true;
            }
        }
    }
    add_claim(checkpoint, turn);
}

fn add_passes(checkpoint: &mut Checkpoint, event: &Event<'_>, shell: &Execution<'_>) {
    let run = &shell.run;
    checkpoint.failures.retain_mut(|failure| {
        let is_covered = |jobs: &[Job]| {
            failure.jobs.iter().any(|failed| jobs.iter().any(|job| job.covers(failed)))
        };
        let is_alike = |job: &Job| failure.jobs.iter().any(|failed| failed.role == job.role);
        // After an edit, the agent's next check of that kind is its word on the matter. A linter
        // makes the edits itself.
        let is_lint = failure.jobs.iter().all(|job| job.check() == Some(Check::Lint));
        let has_moved_on =
            (is_lint || failure.since == Some(Since::Edited)) && run.passed.iter().any(is_alike);
        if is_covered(&run.unknown) {
            failure.since = Some(Since::Unrecorded);
        } else if run.passed.iter().any(|job| failure.jobs.iter().any(|failed| failed.covers(job)))
        {
            failure.since = failure.since.max(Some(Since::PartPassed));
        }
        failure.jobs.retain(|failed| !run.passed.iter().any(|job| job.mends(failed)));
        !failure.jobs.is_empty() && !has_moved_on
    });
    for job in run.passed.iter().filter(|job| job.check().is_some()) {
        let Some(part) = shell.part_for(job) else { continue };
        let command = clip(&part.text, MAX_COMMAND);
        let is_same = |pass: &mut Pass| pass.command == command && pass.jobs[0].dir == job.dir;
        let mut jobs = vec![job.clone()];
        for earlier in checkpoint.passes.extract_if(.., is_same) {
            if earlier.step == event.number {
                jobs.extend(earlier.jobs);
            }
        }
        let (step, at) = (event.number, event.step.at);
        push_bounded(&mut checkpoint.passes, Pass { command, step, at, edited_since: false, jobs });
    }
}

/// A command that was mistyped, or run by a sub-agent on its way, leaves nothing open.
fn add_failure(checkpoint: &mut Checkpoint, event: &Event<'_>, shell: &Execution<'_>) {
    let is_open = |job: &&Job| job.check().is_some() && !job.miscalled && is_inside(&job.dir);
    let jobs: Vec<_> = shell.run.failed.iter().filter(is_open).cloned().collect();
    if jobs.is_empty() || event.step.depth > 0 {
        return;
    }
    let mut parts: Vec<_> =
        jobs.iter().filter_map(|job| Some(shell.part_for(job)?.text.as_str())).collect();
    parts.dedup();
    let is_repeated = |earlier: &mut Failure| {
        earlier.jobs.iter().all(|old| jobs.iter().any(|new| new.covers(old) || old.covers(new)))
    };
    let earlier = checkpoint.failures.extract_if(.., is_repeated).map(|earlier| earlier.runs).max();
    let failure = Failure {
        command: clip(&parts.join(" && "), MAX_COMMAND),
        step: event.number,
        at: event.step.at,
        exit_code: shell.run.exit_code,
        line: clip(&error_line(&shell.command.output), MAX_LINE),
        runs: earlier.unwrap_or(0).saturating_add(1),
        since: None,
        claim: None,
        jobs,
    };
    push_bounded(&mut checkpoint.failures, failure);
}

/// A failure that the agent puts down to the machine, or to older work, is not this work's to mend.
fn excuse_failures(checkpoint: &mut Checkpoint, turn: &Turn<'_>, reply: &str) {
    let is_recent = |failure: &Failure| failure.step >= turn.start();
    if checkpoint.failures.iter().any(is_recent)
        && sentences(reply).iter().any(|one| one.has(Cue::Excuse) || one.has(Cue::Environment))
    {
        checkpoint.failures.retain(|failure| !is_recent(failure));
    }
}

/// A claim is contradicted only by the turn's last command, and only if the reply admits nothing.
fn add_claim(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    let (Some((step, closing)), Some(failure)) = (turn.closing(), checkpoint.failures.last_mut())
    else {
        return;
    };
    let last_run = turn.events.iter().rfind(|event| event.shell.is_some());
    let is_last_word = last_run.is_some_and(|event| event.number == failure.step)
        && failure.jobs.iter().any(|job| job.check() == Some(Check::Tests));
    let admits = closing.iter().any(|sentence| sentence.has(Cue::Admission));
    let is_claim = |sentence: &&Sentence| {
        sentence.has(Cue::Success) && !sentence.has(Cue::Hedge) && !sentence.is_question()
    };
    if is_last_word && !admits {
        failure.claim = closing.iter().find(is_claim).map(|claim| Quote::new(&claim.text, step));
    }
}
