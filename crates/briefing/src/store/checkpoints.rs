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

/// How many steps are read at a time. A shorter conversation is read from its start when it grows.
const BATCH_STEPS: u32 = 500;

/// A conversation, and those of its steps that belong to one project.
pub(super) struct Part {
    pub(super) summary: Summary,
    ranges: Vec<Range<u32>>,
    /// The name of the attachment. A conversation that worked in two projects has two checkpoints.
    name: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    ranges: Vec<Range<u32>>,
    pub(super) checkpoint: Checkpoint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    progress: Option<Progress>,
}

/// Where the reading of a long conversation can go on.
#[derive(Serialize, Deserialize)]
struct Progress {
    /// Where the archive's feed stood.
    generation: i64,
    root: String,
    fold: Fold,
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
        conversation.steps.iter().enumerate().filter(|(number, _)| self.has_step(*number as u32))
    }

    fn has_step(&self, number: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&number))
    }

    /// Makes the checkpoint. It goes on from the stored one if the steps before that are unchanged.
    pub(super) fn read(&self, archive: &Archive) -> Result<Stored> {
        let _snapshot = archive.snapshot()?;
        let Summary { key, id, project, steps: count, .. } = &self.summary;
        let head = Conversation { id: id.clone(), project: project.clone(), ..archive.head(*key)? };
        let root = self.root(archive)?;
        let mut fold = self.resumed(archive, &root)?.unwrap_or_default();
        let (mut steps, mut next) = (Vec::new(), fold.next_step() as u32);
        let checkpoint = loop {
            // The last turn is taken in again each time, so a long one doubles the batch.
            let end = next.saturating_add(BATCH_STEPS.max(steps.len() as u32));
            steps.extend(
                archive
                    .steps(&self.summary, (next..end).filter(|&number| self.has_step(number)))?,
            );
            let checkpoint = fold.read(
                &head,
                &root,
                steps.iter().map(|(number, step)| (*number as usize, step)),
            );
            if end >= *count {
                break checkpoint;
            }
            steps.retain(|(number, _)| *number as usize >= fold.next_step());
            next = end;
        };
        let progress = Progress { generation: archive.position()?.generation, root, fold };
        let progress = Some(progress).filter(|_| *count > BATCH_STEPS);
        Ok(Stored { ranges: self.ranges.clone(), checkpoint, progress })
    }

    /// The top of the checkout that its first step was held in.
    fn root(&self, archive: &Archive) -> Result<String> {
        let first = archive.steps(&self.summary, self.ranges.first().map(|range| range.start))?;
        let first_folder = first.first().and_then(|(_, step)| step.folder.as_deref());
        let folder =
            Utf8Path::new(first_folder.or(self.summary.project.as_deref()).unwrap_or_default());
        let top = folder.ancestors().find(|top| top.is_absolute() && top.join(".git").exists());
        Ok(top.unwrap_or(folder).to_string())
    }

    fn resumed(&self, archive: &Archive, root: &str) -> Result<Option<Fold>> {
        let found = archive.attachment::<Stored>(&self.summary, &self.name)?;
        let Some((Stored { ranges, checkpoint, progress: Some(progress) }, _)) = found else {
            return Ok(None);
        };
        // The step that it stopped at has ended the turn before, so that must be unchanged too.
        let end = progress.fold.next_step() as u32 + 1;
        let before_end = |ranges: &[Range<u32>]| {
            let begun = ranges.iter().filter(|range| range.start < end);
            Vec::from_iter(begun.map(|range| range.start..range.end.min(end)))
        };
        let changes = archive.changes_since(progress.generation)?;
        let is_valid = checkpoint.rules == RULES_VERSION
            && progress.root == root
            && before_end(&ranges) == before_end(&self.ranges)
            && !changes
                .iter()
                .any(|change| change.conversation == self.summary.key && change.first_step < end);
        Ok(is_valid.then_some(progress.fold))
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
            None => self.source(archive, self.read(archive)?.checkpoint),
        }
    }
}

/// Stores checkpoints, with one write for each name.
pub(super) fn store(archive: &Archive, mut made: Vec<(&Part, Stored)>) -> Result<()> {
    made.sort_by_key(|(part, _)| &part.name);
    for group in made.chunk_by(|a, b| a.0.name == b.0.name) {
        let values = group.iter().map(|(part, stored)| (&part.summary, serde_json::json!(stored)));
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
                let stored = part.read(archive)?;
                let checkpoint = stored.checkpoint.clone();
                made.push((part, stored));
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
