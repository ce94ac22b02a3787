//! The commands and edits of conversations, in order and without their content.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use eddy_archive::Archive;
use eddy_shell::{CommandLine, Job, Role, Run, Verdict};
use jiff::Timestamp;
use trajectory_format::{Form, Kind, Step};

use crate::error::Result;
use crate::work::places::{Places, starting_folder};
use crate::{Action, Filter, Key, Summary};

/// A command, an edit, or another step that showed an error.
pub(super) struct Event {
    pub summary: Rc<Summary>,
    pub step: u32,
    pub at: Option<Timestamp>,
    pub kind: Kind,
    /// The command line, or the edited file's path.
    pub subject: String,
    pub verdict: Option<Verdict>,
    pub stands: bool,
    cwd: Option<String>,
    jobs: OnceCell<Vec<Job>>,
    /// How it ran, unless it failed with the error in question. Each open episode asks.
    pub rerun: OnceCell<Option<Run>>,
}

impl Event {
    /// A step that is neither a command nor an edit.
    pub fn other(summary: &Rc<Summary>, number: u32, step: &Step) -> Self {
        Self {
            summary: summary.clone(),
            step: number,
            at: step.at.or(summary.updated),
            kind: step.kind(),
            subject: String::new(),
            verdict: None,
            stands: step.stands(),
            cwd: None,
            jobs: OnceCell::new(),
            rerun: OnceCell::new(),
        }
    }

    pub fn precedes(&self, other: &Self) -> bool {
        if self.summary.key == other.summary.key {
            self.step < other.step
        } else {
            self.at.is_some() && self.at < other.at
        }
    }

    fn folder(&self) -> &str {
        starting_folder(self.cwd.as_deref(), &self.summary)
    }
}

/// Loads events, each conversation's only once.
pub(super) struct Events<'a> {
    pub archive: &'a Archive,
    places: Places,
    of_conversation: HashMap<Key, Rc<[Rc<Event>]>>,
    /// The conversations of each project, by its root.
    of_project: HashMap<String, Vec<Rc<Summary>>>,
}

impl<'a> Events<'a> {
    pub fn new(archive: &'a Archive) -> Result<Self> {
        let (of_conversation, of_project) = Default::default();
        Ok(Self { archive, places: Places::new(archive, &[])?, of_conversation, of_project })
    }

    /// The commands and edits of a conversation.
    pub fn of(&mut self, summary: &Rc<Summary>) -> Result<Rc<[Rc<Event>]>> {
        if let Some(known) = self.of_conversation.get(&summary.key) {
            return Ok(known.clone());
        }
        let mut events = Vec::new();
        for kind in [Kind::Command, Kind::Edit] {
            for action in self.archive.actions(summary, kind)? {
                let Action { step, at, subject, cwd, verdict, stands, .. } = action;
                let (summary, jobs, rerun) = (summary.clone(), OnceCell::new(), OnceCell::new());
                let event =
                    Event { summary, step, at, kind, subject, verdict, stands, cwd, jobs, rerun };
                events.push(Rc::new(event));
            }
        }
        events.sort_by_key(|event| event.step);
        Ok(self.of_conversation.entry(summary.key).or_insert(events.into()).clone())
    }

    /// Those of a conversation's sub-agents that have logs of their own.
    pub fn delegated(&mut self, summary: &Summary) -> Result<Vec<Rc<Event>>> {
        let mut all = Vec::new();
        for child in self.archive.children(summary)? {
            if child.form == Form::Dialogue {
                all.extend(self.of(&Rc::new(child))?.iter().cloned());
            }
        }
        Ok(all)
    }

    /// What other conversations of the project did after `start`, oldest first.
    pub fn elsewhere_after(&mut self, start: &Event) -> Result<Vec<Rc<Event>>> {
        let mut later = Vec::new();
        for summary in self.project_of(start)? {
            if summary.key != start.summary.key && summary.updated >= start.at {
                let is_later =
                    |event: &&Rc<Event>| event.step >= summary.inherited && start.precedes(event);
                later.extend(self.of(&summary)?.iter().filter(is_later).cloned());
            }
        }
        later.sort_by_key(|event| event.at);
        Ok(later)
    }

    /// What the text of a command says that it does; empty for any other event.
    pub fn jobs<'e>(&mut self, event: &'e Event) -> &'e [Job] {
        event.jobs.get_or_init(|| {
            let line = if event.kind == Kind::Command { event.subject.as_str() } else { "" };
            CommandLine::parse(line).jobs(self.places.locator(event.folder()))
        })
    }

    pub fn only_looks(&mut self, event: &Event) -> bool {
        event.kind == Kind::Command && self.jobs(event).iter().all(|job| job.role == Role::Look)
    }

    pub fn run(&mut self, event: &Event, step: &Step) -> Option<Run> {
        Run::of(step, self.places.locator(event.folder()))
    }

    pub fn step(&self, event: &Event) -> Result<Step> {
        let step = self.archive.steps(&event.summary, [event.step])?.pop();
        let cause = || "a listed command or edit is not among the steps".to_owned();
        Ok(step.ok_or_else(|| eddy_archive::Error::DamagedArchive(cause()))?.1)
    }

    /// The conversations of the project that an event worked in.
    fn project_of(&mut self, event: &Event) -> Result<Vec<Rc<Summary>>> {
        let (projects, step) = (&self.places.projects, Some(event.step));
        let Some(root) = projects.root_of(&event.summary, step) else { return Ok(Vec::new()) };
        if !self.of_project.contains_key(root) {
            let filter = Filter { project: projects.of(&event.summary, step), ..Filter::default() };
            let found = self.archive.list(&filter, usize::MAX)?;
            self.of_project.insert(root.to_owned(), found.into_iter().map(Rc::new).collect());
        }
        Ok(self.of_project[root].clone())
    }
}
