//! Follows a failed command to its next pass, and collects what was done in between.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use eddy_shell::{CommandLine, Job, Role, Run, StepOutcome, Verdict};
use trajectory_format::{Body, Kind, Step};

use super::answer::{Case, CaseStep, Detail};
use super::signature::Signature;
use crate::error::{Error, Result};
use crate::work::places::Places;
use crate::{Action, Filter, Key, Memory, Summary};

/// How many edits and commands are given of a cure, and how many of the attempts before it.
const MAX_STEPS: usize = 24;

/// A command or an edit, in its conversation.
struct Event {
    summary: Rc<Summary>,
    action: Action,
    /// What the text of a command says that it does; empty for an edit.
    jobs: Vec<Job>,
}

type Events = Rc<[Rc<Event>]>;

/// The failures of one command with the error in one conversation, up to its next pass.
pub(super) struct Episode {
    first: Rc<Event>,
    last: Rc<Event>,
    line: String,
    pub times: usize,
    /// The failed jobs that no run has mended yet.
    open: Vec<Job>,
    pass: Option<Rc<Event>>,
}

pub(super) struct Tracer<'a> {
    memory: &'a Memory,
    signature: &'a Signature,
    places: Places,
    of_conversation: HashMap<Key, Events>,
    /// The conversations of each project, by its root.
    of_project: HashMap<String, Vec<Rc<Summary>>>,
}

impl Episode {
    pub fn pass_id(&self) -> Option<(Key, u32)> {
        self.pass.as_ref().map(|pass| (pass.action.conversation, pass.action.step))
    }

    pub fn passed_in_place(&self) -> bool {
        self.pass_id()
            .is_some_and(|(conversation, _)| conversation == self.first.action.conversation)
    }
}

impl Event {
    fn only_looks(&self) -> bool {
        self.action.verdict.is_some() && self.jobs.iter().all(|job| job.role == Role::Look)
    }

    /// Whether it is worth loading this step to see if it mends one of the `failed` jobs.
    fn may_mend(&self, failed: &[Job]) -> bool {
        // A part of a line can pass though the whole does not: `make && make test`.
        let has_pass = self.action.verdict == Some(Verdict::Passed) || self.jobs.len() > 1;
        self.action.stands
            && has_pass
            && self.jobs.iter().any(|job| failed.iter().any(|failed| job.may_mend(failed)))
    }

    fn precedes(&self, other: &Self) -> bool {
        let (a, b) = (&self.action, &other.action);
        if a.conversation == b.conversation {
            a.step < b.step
        } else {
            a.at.is_some() && a.at < b.at
        }
    }
}

/// Whether each list of jobs does all that the other does. Looks do not count beside real work.
fn is_same_work(a: &[Job], b: &[Job]) -> bool {
    let covers = |all: &[Job], others: &[Job]| {
        let least = if others.iter().any(Job::is_work) { Role::Work } else { Role::Look };
        let mut others = others.iter().filter(|other| other.role >= least);
        others.all(|other| all.iter().any(|job| job.covers(other)))
    };
    covers(a, b) && covers(b, a)
}

impl<'a> Tracer<'a> {
    pub fn new(memory: &'a Memory, signature: &'a Signature) -> Result<Self> {
        let (of_conversation, of_project) = Default::default();
        Ok(Self {
            memory,
            signature,
            places: Places::new(memory.archive(), &[])?,
            of_conversation,
            of_project,
        })
    }

    /// The episodes of one conversation, oldest first. `failures` has the steps that failed with
    /// the error, by number, each after the line that shows it.
    pub fn episodes(
        &mut self,
        summary: &Rc<Summary>,
        failures: &BTreeMap<u32, (String, Step)>,
    ) -> Result<Vec<Episode>> {
        let mut episodes: Vec<Episode> = Vec::new();
        if failures.is_empty() {
            return Ok(episodes);
        }
        for event in self.events(summary)?.iter() {
            let Some((line, step)) = failures.get(&event.action.step) else {
                for episode in &mut episodes {
                    self.try_to_end(episode, event)?;
                }
                continue;
            };
            let Some(run) = self.run(event, step) else { continue };
            let open = if run.failed.is_empty() { run.unknown } else { run.failed };
            match episodes.iter_mut().find(|it| it.pass.is_none() && is_same_work(&it.open, &open))
            {
                Some(episode) => (episode.last, episode.times) = (event.clone(), episode.times + 1),
                None => {
                    let (first, last, line) = (event.clone(), event.clone(), line.clone());
                    episodes.push(Episode { first, last, line, times: 1, open, pass: None });
                }
            }
        }
        for episode in episodes.iter_mut().filter(|episode| episode.pass.is_none()) {
            let mut later = self.events_elsewhere_after(&episode.last)?;
            later.sort_by_key(|event| event.action.at);
            for event in &later {
                self.try_to_end(episode, event)?;
            }
        }
        Ok(episodes)
    }

    pub fn case(&mut self, episode: Episode) -> Result<Case> {
        let Episode { first, last, pass, .. } = &episode;
        let mut between = self.events(&first.summary)?.to_vec();
        if pass.is_some() && !episode.passed_in_place() {
            between.extend(self.events_elsewhere_after(last)?);
            between.sort_by_key(|event| event.action.at);
        }
        between.retain(|event| {
            first.precedes(event)
                && pass.as_ref().is_none_or(|pass| event.precedes(pass))
                && !event.only_looks()
                && (last.precedes(event) || !is_same_work(&event.jobs, &first.jobs))
        });
        let (late, early): (Vec<_>, Vec<_>) =
            between.iter().partition(|event| last.precedes(event));
        let (mut cure, mut attempts) = (Vec::new(), self.case_steps(&early)?);
        let mut omitted = early.len() - attempts.len() + late.len();
        for case_step in self.case_steps(&late)? {
            omitted -= 1;
            let may_have_helped =
                case_step.outcome.took_effect() || case_step.outcome == StepOutcome::Unfinished;
            if pass.is_some() && may_have_helped { &mut cure } else { &mut attempts }
                .push(case_step);
        }
        Ok(Case {
            summary: Summary::clone(&first.summary),
            failure: self.case_step(first)?,
            passed: pass.as_deref().map(|pass| self.case_step(pass)).transpose()?,
            line: episode.line,
            times: episode.times,
            cure,
            attempts,
            omitted,
        })
    }

    /// Takes the jobs that `event` mends out of the episode, and ends it once none is left.
    fn try_to_end(&mut self, episode: &mut Episode, event: &Rc<Event>) -> Result<()> {
        if !event.may_mend(&episode.open) {
            return Ok(());
        }
        let step = self.step(event)?;
        let shows_error =
            matches!(&step.body, Body::Command(run) if self.signature.find(&run.output).is_some());
        if shows_error && may_have_failed(&step) {
            return Ok(());
        }
        let passed = self.run(event, &step).map(|run| run.passed).unwrap_or_default();
        episode.open.retain(|failed| !passed.iter().any(|job| job.mends(failed)));
        if episode.open.is_empty() {
            episode.pass = Some(event.clone());
        }
        Ok(())
    }

    fn run(&mut self, event: &Event, step: &Step) -> Option<Run> {
        Run::of(step, self.places.locator(&event.action, &event.summary))
    }

    fn step(&self, event: &Event) -> Result<Step> {
        let step = self.memory.archive().steps(&event.summary, [event.action.step])?.pop();
        let missing = || damaged("a listed command or edit is not among the steps");
        step.map(|(_, step)| step).ok_or_else(missing)
    }

    /// What other conversations of the project did after `start`.
    fn events_elsewhere_after(&mut self, start: &Event) -> Result<Vec<Rc<Event>>> {
        let mut later = Vec::new();
        for summary in self.project_of(start)? {
            if summary.key != start.summary.key && summary.updated >= start.action.at {
                let is_later = |event: &&Rc<Event>| {
                    event.action.step >= summary.inherited && start.precedes(event)
                };
                later.extend(self.events(&summary)?.iter().filter(is_later).cloned());
            }
        }
        Ok(later)
    }

    /// The conversations of the project that an event worked in.
    fn project_of(&mut self, event: &Event) -> Result<Vec<Rc<Summary>>> {
        let (projects, step) = (&self.places.projects, Some(event.action.step));
        let Some(root) = projects.root_of(&event.summary, step) else { return Ok(Vec::new()) };
        if !self.of_project.contains_key(root) {
            let filter = Filter { project: projects.of(&event.summary, step), ..Filter::default() };
            let found = self.memory.archive().list(&filter, usize::MAX)?;
            self.of_project.insert(root.to_owned(), found.into_iter().map(Rc::new).collect());
        }
        Ok(self.of_project[root].clone())
    }

    /// The commands and edits of a conversation, in order.
    fn events(&mut self, summary: &Rc<Summary>) -> Result<Events> {
        if let Some(known) = self.of_conversation.get(&summary.key) {
            return Ok(known.clone());
        }
        let mut events = Vec::new();
        for kind in [Kind::Command, Kind::Edit] {
            for action in self.memory.archive().actions(summary, kind)? {
                let line = if kind == Kind::Command { action.subject.as_str() } else { "" };
                let jobs = CommandLine::parse(line).jobs(self.places.locator(&action, summary));
                events.push(Rc::new(Event { summary: summary.clone(), action, jobs }));
            }
        }
        events.sort_by_key(|event| event.action.step);
        Ok(self.of_conversation.entry(summary.key).or_insert(events.into()).clone())
    }

    /// Loads the events. Of more than [`MAX_STEPS`], it leaves out those in the middle.
    fn case_steps(&self, events: &[&Rc<Event>]) -> Result<Vec<CaseStep>> {
        let (start, rest) = events.split_at(events.len().min(MAX_STEPS / 2));
        let end = &rest[rest.len().saturating_sub(MAX_STEPS / 2)..];
        start.iter().chain(end).map(|event| self.case_step(event)).collect()
    }

    fn case_step(&self, event: &Event) -> Result<CaseStep> {
        let Event { summary, action, .. } = event;
        let step = self.step(event)?;
        let outcome = StepOutcome::of(&step);
        let detail = match step.body {
            Body::Command(run) => {
                Detail::Command { command: run.command, exit_code: run.exit_code }
            }
            Body::Edit(edit) => Detail::Edit { path: edit.path, diff: edit.diff },
            _ => return Err(damaged("a listed command or edit is another kind of step")),
        };
        let conversation = Summary::clone(summary);
        Ok(CaseStep { conversation, step: action.step, at: action.at, detail, outcome })
    }
}

fn damaged(cause: &str) -> Error {
    eddy_archive::Error::DamagedArchive(cause.to_owned()).into()
}

/// Whether an error in a step's output is a failure: the step is a command that failed, did some
/// work with no result on record, or read the log of a run elsewhere.
pub(super) fn may_have_failed(step: &Step) -> bool {
    let Body::Command(run) = &step.body else { return false };
    let line = CommandLine::parse(&run.command);
    match Verdict::of(step) {
        Some(Verdict::Failed) => true,
        Some(Verdict::Unknown) if !line.only_looks() => true,
        _ => line.jobs(str::to_owned).iter().any(Job::reads_log),
    }
}
