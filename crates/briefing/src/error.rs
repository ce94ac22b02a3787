//! What can go wrong.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The archive or its index failed.
    #[error(transparent)]
    Memory(#[from] eddy_recall::Error),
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
            Self::Memory(error) => error.hint(),
            Self::Archive(error) => error.hint(),
            Self::Io { .. } => "Check the file, its permissions and the free space.",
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
