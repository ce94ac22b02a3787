//! Narrows an answer to some conversations and steps.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use jiff::Timestamp;
use trajectory_format::{Agent, Conversation, Form};

use crate::archive::Archive;
use crate::db::{Key, Summary};
use crate::error::Result;
use crate::project::{Disk, FolderKey, Project, Projects};

/// Which conversations to look at. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only those that worked in this project, and only the steps that did.
    pub project: Option<Project>,
    /// Only these agents'; empty means all.
    pub agents: Vec<Agent>,
    /// Only those that went on until this time or later.
    pub since: Option<Timestamp>,
    /// Only those that had begun by this time.
    pub until: Option<Timestamp>,
    /// Leave out memories and plan files.
    pub dialogues_only: bool,
    /// Leave out what goes with another conversation: a sub-agent, and a fork or copy that has no
    /// step of its own.
    pub top_level_only: bool,
}

impl Filter {
    /// One project's dialogues, memories and plans.
    pub fn project(project: Project) -> Self {
        Self { project: Some(project), ..Self::default() }
    }
}

/// Some of a conversation's steps, by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StepSet(Vec<Range<u32>>);

impl StepSet {
    /// Whether it has this step.
    pub fn contains(&self, step: u32) -> bool {
        let after = self.0.partition_point(|range| range.end <= step);
        self.0.get(after).is_some_and(|range| range.contains(&step))
    }

    /// Its runs of steps, in order.
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.0
    }
}

/// A [`Filter`] and the exclusions at work on one question. It judges each conversation once.
pub struct Scope<'a> {
    archive: &'a Archive,
    filter: &'a Filter,
    summaries: HashMap<Key, Option<Rc<Summary>>>,
    /// The recorded folders that are excluded. It is worked out when first needed.
    excluded: Option<Vec<FolderKey>>,
}

impl Archive {
    /// Applies `filter`, and the user's exclusions, to the conversations that a question meets.
    pub fn scope<'a>(&'a self, filter: &'a Filter) -> Scope<'a> {
        Scope { archive: self, filter, summaries: HashMap::new(), excluded: None }
    }
}

impl Scope<'_> {
    /// A conversation's summary, unless it is gone, filtered out or excluded.
    pub fn summary(&mut self, key: Key) -> Result<Option<Rc<Summary>>> {
        if let Some(known) = self.summaries.get(&key) {
            return Ok(known.clone());
        }
        let summary = match self.archive.summary(key)? {
            Some(summary) if self.passes(&summary)? => Some(Rc::new(self.as_seen(summary)?)),
            _ => None,
        };
        self.summaries.insert(key, summary.clone());
        Ok(summary)
    }

    /// Whether the filter and the exclusions let a conversation through.
    pub fn passes(&mut self, summary: &Summary) -> Result<bool> {
        if !self.matches(summary)? {
            return Ok(false);
        }
        let goes_with = match summary.original() {
            Some(original) if summary.inherited == summary.steps => Some(original),
            _ => summary.parent.as_ref().filter(|_| summary.form == Form::Dialogue),
        };
        let Some(other) = goes_with.filter(|_| self.filter.top_level_only) else { return Ok(true) };
        // It stands for itself where the other is not shown.
        self.archive.summary(other.key)?.map_or(Ok(true), |other| Ok(!self.matches(&other)?))
    }

    fn matches(&mut self, summary: &Summary) -> Result<bool> {
        let Filter { project, agents, since, until, dialogues_only, top_level_only: _ } =
            self.filter;
        let is_wanted = (agents.is_empty() || agents.contains(&summary.agent))
            && (!dialogues_only || summary.form == Form::Dialogue)
            && since.is_none_or(|since| summary.updated.is_some_and(|updated| updated >= since))
            && until.is_none_or(|until| summary.started.is_none_or(|started| started <= until))
            && project.as_ref().is_none_or(|project| {
                !project.ranges(&summary.spans, summary.steps.max(1)).is_empty()
            });
        Ok(is_wanted && !self.is_excluded(summary)?)
    }

    /// The steps that count: those that worked in the filter's project, without those that are
    /// found in an original that the filter lets through.
    pub fn steps(&mut self, summary: &Summary) -> Result<StepSet> {
        let first = match summary.original() {
            Some(original) if self.summary(original.key)?.is_some() => summary.inherited,
            _ => 0,
        };
        let mut ranges = match &self.filter.project {
            Some(project) => project.ranges(&summary.spans, summary.steps),
            None => Vec::from([0..summary.steps; 1]),
        };
        ranges.retain(|range| range.end > first);
        ranges.dedup_by(|next, range| {
            let follows = range.end == next.start;
            range.end = if follows { next.end } else { range.end };
            follows
        });
        ranges.iter_mut().for_each(|range| range.start = range.start.max(first));
        Ok(StepSet(ranges))
    }

    /// Whether a step of a conversation is in scope.
    pub fn has_step(&mut self, key: Key, step: u32) -> Result<bool> {
        let Some(summary) = self.summary(key)? else { return Ok(false) };
        let is_whole = summary.inherited == 0 && !summary.has_moved();
        Ok(is_whole || self.steps(&summary)?.contains(step))
    }

    /// The conversations of which [`steps`](Self::steps) may leave some out.
    pub fn divided(&self) -> Result<Vec<Key>> {
        self.archive.db.divided(self.filter.project.is_some())
    }

    /// A conversation that began in another project goes by its first prompt in the filter's,
    /// since its title tells of the other.
    pub(crate) fn as_seen(&self, mut summary: Summary) -> Result<Summary> {
        let Some(project) = self.filter.project.as_ref().filter(|_| summary.has_moved()) else {
            return Ok(summary);
        };
        if summary.spans.main.is_some_and(|main| project.folders.contains(&main)) {
            return Ok(summary);
        }
        let ranges = project.ranges(&summary.spans, summary.steps);
        let firsts = self.archive.steps(&summary, ranges.iter().map(|range| range.start))?;
        let steps = firsts.into_iter().map(|(_, step)| step).collect();
        summary.title = Conversation { steps, ..Conversation::default() }.heading();
        if summary.title.is_empty() {
            "Work from a conversation in another project".clone_into(&mut summary.title);
        }
        let folder = ranges.first().and_then(|range| summary.spans.folder_of(range.start));
        summary.project = folder
            .map(|key| self.archive.db.folder(key))
            .transpose()?
            .flatten()
            .map(|own| own.path);
        summary.branch = None;
        Ok(summary)
    }

    /// Whether the conversation, or one that it goes with, has touched an excluded project.
    pub(crate) fn is_excluded(&mut self, summary: &Summary) -> Result<bool> {
        let (db, exclusions) = (&self.archive.db, &self.archive.settings.exclusions);
        if exclusions.is_empty() {
            return Ok(false);
        }
        let excluded = match &mut self.excluded {
            Some(known) => known,
            unknown => unknown.insert(self.archive.excluded_folders()?),
        };
        let has_touched = |own: &Summary| -> Result<bool> {
            let by_hash = || -> Result<bool> {
                let head = db.head(own.key)?.unwrap_or_default();
                Ok(exclusions.cause_without_path(&head, &mut Disk::default()).is_some())
            };
            Ok(own.spans.folders().any(|folder| excluded.contains(&folder))
                || exclusions.marked_path(&own.id).is_some()
                || db.visits(own.key)?.lines().any(|path| exclusions.names(path))
                || (own.project.is_none() && by_hash()?))
        };
        let relatives = summary
            .parent
            .iter()
            .chain(&summary.copy_of)
            .filter_map(|other| db.summary(other.key).transpose());
        let mut family = relatives.collect::<Result<Vec<_>>>()?;
        family.extend(
            db.children(summary.key)?.into_iter().filter(|child| child.form == Form::Dialogue),
        );
        for member in [summary].into_iter().chain(&family) {
            if has_touched(member)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Archive {
    /// The recorded folders that the list of exclusions covers, under any name that they have had.
    pub(crate) fn excluded_folders(&self) -> Result<Vec<FolderKey>> {
        let (folders, exclusions) = (self.db.folders()?, &self.settings.exclusions);
        let keys: Vec<_> = folders
            .iter()
            .map(|(key, folder)| {
                (*key, folder.remote.clone().filter(|_| folder.checkout.is_none()))
            })
            .collect();
        let (home, asked) = (&self.settings.home, Vec::from_iter(exclusions.paths()));
        let (projects, mut disk) =
            (Projects::new(folders, Disk::new(home), &asked), Disk::new(home));
        let is_excluded = |(key, remote): &(FolderKey, Option<String>)| {
            remote.as_ref().is_some_and(|remote| exclusions.cause_of_remote(remote).is_some())
                || projects.paths(*key).any(|path| exclusions.cause(path, &mut disk).is_some())
        };
        Ok(keys.into_iter().filter(is_excluded).map(|(key, _)| key).collect())
    }
}
