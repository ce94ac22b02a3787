//! The log of what went wrong where nobody could be told.

use std::io::Write;
use std::path::PathBuf;

use eddy_files::private;
use eddy_redact::Redactor;
use jiff::Timestamp;
use serde::Serialize;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::files;

const MAX_LOG_BYTES: usize = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 500;

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LogEntry {
    /// When it was written.
    pub at: Timestamp,
    /// What happened.
    pub message: String,
}

impl Capture {
    /// Where the log is.
    pub fn log_path(&self) -> PathBuf {
        self.data.join("hook.log")
    }

    /// Adds a redacted line to the log, which stays under 64 KiB. A failure to do so is ignored,
    /// as there is nowhere left to report it.
    pub fn log(&self, redactor: &Redactor, message: &str) {
        let _ = self.append_to_log(&format!("{:.0} {}\n", self.now(), one_line(redactor, message)));
    }

    fn append_to_log(&self, line: &str) -> Result<()> {
        let path = self.log_path();
        let mut file = files::open(&path, private::options().append(true))?;
        if file.metadata().at(&path)?.len() > (MAX_LOG_BYTES - line.len()) as u64 {
            let text = self.log_text()?;
            let newer_half =
                &text[text.floor_char_boundary(text.len().saturating_sub(MAX_LOG_BYTES / 2))..];
            let whole_lines = newer_half.split_once('\n').map_or("", |(_, rest)| rest);
            files::write(&path, whole_lines.as_bytes())?;
        }
        file.write_all(line.as_bytes()).at(&path)
    }

    /// Oldest first.
    pub(crate) fn log_entries(&self) -> Result<Vec<LogEntry>> {
        let entry = |line: &str| {
            let (at, message) = line.split_once(' ')?;
            Some(LogEntry { at: at.parse().ok()?, message: message.to_owned() })
        };
        Ok(self.log_text()?.lines().filter_map(entry).collect())
    }

    pub(crate) fn purge_log(&self, ids: &[String]) -> Result<()> {
        let text = self.log_text()?;
        let is_kept = |line: &&str| !ids.iter().any(|id| line.contains(id));
        let kept: String = text.split_inclusive('\n').filter(is_kept).collect();
        if kept == text { Ok(()) } else { files::write(&self.log_path(), kept.as_bytes()) }
    }

    fn log_text(&self) -> Result<String> {
        let bytes = files::read(&self.log_path())?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A message on one short line. It is redacted first, since a cut could hide a secret's shape.
pub(crate) fn one_line(redactor: &Redactor, message: &str) -> String {
    let message = redactor.redact(message.trim());
    message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].replace(char::is_control, " ")
}
