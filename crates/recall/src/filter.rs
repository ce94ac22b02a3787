//! Narrows an answer to some conversations.

use std::collections::HashMap;

use jiff::Timestamp;
use trajectory_format::{Agent, Form};

use crate::{Exclusions, Project, Summary};

/// Which conversations to look at. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only this project's.
    pub project: Option<Project>,
    /// Only these agents'; empty means all.
    pub agents: Vec<Agent>,
    /// Only those that went on until this time or later.
    pub since: Option<Timestamp>,
    /// Only those that had begun by this time.
    pub until: Option<Timestamp>,
    /// Leave out memories and plan files.
    pub dialogues_only: bool,
}

impl Filter {
    /// One project's dialogues, memories and plans.
    pub fn project(project: Project) -> Self {
        Self { project: Some(project), ..Self::default() }
    }
}

/// A [`Filter`] and the exclusions at work. Each folder is judged once, since that reads the disk.
pub(crate) struct Sieve<'a> {
    filter: &'a Filter,
    exclusions: &'a Exclusions,
    folders: HashMap<String, bool>,
}

impl<'a> Sieve<'a> {
    pub fn new(filter: &'a Filter, exclusions: &'a Exclusions) -> Self {
        Self { filter, exclusions, folders: HashMap::new() }
    }

    pub fn passes(&mut self, summary: &Summary) -> bool {
        let Filter { project, agents, since, until, dialogues_only } = self.filter;
        (agents.is_empty() || agents.contains(&summary.agent))
            && (!dialogues_only || summary.form == Form::Dialogue)
            && since.is_none_or(|since| summary.updated.is_some_and(|updated| updated >= since))
            && until.is_none_or(|until| summary.started.is_some_and(|started| started <= until))
            && match &summary.project {
                None => project.is_none() && !self.exclusions.has_marked(&summary.id),
                Some(folder) => *self.folders.entry(folder.clone()).or_insert_with(|| {
                    !self.exclusions.covers(folder)
                        && project.as_ref().is_none_or(|project| project.contains(folder))
                }),
            }
    }
}
