//! Answers from cached values, and makes them again when a conversation or the checkout has changed.

use std::time::Duration;

use eddy_archive::{Archive, Note, Project, Summary};
use eddy_files::stamp;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoints::{self, Part};
use super::notes;
use crate::brief::Brief;
use crate::checkout::Checkout;
use crate::checkpoint::{Checkpoint, RULES_VERSION};
use crate::digest::Digest;
use crate::error::Result;
use crate::fact::{Fact, FactKind, Source};
use crate::progress::Present;
use crate::push::{self, Subject, Topics};
use crate::summarizer::{Summarizer, SummarizerError};

/// The names of a project's cached values. Each is stored with the stamp of what it was made from.
const DIGEST: &str = "digest";
const TOPICS: &str = "topics";

/// How many conversations' checkpoints go to a team.
const SHARED: usize = 50;

/// Makes briefs, pushes and handoffs from an [`Archive`].
#[derive(Clone, Copy, Debug)]
pub struct Briefer<'a> {
    pub(super) archive: &'a Archive,
    min_messages: u32,
    /// Set in a hook, which must not keep the user waiting.
    timeout: Option<Duration>,
}

impl<'a> Briefer<'a> {
    /// Conversations with fewer than `min_messages` prompts and replies are not briefed.
    pub fn new(archive: &'a Archive, min_messages: u32) -> Self {
        Self { archive, min_messages, timeout: None }
    }

    /// Never runs git, and stops making checkpoints after `timeout`. What git last said is used as
    /// far as it still holds, and older conversations are left out.
    #[must_use]
    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Where a project stands at `now`.
    pub fn brief(&self, project: &Project, now: Timestamp) -> Result<Brief> {
        let snapshot = self.archive.snapshot()?;
        let notes = self.archive.notes(project)?;
        let stamp = self.stamp(project, &notes)?;
        let cached = self.cached(project, DIGEST, stamp)?;
        let name = format!("checkout {}", project.checkout());
        let said: Option<(i64, Checkout)> = self.archive.cached(project, &name)?;
        drop(snapshot);

        let digest = match cached {
            Some(digest) => digest,
            None => self.rebuild(project, &notes)?.0,
        };
        let branch = project.branch();
        let stamp =
            stamp::of_numbers([stamp, Checkout::stamp(project.checkout(), branch.as_deref())]);
        let checkout = match said {
            Some((made_from, checkout)) if made_from == stamp => checkout,
            said if self.timeout.is_some() => {
                said.map(|(_, one)| one.outdated()).unwrap_or_default()
            }
            _ if digest == Digest::default() => Checkout::default(),
            _ => {
                let checkout = Checkout::ask(project.checkout(), &digest);
                self.cache(project, &name, stamp, &checkout);
                checkout
            }
        };
        Ok(compose(Present { name: project.name(), branch, now, checkout }, digest, &notes))
    }

    /// What up to three earlier conversations answered on `subject`, framed for a model. None is
    /// pushed into `session` twice, nor into itself.
    pub fn push(
        &self,
        project: &Project,
        subject: &Subject,
        session: &str,
    ) -> Result<Option<String>> {
        let snapshot = self.archive.snapshot()?;
        let notes = self.archive.notes(project)?;
        let cached: Option<Topics> = self.cached(project, TOPICS, self.stamp(project, &notes)?)?;
        drop(snapshot);
        let topics = match cached {
            Some(topics) => topics,
            None => self.rebuild(project, &notes)?.1,
        };
        let dismissals: Vec<_> = notes.iter().filter_map(notes::dismissal).collect();
        let mut excerpts = Vec::new();
        for id in topics.matches(subject, session) {
            let parts = Part::all(self.archive, project, &[self.archive.resolve(id)?])?;
            let excerpt = parts[0].load(self.archive)?.excerpt(subject);
            let is_dismissed = |excerpt: &Fact| {
                let mut quoted = dismissals.iter().filter(|one| one.kind != FactKind::Command);
                quoted.any(|one| excerpt.subject.contains(&one.text))
            };
            let Some(excerpt) = excerpt.filter(|excerpt| !is_dismissed(excerpt)) else { continue };
            if push::Marks::new(&self.archive.settings().data_dir, session).set(id) {
                excerpts.push(excerpt);
            }
        }
        Ok(push::text(&excerpts))
    }

    /// One conversation as a packet to paste into any agent, and its checkpoint.
    pub fn handoff(&self, summary: &Summary, now: Timestamp) -> Result<(String, Checkpoint)> {
        let source = Part::whole(summary).load(self.archive)?;
        let brief = self.brief_of(&source, summary, now)?;
        Ok((source.handoff(&self.archive.load(summary)?, &brief), source.checkpoint))
    }

    /// What a conversation needs to be told again after it was compacted, if anything.
    pub fn recap(&self, summary: &Summary, now: Timestamp) -> Result<Option<String>> {
        let source = Part::whole(summary).load(self.archive)?;
        let plan = self.archive.steps(summary, source.checkpoint.plan.map(|step| step as u32))?;
        let brief = self.brief_of(&source, summary, now)?;
        Ok(source.recap(plan.first().map(|(_, step)| step), &brief))
    }

    /// The brief of one conversation alone.
    fn brief_of(&self, source: &Source, summary: &Summary, now: Timestamp) -> Result<Brief> {
        let digest = source.digest();
        let mut present =
            Present { name: String::new(), branch: None, now, checkout: Checkout::default() };
        let mut notes = Vec::new();
        if let Some(folder) = &summary.project {
            let project = self.archive.project_of(folder)?;
            (present.branch, notes) = (project.branch(), self.archive.notes(&project)?);
            if self.timeout.is_none() {
                present.checkout = Checkout::ask(project.checkout(), &digest);
            }
        }
        Ok(compose(present, digest, &notes))
    }

    /// The checkpoints of the latest conversations that the user held, newest first.
    pub fn recent(&self, project: &Project) -> Result<Vec<Source>> {
        let (sources, _) =
            checkpoints::recent(self.archive, project, self.min_messages, Duration::MAX)?;
        Ok(sources.into_iter().filter(|source| !source.checkpoint.delegated).take(SHARED).collect())
    }

    /// Prepares the next brief and pushes after a conversation was archived, and has the summariser
    /// add to its checkpoint. If that fails, the rule-made checkpoint stands, and the reason is
    /// returned.
    pub fn refresh(
        &self,
        summary: &Summary,
        summarizer: Summarizer<'_>,
        now: Timestamp,
    ) -> Result<Option<SummarizerError>> {
        let Some(folder) = &summary.project else { return Ok(None) };
        let project = &self.archive.project_of(folder)?;
        let part = &Part::all(self.archive, project, std::slice::from_ref(summary))?[0];
        confirm_notes(self.archive, project, part)?;
        let brief = self.brief(project, now)?;
        if summarizer.command.is_empty()
            || !checkpoints::is_briefed(summary, self.min_messages)
            || part.stored(self.archive)?.is_none_or(|stored| stored.summarized || stored.delegated)
        {
            return Ok(None);
        }
        let mut standing = brief.facts();
        standing
            .retain(|fact| fact.kind != FactKind::Work && fact.citation.conversation != summary.id);
        let conversation = self.archive.load(summary)?;
        let mut stored = part.read(self.archive)?;
        if let Err(error) =
            summarizer.add_to(&mut stored.checkpoint, part.steps(&conversation), &standing)
        {
            return Ok(Some(error));
        }
        checkpoints::store(self.archive, vec![(part, stored)])?;
        self.rebuild(project, &self.archive.notes(project)?)?;
        Ok(None)
    }

    /// Changes with all that a digest is made from.
    fn stamp(&self, project: &Project, notes: &[Note]) -> Result<i64> {
        let numbers =
            [self.archive.project_stamp(project)?, RULES_VERSION.into(), self.min_messages.into()];
        let remembered = notes.iter().filter_map(notes::fact);
        Ok(remembered
            .fold(stamp::of_numbers(numbers), |all, fact| stamp::digest(all, fact.to_string())))
    }

    fn rebuild(&self, project: &Project, notes: &[Note]) -> Result<(Digest, Topics)> {
        let stamp = self.stamp(project, notes)?;
        let timeout = self.timeout.unwrap_or(Duration::MAX);
        let (sources, is_complete) =
            checkpoints::recent(self.archive, project, self.min_messages, timeout)?;
        let digest =
            Digest::of(&sources, &notes.iter().filter_map(notes::fact).collect::<Vec<_>>());
        let topics = Topics::of(&sources, &digest);
        if is_complete && project.has_history() {
            self.cache(project, DIGEST, stamp, &digest);
            self.cache(project, TOPICS, stamp, &topics);
        }
        Ok((digest, topics))
    }

    fn cached<T: DeserializeOwned>(
        &self,
        project: &Project,
        name: &str,
        stamp: i64,
    ) -> Result<Option<T>> {
        let found: Option<(i64, T)> = self.archive.cached(project, name)?;
        Ok(found.filter(|(made_from, _)| *made_from == stamp).map(|(_, value)| value))
    }

    /// The value can be made again, so a busy or read-only archive costs only time.
    fn cache(&self, project: &Project, name: &str, stamp: i64, value: &impl Serialize) {
        let _ = self.archive.cache(project, name, serde_json::json!([stamp, value]));
    }
}

fn compose(present: Present, digest: Digest, notes: &[Note]) -> Brief {
    let users = notes.iter().filter(|note| note.kind == notes::USERS);
    Brief {
        present,
        notes: users.map(|note| (note.at, note.text.clone())).collect(),
        digest,
        teammates: Vec::new(),
        dismissals: notes.iter().filter_map(notes::dismissal).collect(),
    }
}

/// An agent often remembers a rule before the prompt that set it has been archived.
fn confirm_notes(archive: &Archive, project: &Project, part: &Part) -> Result<()> {
    let mut waiting = archive.notes(project)?;
    waiting.retain(|note| notes::is_unconfirmed(note) && part.summary.started <= Some(note.at));
    if waiting.is_empty() {
        return Ok(());
    }
    let conversation = archive.load(&part.summary)?;
    let (source, steps): (_, Vec<_>) = (part.load(archive)?, part.steps(&conversation).collect());
    let dismissals: Vec<_> = archive.notes(project)?.iter().filter_map(notes::dismissal).collect();
    for note in waiting {
        let is_dismissed =
            notes::fact(&note).is_some_and(|fact| dismissals.iter().any(|one| one.covers(&fact)));
        if let Some(confirmed) = notes::confirmed(&note, &source, &steps).filter(|_| !is_dismissed)
        {
            archive.add_note(project, confirmed)?;
            archive.remove_notes(&[note.at])?;
        }
    }
    Ok(())
}
