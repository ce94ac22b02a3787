//! The conversations whose turns are no longer spooled. A hook cannot afford to ask the archive.
//!
//! The file has the fingerprint of one id on each line, so it names no conversation.

use std::fs;
use std::io::Write;

use eddy_files::private;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::files;
use crate::name::{fingerprint, safe_name};

const FILE: &str = "forgotten";

impl Capture {
    /// Replaces the ids that were given to [`forget`](Self::forget), after some were taken back.
    ///
    /// # Errors
    ///
    /// If the list cannot be written.
    pub fn set_forgotten(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let lines: String = ids.into_iter().map(|id| line(&safe_name(id.as_ref()))).collect();
        files::write(&self.state(FILE), lines.as_bytes())
    }

    pub(crate) fn is_forgotten(&self, id: &str) -> bool {
        fs::read_to_string(self.state(FILE)).is_ok_and(|list| list.contains(&line(id)))
    }

    pub(crate) fn note_forgotten(&self, ids: &[String]) -> Result<()> {
        let path = self.state(FILE);
        let lines: String = ids.iter().map(|id| line(id)).collect();
        files::open(&path, private::options().append(true))?.write_all(lines.as_bytes()).at(&path)
    }
}

fn line(id: &str) -> String {
    format!("{:016x}\n", fingerprint(&[id]))
}
