//! Keeps checkpoints in the archive, and makes those that are missing or out of date.

use std::ops::Range;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use eddy_archive::{Archive, Filter, Project, Summary};
use serde::{Deserialize, Serialize};
use trajectory_format::{Conversation, Step};

use crate::checkpoint::{Checkpoint, Fold, RULES_VERSION};
use crate::error::Result;
use crate::fact::Source;

/// How many of the conversations that the user held are looked at, and among how many in all.
const WINDOW: usize = 200;
const SCANNED: usize = 1000;

/// A conversation, and those of its steps that belong to one project.
pub(super) struct Part {
    pub(super) summary: Summary,
    ranges: Vec<Range<u32>>,
    /// The name of the attachment. A conversation that worked in two projects has two checkpoints.
    name: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    ranges: Vec<Range<u32>>,
    checkpoint: Checkpoint,
}

impl Part {
    pub(super) fn whole(summary: &Summary) -> Self {
        let ranges = std::iter::once(0..summary.steps).collect();
        Self { summary: summary.clone(), ranges, name: "checkpoint".to_owned() }
    }

    /// The parts of `summaries` that belong to `project`.
    pub(super) fn all(
        archive: &Archive,
        project: &Project,
        summaries: &[Summary],
    ) -> Result<Vec<Self>> {
        let filter = Filter::project(project.clone());
        let mut scope = archive.scope(&filter);
        let part = |summary| {
            let (whole, ranges) = (Self::whole(summary), scope.steps(summary)?.ranges().to_vec());
            if ranges == whole.ranges {
                return Ok(whole);
            }
            Ok(Self { ranges, name: format!("checkpoint of {}", project.root()), ..whole })
        };
        summaries.iter().map(part).collect()
    }

    pub(super) fn steps<'a>(
        &self,
        conversation: &'a Conversation,
    ) -> impl Iterator<Item = (usize, &'a Step)> {
        let is_ours =
            |number: usize| self.ranges.iter().any(|range| range.contains(&(number as u32)));
        conversation.steps.iter().enumerate().filter(move |(number, _)| is_ours(*number))
    }

    pub(super) fn read(&self, conversation: &Conversation) -> Checkpoint {
        let first_folder =
            self.steps(conversation).next().and_then(|(_, step)| step.folder.as_deref());
        let folder =
            Utf8Path::new(first_folder.or(conversation.project.as_deref()).unwrap_or_default());
        let top = folder.ancestors().find(|top| top.is_absolute() && top.join(".git").exists());
        let root = top.unwrap_or(folder).as_str();
        let own = self.summary.inherited..self.summary.steps;
        if self.ranges == [own] || self.ranges == Self::whole(&self.summary).ranges {
            return Fold::default().read(conversation, root, self.steps(conversation));
        }
        // The title and the branch of a conversation that moved may be those of the other project.
        let Conversation { id, agent, project, updated, .. } = conversation;
        let (id, agent, project) = (id.clone(), agent.clone(), project.clone());
        let head =
            Conversation { id, agent, project, updated: *updated, ..Conversation::default() };
        Fold::default().read(&head, root, self.steps(conversation))
    }

    pub(super) fn stored(&self, archive: &Archive) -> Result<Option<Checkpoint>> {
        let found = archive.attachment::<Stored>(&self.summary, &self.name)?;
        let is_valid = |(stored, is_fresh): &(Stored, bool)| {
            *is_fresh && stored.checkpoint.rules == RULES_VERSION && stored.ranges == self.ranges
        };
        Ok(found.filter(is_valid).map(|(stored, _)| stored.checkpoint))
    }

    pub(super) fn source(&self, archive: &Archive, mut checkpoint: Checkpoint) -> Result<Source> {
        // The archive knows when a clock was ahead. Such times must not make a failure the latest.
        if self.summary.updated.is_none() {
            checkpoint.failures.iter_mut().for_each(|failure| failure.at = None);
            checkpoint.passes.iter_mut().for_each(|pass| pass.at = None);
        }
        (checkpoint.id, checkpoint.updated) = (self.summary.id.clone(), self.summary.updated);
        Ok(Source::new(checkpoint, archive.short_id(&self.summary)?))
    }

    /// The stored checkpoint, else a new one.
    pub(super) fn load(&self, archive: &Archive) -> Result<Source> {
        match self.stored(archive)? {
            Some(stored) => self.source(archive, stored),
            None => self.source(archive, self.read(&archive.load(&self.summary)?)),
        }
    }
}

/// Stores checkpoints, with one write for each name.
pub(super) fn store(archive: &Archive, mut made: Vec<(&Part, Checkpoint)>) -> Result<()> {
    made.sort_by_key(|(part, _)| &part.name);
    for group in made.chunk_by(|a, b| a.0.name == b.0.name) {
        let values = group.iter().map(|(part, checkpoint)| {
            let stored = Stored { ranges: part.ranges.clone(), checkpoint: checkpoint.clone() };
            (&part.summary, serde_json::json!(stored))
        });
        archive.attach(&group[0].0.name, values)?;
    }
    Ok(())
}

/// Whether a conversation is long enough. Work that was cut off counts as the agent's message.
pub(super) fn is_briefed(summary: &Summary, min_messages: u32) -> bool {
    let was_cut_off = summary.messages == summary.prompts && summary.steps > summary.messages;
    summary.messages + u32::from(was_cut_off) >= min_messages
}

/// The checkpoints of a project's latest conversations, newest first, and whether there was time
/// to make them all.
pub(super) fn recent(
    archive: &Archive,
    project: &Project,
    min_messages: u32,
    timeout: Duration,
) -> Result<(Vec<Source>, bool)> {
    let began = Instant::now();
    let filter =
        Filter { dialogues_only: true, top_level_only: true, ..Filter::project(project.clone()) };
    // One transaction saves a lock for each read.
    let snapshot = archive.snapshot()?;
    let summaries =
        archive.list_where(&filter, SCANNED, |summary| Ok(is_briefed(summary, min_messages)))?;
    let parts = Part::all(archive, project, &summaries)?;
    let (mut sources, mut made) = (Vec::new(), Vec::new());
    let (mut held, mut is_complete) = (0, true);
    for part in &parts {
        let checkpoint = match part.stored(archive)? {
            Some(stored) => stored,
            None if began.elapsed() > timeout => {
                is_complete = false;
                break;
            }
            None => {
                let checkpoint = part.read(&archive.load(&part.summary)?);
                made.push((part, checkpoint.clone()));
                checkpoint
            }
        };
        held += usize::from(!checkpoint.delegated);
        let has_failures = !checkpoint.failures.is_empty();
        sources.push(part.source(archive, checkpoint)?);
        // A sub-agent with a log of its own may have mended what its parent saw fail.
        if has_failures && held <= crate::digest::FAILURES {
            for child in archive.children(&part.summary)? {
                let mut source = Part::whole(&child).load(archive)?;
                source.checkpoint.delegated = true;
                sources.push(source);
            }
        }
        if held == WINDOW {
            break;
        }
    }
    drop(snapshot);
    // They can be made again, so a busy or read-only archive costs only time.
    let _ = store(archive, made);
    Ok((sources, is_complete))
}
