//! What the user, or an agent, has written down for a project.

use eddy_redact::{Scrub, Scrubber};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::connection::{Db, timestamp};
use super::names::Tombstone;
use super::write::Writer;
use crate::error::Result;
use crate::project::{Folder, FolderKey};

/// Something that was written down for a project.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    /// When. It also tells one note from another.
    pub at: Timestamp,
    /// The text.
    pub text: String,
    /// `note` for the user's own. The archive treats all kinds alike.
    pub kind: String,
    /// Whatever else its kind needs.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
    /// The id of a conversation that it quotes, and is forgotten with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
}

impl Note {
    /// A note of the user's own.
    pub fn new(text: impl Into<String>, at: Timestamp) -> Self {
        Self { at, text: text.into(), kind: "note".to_owned(), data: Value::Null, about: None }
    }
}

impl Scrub for Note {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrubber.text(&mut self.text);
        scrubber.json(&mut self.data);
    }
}

/// A note with the project's root of its time.
pub(crate) struct StoredNote {
    pub project: String,
    pub folder: Option<FolderKey>,
    pub note: Note,
}

impl StoredNote {
    pub(super) const SELECT: &str =
        "SELECT project, folder, at, text, kind, data, about FROM notes";

    pub(super) fn from_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        let data =
            row.get_ref(5)?.as_str_or_null()?.and_then(|json| serde_json::from_str(json).ok());
        let note = Note {
            at: timestamp(row.get(2)?).unwrap_or_default(),
            text: row.get(3)?,
            kind: row.get(4)?,
            data: data.unwrap_or_default(),
            about: row.get(6)?,
        };
        Ok(Self { project: row.get(0)?, folder: row.get(1)?, note })
    }
}

impl Db {
    /// All notes, newest first.
    pub fn notes(&self) -> Result<Vec<StoredNote>> {
        self.rows(&format!("{} ORDER BY at DESC", StoredNote::SELECT), [], StoredNote::from_row)
    }

    /// The folder that was recorded for a note.
    pub fn folder_of_note(&self, stored: &StoredNote) -> Option<Folder> {
        self.folder(stored.folder?).ok()?
    }

    /// Removes the notes of these times. Their tombstones keep a backup from bringing them back.
    pub fn remove_notes(&self, times: &[Timestamp]) -> Result<()> {
        self.write(|| {
            for at in times {
                self.add_tombstone(&Tombstone::of_note(*at))?;
                self.run("DELETE FROM notes WHERE at = ?1", [at.as_microsecond()])?;
            }
            self.run("DELETE FROM caches", []).map(drop)
        })
    }
}

impl Writer<'_> {
    /// Adds a note, unless one of its time is there or was removed. Tells whether it was added.
    pub fn add_note(
        &mut self,
        project: &str,
        note: &eddy_redact::Redacted<Note>,
        recorded: &[Folder],
    ) -> Result<bool> {
        let Note { at, text, kind, data, about } = &**note;
        let sql = "SELECT 1 FROM notes WHERE at = ?1 AND project = ?2
                   UNION ALL SELECT 1 FROM forgotten WHERE (id = CAST(?1 AS TEXT) AND agent = 'note') OR id = ?3";
        if self.db.sql.prepare_cached(sql)?.exists((at.as_microsecond(), project, about))? {
            return Ok(false);
        }
        let (folder, data) =
            (self.workspace(project, recorded)?, (!data.is_null()).then(|| data.to_string()));
        let row = (project, at.as_microsecond(), text, folder, kind, data, about);
        self.db.run("INSERT INTO notes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", row)?;
        Ok(true)
    }
}
