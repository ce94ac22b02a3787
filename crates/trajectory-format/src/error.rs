//! Why a source could not be read, and which file it was.

use std::io;
use std::path::{Path, PathBuf};

/// Another library's error, whose type is no part of this crate's interface, or a message.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a source could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The seal does not hold.
    #[error("failed authentication: it is cut short, altered or sealed with another key")]
    Authentication,
    /// The file opens, but what it holds is not what was expected.
    #[error("opens but does not decode")]
    Decode(#[source] Cause),
    /// The source is past one of the stated limits.
    #[error("too large: more than {limit} {unit}")]
    TooLarge {
        /// The most that is read.
        limit: u64,
        /// What is counted.
        unit: &'static str,
    },
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The store has no such session, or hides it.
    #[cfg(feature = "sqlite")]
    #[error("no session {0:?} in the store")]
    NoSession(String),
    /// SQLite could not read the store.
    #[cfg(feature = "sqlite")]
    #[error(transparent)]
    Sqlite(Cause),
    /// What `?` makes of a [`FileError`], so that the path is not lost.
    #[error(transparent)]
    File(Box<FileError>),
}

/// An [`Error`], with the file or folder that it is about.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder, as it was given.
    pub path: PathBuf,
    /// What is wrong with it.
    pub source: Error,
}

impl Error {
    pub(crate) fn at(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), source: self }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::File(Box::new(error))
    }
}

/// For `?` in the closure of a [snapshot](crate::sqlite::Database::snapshot).
#[cfg(feature = "sqlite")]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error.into())
    }
}
