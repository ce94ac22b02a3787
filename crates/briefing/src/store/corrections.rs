//! How people and agents correct a brief: notes, remembered items and dismissals.

use eddy_archive::{Filter, Note, Project};
use jiff::Timestamp;
use serde::Serialize;

use super::briefer::Briefer;
use super::checkpoints::Part;
use super::notes::{self, Reminder};
use crate::brief::Brief;
use crate::dismissal::Dismissal;
use crate::error::{Error, Result};
use crate::fact::{Citation, Fact, FactKind, MAX_NOTE};

/// How many of the latest conversations are searched for the user's words.
const SEARCHED: usize = 5;

/// A note of the user's, or an item that an agent had eddy remember.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Remembered {
    /// When it was written down.
    pub at: Timestamp,
    /// The redacted text.
    pub text: String,
    /// `note`, `rule` or `decision`.
    pub kind: String,
    /// Whether these are the user's own words.
    pub by_user: bool,
    /// What the brief cites for it; `None` for a note of the user's.
    pub citation: Option<Citation>,
}

impl Briefer<'_> {
    /// Puts a note of the user's at the top of the brief.
    ///
    /// # Errors
    ///
    /// [`Error::NoteLength`] and [`Error::Excluded`], or if the archive cannot be written.
    pub fn add_note(&self, project: &Project, text: &str, now: Timestamp) -> Result<()> {
        self.check_note(project, text)?;
        Ok(self.archive.add_note(project, Note::new(text.trim(), now))?)
    }

    /// Whether `text` can be a note of `project`.
    ///
    /// # Errors
    ///
    /// [`Error::NoteLength`] or [`Error::Excluded`] if it cannot.
    pub fn check_note(&self, project: &Project, text: &str) -> Result<()> {
        if !(1..=MAX_NOTE).contains(&text.trim().len()) {
            return Err(Error::NoteLength(text.trim().len()));
        }
        if self.archive.settings().exclusions.covers(project.root().as_str()) {
            return Err(Error::Excluded(project.root().to_owned()));
        }
        Ok(())
    }

    /// Keeps an item for later briefs, and returns it as they will show it. It is the user's only
    /// if they typed its quote, and is then shown in their words. `None` if it was dismissed before.
    ///
    /// # Errors
    ///
    /// As for [`add_note`](Self::add_note).
    pub fn remember(
        &self,
        project: &Project,
        reminder: Reminder<'_>,
        now: Timestamp,
    ) -> Result<Option<Fact>> {
        self.check_note(project, reminder.text)?;
        self.check_note(project, reminder.quote.unwrap_or(reminder.text))?;
        let mut note = self.archive.settings().redactor.scrub(reminder.note(now)).into_inner();
        let filter = Filter {
            dialogues_only: true,
            top_level_only: true,
            ..Filter::project(project.clone())
        };
        for part in Part::all(self.archive, project, &self.archive.list(&filter, SEARCHED)?)? {
            let conversation = self.archive.load(&part.summary)?;
            let steps: Vec<_> = part.steps(&conversation).collect();
            if let Some(confirmed) = notes::confirmed(&note, &part.load(self.archive)?, &steps) {
                note = confirmed;
                break;
            }
        }
        let dismissals = self.dismissals(project)?;
        if notes::fact(&note).is_some_and(|fact| dismissals.iter().any(|one| one.covers(&fact))) {
            return Ok(None);
        }
        let mut earlier = self.archive.notes(project)?;
        earlier.retain(|other| other.kind == note.kind && other.text == note.text);
        let fact = notes::fact(&note);
        self.archive.add_note(project, note)?;
        if !earlier.is_empty() {
            self.archive.remove_notes(&earlier.iter().map(|other| other.at).collect::<Vec<_>>())?;
        }
        Ok(fact)
    }

    /// The user's notes and the remembered items that were not dismissed, newest first.
    pub fn remembered(&self, project: &Project) -> Result<Vec<Remembered>> {
        let dismissals = self.dismissals(project)?;
        let listed = |note: Note| {
            let fact = notes::fact(&note);
            let is_listed = match &fact {
                Some(fact) => !dismissals.iter().any(|one| one.covers(fact)),
                None => note.kind == notes::USERS,
            };
            let by_user = fact.as_ref().is_none_or(|fact| fact.kind != FactKind::Note);
            let citation = fact.map(|fact| fact.citation);
            is_listed.then_some(Remembered {
                at: note.at,
                text: note.text,
                kind: note.kind,
                by_user,
                citation,
            })
        };
        Ok(self.archive.notes(project)?.into_iter().filter_map(listed).collect())
    }

    /// Removes all that is [`remembered`](Self::remembered), and tells how many there were.
    pub fn clear_notes(&self, project: &Project) -> Result<usize> {
        let times: Vec<_> = self.remembered(project)?.iter().map(|one| one.at).collect();
        self.archive.remove_notes(&times)?;
        Ok(times.len())
    }

    /// Takes a fact out of the project's briefs, handoffs and pushes for good.
    pub fn dismiss(&self, project: &Project, fact: &Fact, now: Timestamp) -> Result<()> {
        Ok(self.archive.add_note(project, notes::of_dismissal(&Dismissal::of(fact, now)))?)
    }

    /// What was dismissed, newest first.
    pub fn dismissals(&self, project: &Project) -> Result<Vec<Dismissal>> {
        Ok(self.archive.notes(project)?.iter().filter_map(notes::dismissal).collect())
    }

    /// Takes back the dismissals of `reference` that have `words` in them.
    ///
    /// # Errors
    ///
    /// [`Error::NotDismissed`] if there is none.
    pub fn undo_dismissal(
        &self,
        project: &Project,
        reference: &str,
        words: &str,
    ) -> Result<Vec<Dismissal>> {
        let mut undone = self.dismissals(project)?;
        undone.retain(|one| one.citation.is_named_by(reference) && has_words(&one.text, words));
        if undone.is_empty() {
            return Err(Error::NotDismissed(described(reference, words)));
        }
        self.archive.remove_notes(&undone.iter().map(|one| one.at).collect::<Vec<_>>())?;
        Ok(undone)
    }
}

impl Brief {
    /// The facts that cite `reference`, such as `3f9a1c20#12`, and have `words` in them.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchFact`] if there is none.
    pub fn cited(&self, reference: &str, words: &str) -> Result<Vec<Fact>> {
        let mut facts = self.facts();
        facts.retain(|fact| fact.citation.is_named_by(reference) && has_words(&fact.text, words));
        if facts.is_empty() {
            Err(Error::NoSuchFact(described(reference, words)))
        } else {
            Ok(facts)
        }
    }
}

fn has_words(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

fn described(reference: &str, words: &str) -> String {
    let named = if words.is_empty() {
        reference.to_owned()
    } else {
        format!("{reference} with “{words}”")
    };
    eddy_quote::line(&named, 200)
}
