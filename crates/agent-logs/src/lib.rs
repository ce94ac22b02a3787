//! Reads the logs of Claude Code, Codex CLI and Gemini CLI into [`Conversation`]s.
//!
//! [`READERS`] has one [`Reader`] for each agent. A reader knows where its agent keeps logs, and
//! streams one log into one conversation, leaving out what the user neither said nor saw.
//!
//! ```
//! use camino::Utf8PathBuf;
//! use eddy_agent_logs::READERS;
//! use trajectory_format::{Agent, Options};
//!
//! let folder = tempfile::tempdir()?;
//! let log = Utf8PathBuf::try_from(folder.path().join("first.jsonl"))?;
//! std::fs::write(&log, r#"{"type":"user","message":{"content":"Why is the build slow?"}}"#)?;
//!
//! let claude = READERS.iter().find(|reader| reader.agent == Agent::new("claude")).unwrap();
//! let conversation = claude.read(&log, &Options::default())?.unwrap();
//! assert_eq!(conversation.heading(), "Why is the build slow?");
//! assert_eq!(claude.resume(&conversation.id), ["claude", "--resume", "first"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod claude;
mod codex;
mod draft;
mod gemini;
mod json;
mod patch;
mod paths;
mod steps;
mod tags;

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{Agent, Conversation, Options};

/// Every reader.
#[rustfmt::skip]
pub static READERS: &[Reader] = &[
    claude::READER,
    codex::READER,
    gemini::READER,
];

/// Finds and reads the logs of one agent.
#[derive(Debug)]
pub struct Reader {
    /// Whose logs it reads.
    pub agent: Agent,
    /// Rises when the same log would be read differently.
    pub version: u32,
    /// How many folders may lie between a root and a log.
    pub depth: usize,
    /// The environment variable that moves the agent's folder.
    variable: &'static str,
    /// What the variable stands for when it is not set, below the home folder.
    defaults: &'static [&'static [&'static str]],
    /// Where the logs are, below that.
    folders: &'static [&'static [&'static str]],
    /// Takes the folders and the name of a file below a root.
    is_log: fn(&[&str], &str) -> bool,
    read: fn(&Utf8Path, &Options) -> io::Result<Option<Conversation>>,
    /// The words before the session's id.
    resume: &'static [&'static str],
}

impl Reader {
    /// The folders that hold the agent's logs. They need not exist.
    ///
    /// `var` looks up an environment variable.
    pub fn roots(&self, home: &Utf8Path, var: &dyn Fn(&str) -> Option<String>) -> Vec<Utf8PathBuf> {
        let below = |base: &Utf8Path, names: &[&str]| {
            names.iter().fold(base.to_owned(), |path, name| path.join(name))
        };
        let bases = match var(self.variable).filter(|value| !value.trim().is_empty()) {
            Some(moved) => vec![moved.into()],
            None => self.defaults.iter().map(|names| below(home, names)).collect(),
        };
        bases.iter().flat_map(|base| self.folders.iter().map(|names| below(base, names))).collect()
    }

    /// Whether the file at this `/`-separated path below a root is a log.
    pub fn is_log(&self, relative_path: &str) -> bool {
        let mut folders: Vec<_> = relative_path.split('/').collect();
        let name = folders.pop().unwrap_or_default();
        folders.len() <= self.depth && !name.starts_with('.') && (self.is_log)(&folders, name)
    }

    /// Reads one log. `None` when it holds nothing that the user said or saw.
    ///
    /// An unknown row or a torn line is skipped. Text is [filtered](Options::filter) only where
    /// it is cut or diffed.
    pub fn read(&self, path: &Utf8Path, options: &Options) -> Result<Option<Conversation>, Error> {
        (self.read)(path, options).map_err(|source| match source.raw_os_error() {
            Some(_) => Error::Io { path: path.to_owned(), source },
            None => Error::Malformed { path: path.to_owned(), reason: source.to_string() },
        })
    }

    /// The agent's own command that carries on with a conversation. For a sub-agent that cannot
    /// be resumed by itself, it opens the session that started it.
    pub fn resume(&self, id: &str) -> Vec<String> {
        // An id comes from a file, and must not turn into an option.
        let session = draft::session_of(id).trim_start_matches('-');
        self.resume.iter().chain([&session]).map(|&word| word.to_owned()).collect()
    }
}

/// Why a log could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused. It may work the next time.
    #[error("cannot read {path}")]
    Io {
        /// The log.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The file is not in the agent's format at all.
    #[error("{path} is not a readable log: {reason}")]
    Malformed {
        /// The log.
        path: Utf8PathBuf,
        /// What is wrong with it.
        reason: String,
    },
}
