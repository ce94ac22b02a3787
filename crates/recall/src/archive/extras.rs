//! What is kept beside the conversations: values derived from them, and the user's notes.

use jiff::Timestamp;
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Summary, timestamp};
use crate::error::Result;
use crate::{Memory, Project};

/// Something that the user wrote down for a project.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// When.
    pub at: Timestamp,
    /// The redacted text.
    pub text: String,
}

impl Memory {
    /// Stores values derived from conversations, redacted, in one write. Each replaces the last of
    /// its `name`, and goes when its conversation is forgotten or scrubbed again.
    pub fn attach<'a>(
        &self,
        name: &str,
        values: impl IntoIterator<Item = (&'a Summary, serde_json::Value)>,
    ) -> Result<()> {
        let write = self.archive.begin()?;
        for (summary, value) in values {
            let value = self.settings.redactor.scrub(value);
            write.execute(
                "INSERT OR REPLACE INTO attachments
                 SELECT key, ?2, generation, ?4 FROM conversations WHERE key = ?1 AND generation = ?3",
                (summary.key, name, summary.generation, value.to_string()),
            )?;
        }
        Ok(write.commit()?)
    }

    /// An [attached](Self::attach) value, and whether the conversation is unchanged since.
    /// `None` if there is none of this shape.
    pub fn attachment<T: DeserializeOwned>(
        &self,
        summary: &Summary,
        name: &str,
    ) -> Result<Option<(T, bool)>> {
        let sql =
            "SELECT value, generation = ?3 FROM attachments WHERE conversation = ?1 AND name = ?2";
        let found = self.archive.db.prepare_cached(sql)?.query_row(
            (summary.key, name, summary.generation),
            |row| {
                let value = serde_json::from_str(row.get_ref(0)?.as_str()?).ok();
                Ok(value.zip(Some(row.get(1)?)))
            },
        );
        Ok(found.optional()?.flatten())
    }

    /// Adds a note, redacted, to a project.
    pub fn add_note(&self, project: &Project, text: &str, at: Timestamp) -> Result<()> {
        let text = self.settings.redactor.scrub(text.to_owned());
        let row = (project.root().as_str(), at.as_microsecond(), text.as_str());
        self.archive.db.execute("INSERT OR IGNORE INTO notes VALUES (?1, ?2, ?3)", row)?;
        Ok(())
    }

    /// A project's notes, newest first.
    pub fn notes(&self, project: &Project) -> Result<Vec<Note>> {
        let mut select = self
            .archive
            .db
            .prepare("SELECT at, text FROM notes WHERE project = ?1 ORDER BY at DESC")?;
        let notes = select.query_map([project.root().as_str()], |row| {
            Ok(Note { at: timestamp(row.get(0)?).unwrap_or_default(), text: row.get(1)? })
        })?;
        Ok(notes.collect::<Result<_, _>>()?)
    }

    /// Removes a project's notes, and tells how many there were.
    pub fn clear_notes(&self, project: &Project) -> Result<usize> {
        let write = self.archive.begin()?;
        // The tombstones keep a backup from bringing them back.
        let bury = "INSERT OR IGNORE INTO forgotten SELECT at, 'note', 'notes' FROM notes WHERE project = ?1";
        write.execute(bury, [project.root().as_str()])?;
        let removed =
            write.execute("DELETE FROM notes WHERE project = ?1", [project.root().as_str()])?;
        write.commit()?;
        Ok(removed)
    }
}
