//! Follows a failed command to its next pass, or to the command that took its place.

use std::collections::BTreeMap;
use std::rc::Rc;

use eddy_shell::{CommandLine, Job, Role, Run, Verdict};
use trajectory_format::{Body, Kind, Step};

use super::events::{Event, Events};
use super::signature::Signature;
use crate::Summary;
use crate::error::Result;

/// A command that takes the place of a failed one is among so many after it, within so many steps.
const SUCCESSOR_COMMANDS: usize = 3;
const SUCCESSOR_STEPS: u32 = 40;

/// The steps of one conversation that show the error, by number, each after the line that does.
pub(super) type Sightings = BTreeMap<u32, (String, Step)>;

/// The times that one command failed with the error in one conversation, or that it was reported
/// there, up to its end.
pub(super) struct Episode {
    pub first: Rc<Event>,
    pub last: Rc<Event>,
    pub line: String,
    pub times: usize,
    /// The jobs that failed; empty if the error was only reported.
    pub failed: Vec<Job>,
    /// The run that mended the last of them.
    pub pass: Option<Rc<Event>>,
    /// Without a pass: another command that passed in their place, or got past the error.
    pub successor: Option<Rc<Event>>,
    /// The first event that came too late to be part of the cure, if that is not the pass.
    pub end: Option<Rc<Event>>,
    /// The failed jobs that no run has mended yet.
    open: Vec<Job>,
}

impl Episode {
    pub fn new(event: Rc<Event>, line: &str, failed: Vec<Job>) -> Self {
        let (first, last, line, open) = (event.clone(), event, line.to_owned(), failed.clone());
        Self { first, last, line, times: 1, failed, pass: None, successor: None, end: None, open }
    }

    pub fn passed_in_place(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| pass.summary.key == self.first.summary.key)
    }

    /// Looks for a command that went on with the work, and else for a pass in a later conversation.
    pub fn follow_further(&mut self, events: &mut Events<'_>, signature: &Signature) -> Result<()> {
        if self.pass.is_some() {
            return Ok(());
        }
        // A right call after a wrong one carries the work on, though it failed for another reason.
        self.successor = match self.end.take() {
            Some(right_call) => Some(right_call),
            None => self.find_successor(events, signature)?,
        };
        if self.successor.is_none() {
            for event in events.elsewhere_after(&self.last)? {
                if self.pass.is_none() {
                    self.try_to_end(events, signature, &event)?;
                }
            }
        }
        Ok(())
    }

    fn find_successor(
        &self,
        events: &mut Events<'_>,
        signature: &Signature,
    ) -> Result<Option<Rc<Event>>> {
        let near = self.last.step + 1..=self.last.step.saturating_add(SUCCESSOR_STEPS);
        let is_look = self.open.iter().all(|job| job.role == Role::Look);
        let mut tried = 0;
        for event in events.of(&self.last.summary)?.iter().filter(|it| near.contains(&it.step)) {
            if event.kind != Kind::Command
                || !event.stands
                || (events.only_looks(event) && !is_look)
            {
                continue;
            }
            let step = events.step(event)?;
            let passed = events.run(event, &step).map(|run| run.passed).unwrap_or_default();
            let is_taken_over = |failed| passed.iter().any(|job| job.takes_over(failed));
            if self.open.iter().any(is_taken_over) && !shows(signature, &step) {
                return Ok(Some(event.clone()));
            }
            tried += 1;
            if tried == SUCCESSOR_COMMANDS {
                break;
            }
        }
        Ok(None)
    }

    /// Takes the jobs that `event` mends out of the episode, and ends it once none is left.
    fn try_to_end(
        &mut self,
        events: &mut Events<'_>,
        signature: &Signature,
        event: &Rc<Event>,
    ) -> Result<()> {
        let jobs = events.jobs(event);
        let is_miscall = self.end.is_none() && self.open.iter().all(|job| job.miscalled);
        // A part of a line can pass though the whole does not: `make && make test`.
        let is_telling = event.verdict == Some(Verdict::Passed) || jobs.len() > 1 || is_miscall;
        let may_mend = jobs.iter().any(|job| self.open.iter().any(|failed| job.may_mend(failed)));
        // In a chain, the output may not tell which command was called wrongly.
        let called = if is_miscall { events.jobs(&self.last) } else { &[] };
        let is_retry = |job: &Job| job.is_work() && called.iter().any(|it| it.tool == job.tool);
        if !event.stands || !is_telling || !(may_mend || jobs.iter().any(is_retry)) {
            return Ok(());
        }
        let Some(run) = rerun(events, signature, event)? else { return Ok(()) };
        // The call is right now, so what is done about its next failure cures another error.
        let got_further = |job: &Job| {
            !job.miscalled && (is_retry(job) || self.open.iter().any(|it| job.mends(it)))
        };
        if is_miscall && run.failed.iter().any(got_further) {
            self.end = Some(event.clone());
        }
        self.open.retain(|failed| !run.passed.iter().any(|job| job.mends(failed)));
        if self.open.is_empty() {
            self.pass = Some(event.clone());
        }
        Ok(())
    }
}

/// The episodes of the commands that failed in one conversation, oldest first.
pub(super) fn in_conversation(
    events: &mut Events<'_>,
    signature: &Signature,
    summary: &Rc<Summary>,
    failures: &Sightings,
) -> Result<Vec<Episode>> {
    let mut episodes: Vec<Episode> = Vec::new();
    if failures.is_empty() {
        return Ok(episodes);
    }
    for event in events.of(summary)?.iter() {
        let mut going_on = episodes.iter_mut().filter(|episode| episode.pass.is_none());
        let Some((line, step)) = failures.get(&event.step) else {
            going_on.try_for_each(|episode| episode.try_to_end(events, signature, event))?;
            continue;
        };
        let Some(run) = events.run(event, step) else { continue };
        let failed = if run.failed.is_empty() { run.unknown } else { run.failed };
        match going_on.find(|episode| is_same_work(&episode.open, &failed)) {
            Some(episode) => {
                (episode.last, episode.end) = (event.clone(), None);
                episode.times += 1;
            }
            None => episodes.push(Episode::new(event.clone(), line, failed)),
        }
    }
    Ok(episodes)
}

/// See [`Event::rerun`].
fn rerun<'e>(
    events: &mut Events<'_>,
    signature: &Signature,
    event: &'e Event,
) -> Result<Option<&'e Run>> {
    if let Some(known) = event.rerun.get() {
        return Ok(known.as_ref());
    }
    let step = events.step(event)?;
    let has_failed_again = shows(signature, &step) && may_have_failed(&step);
    let run = if has_failed_again { None } else { events.run(event, &step) };
    Ok(event.rerun.get_or_init(|| run).as_ref())
}

/// Whether each list of jobs does all that the other does. Looks do not count beside real work.
pub(super) fn is_same_work(a: &[Job], b: &[Job]) -> bool {
    let covers = |all: &[Job], others: &[Job]| {
        let least = if others.iter().any(Job::is_work) { Role::Work } else { Role::Look };
        let mut others = others.iter().filter(|other| other.role >= least);
        others.all(|other| all.iter().any(|job| job.covers(other)))
    };
    covers(a, b) && covers(b, a)
}

/// Whether an error in a step's output is its own failure: the step is a command that failed, or
/// did some work with no result on record.
pub(super) fn may_have_failed(step: &Step) -> bool {
    let Body::Command(run) = &step.body else { return false };
    match Verdict::of(step) {
        Some(Verdict::Failed) => true,
        Some(Verdict::Unknown) => !CommandLine::parse(&run.command).only_looks(),
        _ => false,
    }
}

fn shows(signature: &Signature, step: &Step) -> bool {
    matches!(&step.body, Body::Command(run) if signature.find(&run.output).is_some())
}
