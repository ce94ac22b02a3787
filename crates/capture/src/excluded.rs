//! Which conversations took place in an excluded folder.
//!
//! The editor's transcripts name no project, so only the hook can know that one must not be read.

use std::path::{Path, PathBuf};

use eddy_redact::Redactor;
use serde_json::json;

use crate::error::Result;
use crate::name::safe_name;
use crate::{Capture, files};

/// Well above the 100 transcripts that the editor keeps.
const NOTES_KEPT: usize = 1000;

impl Capture {
    /// Whether a hook saw this conversation in a folder that was excluded then and still is.
    pub fn saw_excluded(&self, id: &str, is_excluded: impl Fn(&Path) -> bool) -> bool {
        let Some(note) = files::read(&self.excluded_note(&safe_name(id))).ok().flatten() else {
            return false;
        };
        // A folder that could not be noted cannot be judged again, so it stays excluded.
        serde_json::from_slice::<PathBuf>(&note).ok().is_none_or(|folder| is_excluded(&folder))
    }

    pub(crate) fn note_excluded(&self, id: &str, folder: &Path, redactor: &Redactor) -> Result<()> {
        let note = self.excluded_note(id);
        if note.exists() {
            return Ok(());
        }
        let folder = folder.to_str().filter(|folder| redactor.find(folder).is_empty());
        files::write(&note, json!(folder).to_string().as_bytes())?;
        files::keep_newest(&self.state("excluded"), NOTES_KEPT)
    }

    pub(crate) fn excluded_count(&self) -> Result<usize> {
        Ok(files::list(&self.state("excluded"))?.len())
    }

    fn excluded_note(&self, id: &str) -> PathBuf {
        self.state("excluded").join(format!("{id}.json"))
    }
}
