//! Lists conversations as people count them: each with its sub-agents under it.

use std::collections::{BTreeMap, BTreeSet};

use eddy_archive::{Archive, Filter, Summary};
use eddy_recall::Memory;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Agent, Form, Kind};

use crate::error::Result;

/// How many conversations an [`Overview`] lists.
const LATEST: usize = 5;

/// A conversation with its sub-agents.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// The conversation.
    #[serde(flatten)]
    pub summary: Summary,
    /// Its sub-agents oldest first, followed by those that they started.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sub_agents: Vec<Summary>,
}

/// How much is remembered.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// How many conversations, without their sub-agents.
    pub conversations: usize,
    /// How many runs of sub-agents.
    pub sub_agents: usize,
    /// How many memories and plan files.
    pub memories_and_plans: usize,
    /// How many projects the conversations were held in.
    pub projects: usize,
    /// How many conversations each agent has.
    pub agents: BTreeMap<Agent, usize>,
    /// When the first conversation began.
    pub since: Option<Timestamp>,
    /// The latest few conversations.
    pub latest: Vec<Listed>,
}

impl Listed {
    /// Up to `limit` conversations, newest first. With `kinds`, only those in which the
    /// conversation or a sub-agent has a step of such a kind; memories and plans then count too.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn latest(
        memory: &Memory,
        filter: Filter,
        kinds: &[Kind],
        limit: usize,
    ) -> Result<Vec<Self>> {
        let archive = memory.archive();
        let filter = Filter { dialogues_only: kinds.is_empty(), top_level_only: true, ..filter };
        let found = match kinds {
            [] => archive.list(&filter, limit)?,
            _ => archive.list_with_kinds(&filter, kinds, limit)?,
        };
        found.into_iter().map(|summary| Ok(Self::of(archive, summary)?)).collect()
    }

    /// Finds the sub-agents of a conversation.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn of(archive: &Archive, summary: Summary) -> eddy_archive::Result<Self> {
        let mut family = vec![summary];
        let mut next = 0;
        while let Some(parent) = family.get(next) {
            let mut children = archive.children(parent)?;
            children.retain(|child| child.form == Form::Dialogue && !family.contains(child));
            family.append(&mut children);
            next += 1;
        }
        Ok(Self { summary: family.remove(0), sub_agents: family })
    }
}

impl Overview {
    /// Counts all that the user's exclusions leave.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn of(memory: &Memory) -> Result<Self> {
        let archive = memory.archive();
        let (projects, mut roots) = (archive.projects(&[])?, BTreeSet::new());
        let top_level = Filter { top_level_only: true, ..Filter::default() };
        let mut scope = archive.scope(&top_level);
        let mut overview = Self::default();
        for summary in archive.list(&Filter::default(), usize::MAX)? {
            if summary.form != Form::Dialogue {
                overview.memories_and_plans += 1;
            } else if scope.passes(&summary)? {
                overview.conversations += 1;
                *overview.agents.entry(summary.agent.clone()).or_default() += 1;
                overview.since = overview.since.into_iter().chain(summary.started).min();
                roots.extend(projects.root_of(&summary, None));
            } else if summary.parent.is_some() {
                overview.sub_agents += 1;
            }
        }
        let latest = Listed::latest(memory, Filter::default(), &[], LATEST)?;
        Ok(Self { projects: roots.len(), latest, ..overview })
    }

    /// Whether nothing is remembered.
    pub fn is_empty(&self) -> bool {
        self.conversations + self.memories_and_plans == 0
    }
}
