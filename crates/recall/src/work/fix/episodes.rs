//! Follows a failed command to its next pass, and collects what was done in between.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use camino::Utf8Path;
use trajectory_format::{Body, Kind};

use super::signature::Signature;
use super::{Case, Deed, Work, may_have_failed};
use crate::error::{Error, Result};
use crate::work::Outcome;
use crate::work::invocation::{Invocation, only_looks};
use crate::work::places::{Places, starting_folder};
use crate::{Action, Filter, Key, Memory, Project, Summary, is_within};

/// How many edits and commands are given of a cure, and how many of the attempts before it.
const MAX_DEEDS: usize = 24;

/// A command or an edit, in its conversation.
struct Event {
    summary: Rc<Summary>,
    action: Action,
    /// `None` for an edit.
    invocation: Option<Invocation>,
}

type Events = Rc<[Rc<Event>]>;

/// The failures of one command with the error in one conversation, up to its next pass.
pub(super) struct Episode {
    first: Rc<Event>,
    last: Rc<Event>,
    line: String,
    pub times: usize,
    pass: Option<Rc<Event>>,
}

pub(super) struct Tracer<'a> {
    memory: &'a Memory,
    signature: &'a Signature,
    places: Places,
    of_conversation: HashMap<Key, Events>,
    /// The conversations of the project around a folder.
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
    fn reruns(&self, other: &Self) -> bool {
        let both = self.invocation.as_ref().zip(other.invocation.as_ref());
        both.is_some_and(|(own, other)| own.includes(other))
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

impl<'a> Tracer<'a> {
    pub fn new(memory: &'a Memory, signature: &'a Signature) -> Self {
        let (of_conversation, of_project) = Default::default();
        Self { memory, signature, places: Places::default(), of_conversation, of_project }
    }

    /// Oldest first. `failures` has the steps that failed with the error, and their line.
    pub fn episodes(
        &mut self,
        summary: &Rc<Summary>,
        failures: &BTreeMap<u32, String>,
    ) -> Result<Vec<Episode>> {
        let mut episodes: Vec<Episode> = Vec::new();
        if failures.is_empty() {
            return Ok(episodes);
        }
        for event in self.events(summary)?.iter() {
            let mut open =
                episodes.iter_mut().filter(|open| open.pass.is_none() && event.reruns(&open.first));
            let Some(line) = failures.get(&event.action.step) else {
                if event.action.exit_code == Some(0) && event.action.stands {
                    open.for_each(|episode| episode.pass = Some(event.clone()));
                }
                continue;
            };
            match open.find(|open| open.first.reruns(event)) {
                Some(episode) => (episode.last, episode.times) = (event.clone(), episode.times + 1),
                None => {
                    let (first, last, line) = (event.clone(), event.clone(), line.clone());
                    episodes.push(Episode { first, last, line, times: 1, pass: None });
                }
            }
        }
        for episode in episodes.iter_mut().filter(|episode| episode.pass.is_none()) {
            episode.pass = self.later_pass(&episode.last)?;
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
                && !(event.invocation.is_some() && only_looks(&event.action.subject))
                && !(event.reruns(first) && first.reruns(event) && !last.precedes(event))
        });
        let (late, early): (Vec<_>, Vec<_>) =
            between.iter().partition(|event| last.precedes(event));
        let (mut cure, mut attempts) = (Vec::new(), self.deeds(&early)?);
        let mut omitted = early.len() - attempts.len() + late.len();
        for deed in self.deeds(&late)? {
            omitted -= 1;
            let may_have_helped = deed.outcome.took_effect() || deed.outcome == Outcome::Unfinished;
            if pass.is_some() && may_have_helped { &mut cure } else { &mut attempts }.push(deed);
        }
        Ok(Case {
            summary: Summary::clone(&first.summary),
            failure: self.deed(first)?,
            passed: pass.as_deref().map(|pass| self.deed(pass)).transpose()?,
            line: episode.line,
            times: episode.times,
            cure,
            attempts,
            omitted,
        })
    }

    /// The first passing run in another conversation of the project.
    fn later_pass(&mut self, failure: &Event) -> Result<Option<Rc<Event>>> {
        let mut passes = self.events_elsewhere_after(failure)?;
        passes.retain(|run| {
            run.action.exit_code == Some(0) && run.action.stands && run.reruns(failure)
        });
        passes.sort_by_key(|run| run.action.at);
        for run in passes {
            let step = self.memory.steps(&run.summary, [run.action.step])?.pop();
            let failed_again = step.is_some_and(|(_, step)| {
                let shows_error = matches!(&step.body, Body::Command(run) if self.signature.find(&run.output).is_some());
                shows_error && may_have_failed(&step)
            });
            if !failed_again {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    fn events_elsewhere_after(&mut self, start: &Event) -> Result<Vec<Rc<Event>>> {
        let mut later = Vec::new();
        for summary in self.project_of(&start.summary)? {
            if summary.key != start.summary.key && summary.updated >= start.action.at {
                later.extend(
                    self.events(&summary)?.iter().filter(|event| start.precedes(event)).cloned(),
                );
            }
        }
        Ok(later)
    }

    fn project_of(&mut self, summary: &Summary) -> Result<Vec<Rc<Summary>>> {
        let Some(folder) = &summary.project else { return Ok(Vec::new()) };
        if !self.of_project.contains_key(folder) {
            let project = Project::named(folder, Utf8Path::new("/"));
            let is_repository = project.is_repository();
            // Any other folder, such as a home, may hold many projects.
            let found = self.memory.list_where(&Filter::project(project), usize::MAX, |other| {
                Ok(is_repository
                    || other.project.as_ref().is_some_and(|own| is_within(folder, own)))
            })?;
            self.of_project.insert(folder.clone(), found.into_iter().map(Rc::new).collect());
        }
        Ok(self.of_project[folder].clone())
    }

    /// In the order of their steps.
    fn events(&mut self, summary: &Rc<Summary>) -> Result<Events> {
        if let Some(known) = self.of_conversation.get(&summary.key) {
            return Ok(known.clone());
        }
        let mut events = Vec::new();
        for kind in [Kind::Command, Kind::Edit] {
            for action in self.memory.actions(summary, kind)? {
                let invocation = (kind == Kind::Command).then(|| {
                    let folder = starting_folder(&action, summary);
                    Invocation::in_essence(&action.subject, folder, &mut self.places)
                });
                events.push(Rc::new(Event { summary: summary.clone(), action, invocation }));
            }
        }
        events.sort_by_key(|event| event.action.step);
        Ok(self.of_conversation.entry(summary.key).or_insert(events.into()).clone())
    }

    /// Of too many, the first and the last.
    fn deeds(&self, events: &[&Rc<Event>]) -> Result<Vec<Deed>> {
        let (start, rest) = events.split_at(events.len().min(MAX_DEEDS / 2));
        let end = &rest[rest.len().saturating_sub(MAX_DEEDS / 2)..];
        start.iter().chain(end).map(|event| self.deed(event)).collect()
    }

    fn deed(&self, Event { summary, action, .. }: &Event) -> Result<Deed> {
        let step = self.memory.steps(summary, [action.step])?.pop();
        let (outcome, work) = match step.map(|(_, step)| (Outcome::of(&step), step.body)) {
            Some((outcome, Body::Command(run))) => {
                (outcome, Work::Command { command: run.command, exit_code: run.exit_code })
            }
            Some((outcome, Body::Edit(edit))) => {
                (outcome, Work::Edit { path: edit.path, diff: edit.diff })
            }
            _ => return Err(Error::damaged("a listed command or edit is not among the steps")),
        };
        Ok(Deed {
            conversation: Summary::clone(summary),
            step: action.step,
            at: action.at,
            work,
            outcome,
        })
    }
}
