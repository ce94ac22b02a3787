//! Follows every command to its last run.

use eddy_shell::{Job, Run};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::{Body, Command};

use super::turns::{Event, Turn};
use super::{MAX_ITEMS, Quote, claims};
use crate::text::path::Site;
use crate::text::{clip, error_line};

/// The longest command line that is kept, in bytes.
const MAX_COMMAND: usize = 160;

/// A command whose last run failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The command line.
    pub command: String,
    /// The step of its last run.
    pub step: usize,
    /// When that was.
    pub at: Option<Timestamp>,
    /// `None` where only the output shows the failure, as behind `| tail`.
    pub exit_code: Option<i32>,
    /// The line of its output that best says why.
    pub line: String,
    /// How many runs in a row failed.
    pub runs: u32,
    /// What happened afterwards.
    pub since: Option<Since>,
    /// The agent's claim of success that this run contradicts.
    pub claim: Option<Quote>,
    pub(crate) jobs: Vec<Job>,
}

/// What happened after a [`Failure`] without settling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Since {
    /// Files were edited.
    Edited,
    /// A part of the same check passed.
    PartPassed,
    /// It was run again, and no result is on record.
    Unrecorded,
}

/// A command whose last run passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    /// The command line.
    pub command: String,
    /// The step of its last run.
    pub step: usize,
    /// When that was.
    pub at: Option<Timestamp>,
    /// Whether files were edited afterwards.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited_since: bool,
    pub(crate) jobs: Vec<Job>,
}

impl Pass {
    /// Whether it ran tests, a build, a linter or a type checker.
    pub fn is_check(&self) -> bool {
        self.jobs.iter().any(|job| job.check().is_some())
    }
}

impl Failure {
    /// Strikes off what `jobs` did again, and tells whether anything is left.
    pub(crate) fn outlasts(&mut self, jobs: &[Job]) -> bool {
        self.jobs.retain(|failed| !jobs.iter().any(|job| job.covers(failed)));
        !self.jobs.is_empty()
    }

    /// Whether `jobs` do all that failed.
    pub(crate) fn is_redone_by(&self, jobs: &[Job]) -> bool {
        self.jobs.iter().all(|failed| jobs.iter().any(|job| job.covers(failed)))
    }

    /// Whether `jobs` are a part of what failed, or all of it.
    pub(crate) fn spans(&self, jobs: &[Job]) -> bool {
        self.jobs.iter().any(|failed| jobs.iter().any(|job| failed.covers(job)))
    }

    /// Whether this failure leaves nothing of what `pass` showed.
    pub(crate) fn overturns(&self, pass: &Pass) -> bool {
        self.spans(&pass.jobs) || self.is_redone_by(&pass.jobs)
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) failures: Vec<Failure>,
    pub(super) passes: Vec<Pass>,
    /// The step of the latest run that passed or failed.
    last_run: usize,
}

pub(super) fn of(turns: &[Turn<'_>], site: &Site) -> Ledger {
    let mut ledger = Ledger::default();
    for turn in turns {
        // What ran on top of edits that were then taken back says nothing about today's files.
        let mut is_void = false;
        let is_undone = turn.came_to_nothing();
        for event in &turn.events {
            is_void |= is_undone && event.is_rejected_edit();
            match &event.step.body {
                _ if is_void => break,
                Body::Command(command) => {
                    let locate = |dir: &str| site.locate(command.cwd.as_deref(), dir);
                    if let Some(run) = Run::of(event.step, locate) {
                        ledger.record(event, command, run);
                    }
                }
                _ if event.is_kept_edit() => ledger.note_edit(),
                _ if event.is_reply() => ledger.check_claims(event, turn),
                _ => {}
            }
        }
    }
    ledger
}

impl Ledger {
    fn record(&mut self, event: &Event<'_>, command: &Command, mut run: Run) {
        for jobs in [&mut run.passed, &mut run.failed] {
            jobs.retain(Job::is_work);
        }
        let (step, at) = (event.number, event.step.at);
        let line = clip(&command.command, MAX_COMMAND);
        self.failures.retain_mut(|failure| {
            failure.jobs.retain(|failed| !run.passed.iter().any(|job| job.mends(failed)));
            !failure.jobs.is_empty()
        });
        for failure in &mut self.failures {
            if failure.is_redone_by(&run.unknown) {
                failure.since = Some(Since::Unrecorded);
            } else if failure.spans(&run.passed) {
                failure.since = failure.since.max(Some(Since::PartPassed));
            }
        }
        if !run.failed.is_empty() {
            let mut failure = Failure {
                command: line,
                step,
                at,
                exit_code: run.exit_code,
                line: error_line(&command.output),
                runs: 1,
                since: None,
                claim: None,
                jobs: run.failed,
            };
            for earlier in self.failures.extract_if(.., |earlier| !earlier.outlasts(&failure.jobs))
            {
                failure.runs = failure.runs.max(earlier.runs + 1);
                failure.claim = earlier.claim.or(failure.claim.take());
            }
            self.passes.retain(|pass| !failure.overturns(pass));
            push_bounded(&mut self.failures, failure);
            self.last_run = step;
        } else if !run.passed.is_empty() {
            let is_repeated = |job: &Job| run.passed.iter().any(|again| again.covers(job));
            self.passes.retain(|pass| !pass.jobs.iter().all(is_repeated));
            push_bounded(
                &mut self.passes,
                Pass { command: line, step, at, edited_since: false, jobs: run.passed },
            );
            self.last_run = step;
        }
    }

    fn note_edit(&mut self) {
        for failure in &mut self.failures {
            failure.since = failure.since.max(Some(Since::Edited));
        }
        for pass in &mut self.passes {
            pass.edited_since = true;
        }
    }

    fn check_claims(&mut self, reply: &Event<'_>, turn: &Turn<'_>) {
        for failure in self.failures.iter_mut().rev() {
            let is_latest = failure.step == self.last_run && failure.step >= turn.events[0].number;
            if let Some(claim) = claims::contradicted(&reply.sentences, failure, is_latest) {
                failure.claim = Some(reply.quote(claim));
                break;
            }
        }
    }
}

/// Keeps the work for each command small, however many different ones there are.
fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    if items.len() == 2 * MAX_ITEMS {
        items.remove(0);
    }
    items.push(item);
}
