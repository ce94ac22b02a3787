//! What can go wrong.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

use crate::fact::MAX_NOTE;

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The archive could not be used.
    #[error(transparent)]
    Archive(#[from] eddy_archive::Error),
    /// A file could not be read or written.
    #[error("cannot use {path}")]
    Io {
        /// The file.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// No line of the brief cites this step.
    #[error("no line of the brief cites {0}")]
    NoSuchFact(String),
    /// Nothing that cites this step was dismissed.
    #[error("nothing was dismissed at {0}")]
    NotDismissed(String),
    /// A note is empty or too long.
    #[error("a note holds 1 to {max} bytes, and this one has {0}", max = MAX_NOTE)]
    NoteLength(usize),
    /// The project is excluded.
    #[error("{0} is excluded, so eddy keeps no note of it")]
    Excluded(Utf8PathBuf),
    /// The `git` program could not be started.
    #[error("cannot start git")]
    NoGit(#[source] io::Error),
    /// A git command failed.
    #[error("git {verb} failed: {message}")]
    Git {
        /// Such as `clone`.
        verb: String,
        /// What git said.
        message: String,
    },
    /// The team's address holds a password or a token.
    #[error("the repository's address holds a secret, which eddy would have to store")]
    SecretInUrl,
    /// The team's address is that of the project's code.
    #[error("that is the project's own repository")]
    OwnRepository,
    /// There is no name to share checkpoints under.
    #[error("there is no name to share checkpoints under")]
    NoName,
}

impl Error {
    /// What to try next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Archive(error) => error.hint(),
            Self::Io { .. } => "Check the file, its permissions and the free space.",
            Self::NoSuchFact(_) => "Give the ID#N at the end of a line of `eddy brief`.",
            Self::NotDismissed(_) => "`eddy dismiss --list` shows what was.",
            Self::NoteLength(_) => "Say it in a sentence or two; a longer text belongs in a file.",
            Self::Excluded(_) => "Take it out of `exclude` in config.toml first.",
            Self::NoGit(_) => "Install git, or put it on the PATH.",
            Self::Git { .. } => "Check that `git clone` and `git push` work with that address.",
            Self::SecretInUrl => "Leave it out, and use an SSH key or a credential helper.",
            Self::OwnRepository => "Create an empty private repository for the checkpoints.",
            Self::NoName => "Add `--name NAME`, or set git's `user.name`.",
        }
    }

    pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }
}
