//! Keeps checkpoints in the archive, and makes those that are missing or out of date.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use eddy_recall::{Filter, Memory, Project, Summary};
use jiff::Timestamp;
use trajectory_format::Conversation;

use crate::{
    Brief, Checkpoint, Present, RULES_VERSION, Result, Source, Summarizer, SummarizerError,
};

/// The name of the attachment.
const CHECKPOINT: &str = "checkpoint";

/// How many of a project's latest conversations are looked at.
const WINDOW: usize = 50;

/// The checkpoints of a [`Memory`].
#[derive(Clone, Copy, Debug)]
pub struct Shelf<'a> {
    memory: &'a eddy_archive::Archive,
    min_messages: u32,
    patience: Duration,
}

impl<'a> Shelf<'a> {
    /// Conversations with fewer than `min_messages` prompts and replies are not briefed.
    pub fn new(memory: &'a Memory, min_messages: u32) -> Self {
        Self { memory: memory.archive(), min_messages, patience: Duration::MAX }
    }

    /// Stops making checkpoints after this long, and leaves out the older conversations.
    #[must_use]
    pub fn within(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// A project's notes and recent checkpoints.
    pub fn brief(&self, project: &Project, now: Timestamp) -> Result<Brief> {
        let root = project.root();
        let name = root.file_name().unwrap_or(root.as_str()).to_owned();
        let is_excluded = self.memory.settings().exclusions.covers(root.as_str());
        let notes = if is_excluded { Vec::new() } else { self.memory.notes(project)? };
        Ok(Brief {
            present: Present { name, branch: project.branch(), now },
            notes: notes.into_iter().map(|note| (note.at, note.text)).collect(),
            sources: self.recent(project)?,
        })
    }

    /// The checkpoints of a project's latest conversations, newest first.
    pub fn recent(&self, project: &Project) -> Result<Vec<Source>> {
        let began = Instant::now();
        let filter = Filter {
            dialogues_only: true,
            top_level_only: true,
            ..Filter::project(project.clone())
        };
        let mut sources = Vec::new();
        let mut missing = Vec::new();
        // Reading inside the listing shares its transaction, which saves a lock for each read.
        let summaries = self.memory.list_where(&filter, WINDOW, |summary| {
            let is_briefed = summary.messages >= self.min_messages;
            if is_briefed {
                let stored = self.stored(summary)?;
                missing.extend(stored.is_none().then_some(sources.len()));
                sources.push(self.labelled(summary, stored.unwrap_or_default())?);
            }
            Ok(is_briefed)
        })?;
        let mut made = Vec::new();
        for place in missing {
            if began.elapsed() > self.patience {
                sources.truncate(place);
                break;
            }
            sources[place].checkpoint = by_rule(&self.memory.load(&summaries[place])?);
            made.push(place);
        }
        if !made.is_empty() {
            // They can be made again, so a busy or read-only archive costs only time.
            let _ = self.store(
                made.into_iter().map(|place| (&summaries[place], &sources[place].checkpoint)),
            );
        }
        Ok(sources)
    }

    /// One conversation as a packet to paste into any agent, and its checkpoint.
    pub fn handoff(&self, summary: &Summary) -> Result<(String, Checkpoint)> {
        let conversation = self.memory.load(summary)?;
        let checkpoint = self.stored(summary)?.unwrap_or_else(|| by_rule(&conversation));
        let source = self.labelled(summary, checkpoint)?;
        Ok((source.handoff(&conversation), source.checkpoint))
    }

    /// Brings the checkpoints of a conversation and its project up to date, and then has the
    /// summariser add to this one's. If that fails, the rule-made checkpoint stands, and the
    /// reason is returned.
    pub fn refresh(
        &self,
        summary: &Summary,
        summarizer: Summarizer<'_>,
    ) -> Result<Option<SummarizerError>> {
        if let Some(folder) = &summary.project {
            self.recent(&self.memory.project_of(folder)?)?;
        }
        if summarizer.command.is_empty()
            || summary.messages < self.min_messages
            || self.stored(summary)?.is_some_and(|stored| stored.summarized)
        {
            return Ok(None);
        }
        let conversation = self.memory.load(summary)?;
        let mut checkpoint = by_rule(&conversation);
        if let Err(error) = summarizer.add_to(&mut checkpoint, &conversation) {
            return Ok(Some(error));
        }
        self.store([(summary, &checkpoint)])?;
        Ok(None)
    }

    fn stored(&self, summary: &Summary) -> eddy_archive::Result<Option<Checkpoint>> {
        let found = self.memory.attachment::<Checkpoint>(summary, CHECKPOINT)?;
        Ok(found.and_then(|(stored, is_fresh)| {
            (is_fresh && stored.rules == RULES_VERSION).then_some(stored)
        }))
    }

    fn store<'c>(
        &self,
        made: impl IntoIterator<Item = (&'c Summary, &'c Checkpoint)>,
    ) -> Result<()> {
        let values =
            made.into_iter().map(|(summary, checkpoint)| (summary, serde_json::json!(checkpoint)));
        Ok(self.memory.attach(CHECKPOINT, values)?)
    }

    fn labelled(&self, summary: &Summary, checkpoint: Checkpoint) -> eddy_archive::Result<Source> {
        let folder = summary.project.as_ref().map(Into::into);
        Ok(Source { folder, ..Source::new(checkpoint, self.memory.short_id(summary)?) })
    }
}

fn by_rule(conversation: &Conversation) -> Checkpoint {
    let folder = Utf8Path::new(conversation.project.as_deref().unwrap_or_default());
    Checkpoint::of(conversation, checkout(folder).as_str())
}

/// The top of the checkout or worktree that `folder` lies in; else the folder itself.
pub(crate) fn checkout(folder: &Utf8Path) -> &Utf8Path {
    folder.ancestors().find(|top| top.is_absolute() && top.join(".git").exists()).unwrap_or(folder)
}
