//! A project's notes.

use jiff::{SignedDuration, Timestamp};

use crate::archive::Archive;
use crate::db::Note;
use crate::error::Result;
use crate::project::Project;

impl Archive {
    /// Adds a note, redacted, to a project.
    pub fn add_note(&self, project: &Project, mut note: Note) -> Result<()> {
        let mut writer = self.writer()?;
        // Its time is what a note is known by, so no two may share one.
        let taken: Vec<_> =
            self.db.notes()?.into_iter().map(|stored| stored.note.at.as_microsecond()).collect();
        while taken.contains(&note.at.as_microsecond())
            || self.db.is_forgotten(&note.at.as_microsecond().to_string())?
        {
            note.at += SignedDuration::from_micros(1);
        }
        writer.add_note(project.root().as_str(), &self.settings.redactor.scrub(note), &[])?;
        writer.commit()
    }

    /// A project's notes of every kind, newest first. An excluded project has none.
    pub fn notes(&self, project: &Project) -> Result<Vec<Note>> {
        if self.settings.exclusions.covers(project.root().as_str()) {
            return Ok(Vec::new());
        }
        let is_ours = |folder: Option<_>, root: &str| match folder {
            Some(folder) if project.knows(folder) => project.folders.contains(&folder),
            // The note's folder was recorded after the project was looked up.
            _ => root == project.root(),
        };
        let ours =
            self.db.notes()?.into_iter().filter(|stored| is_ours(stored.folder, &stored.project));
        Ok(ours.map(|stored| self.with_patterns(stored.note)).collect())
    }

    /// Removes the notes of these times, so that no backup brings them back.
    pub fn remove_notes(&self, times: &[Timestamp]) -> Result<()> {
        self.db.remove_notes(times)
    }
}
