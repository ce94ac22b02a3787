//! The table of readers of version 0.1, over today's readers.

#![expect(deprecated, reason = "they go together")]

use camino::Utf8Path;
use trajectory_format::{Agent, Conversation, Options};

use crate::profile::Profile;
use crate::sources::{FileError, Location, Reader, Source};
use crate::{claude, codex, gemini};

/// The readers of Claude Code, Codex CLI and Gemini CLI.
#[deprecated = "use `open`, which reads every agent's log and redacts it, and `resume`"]
pub static READERS: &[LogReader] = &[
    LogReader { agent: Agent::Claude, profile: &claude::PROFILE },
    LogReader { agent: Agent::Codex, profile: &codex::PROFILE },
    LogReader { agent: Agent::Gemini, profile: &gemini::PROFILE },
];

/// One of the [`READERS`].
#[deprecated = "use `open`, which reads every agent's log and redacts it, and `resume`"]
#[derive(Debug)]
pub struct LogReader {
    /// Whose logs it reads.
    pub agent: Agent,
    profile: &'static Profile,
}

impl LogReader {
    /// Reads one log, unredacted. `None` when it holds nothing that the user said or saw.
    ///
    /// # Errors
    ///
    /// As [`Reader::read`].
    pub fn read(
        &self,
        path: &Utf8Path,
        options: &Options,
    ) -> Result<Option<Conversation>, FileError> {
        let folder = path.parent().unwrap_or(path).to_owned();
        let location =
            Location { agent: self.agent.clone(), format: self.profile.formats[0], path: folder };
        let reading = Reader::new(*options).read(&Source::file(&location, path));
        Ok(reading.map_err(|failure| failure.at(path))?.conversation)
    }

    /// The agent's own command that carries on with the session `id`.
    pub fn resume(&self, id: &str) -> Vec<String> {
        self.profile.resume_command(id).unwrap_or_default()
    }
}
