//! What can go wrong with one file.

use std::io;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::limit::SizeLimit;

/// Why a file cannot be read or edited. The [`Change`](crate::Change) or [`FileError`] that
/// carries it names the file. No message quotes a value from the file.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused.
    #[error(transparent)]
    Io(Arc<io::Error>),
    /// The path is a folder, a pipe or the like.
    #[error("it is not a regular file")]
    NotAFile,
    /// The file is past the size that is read.
    #[error("it is larger than 64 MiB")]
    TooLarge,
    /// The file is in another encoding, or is not text.
    #[error("line {line}: the text is not UTF-8, or holds a NUL; save the file as UTF-8")]
    NotUtf8 {
        /// The first bad line, counted from 1.
        line: usize,
    },
    /// The file does not parse, or has another shape where the piece goes.
    #[error("line {line}: {cause}")]
    Malformed {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The piece would take the file past its [`SizeLimit`].
    #[error("{size} {} with this text in it, over the limit of {}", limit.unit(), limit.max())]
    OverLimit {
        /// The limit.
        limit: SizeLimit,
        /// The size that the file would have, in the limit's unit.
        size: usize,
    },
    /// An entry or file with the piece's name is not the tool's.
    #[error("something else already has this name")]
    Foreign,
    /// The user has changed the tool's piece.
    #[error("it was edited after it was installed")]
    Edited,
    /// The file is marked as read-only.
    #[error("it is read-only")]
    ReadOnly,
    /// The file has several names.
    #[error("it has other hard links, which an atomic write would cut off")]
    HardLinked,
    /// The file is no longer as the plan found it.
    #[error("another program changed it meanwhile")]
    ChangedMeanwhile,
}

/// An [`Error`], with the file that could not be read.
#[derive(Debug, Clone, thiserror::Error)]
#[error("cannot read {path}")]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: Utf8PathBuf,
    /// Why not.
    pub source: Error,
}

impl Error {
    pub(crate) fn at(self, path: &Utf8Path) -> FileError {
        FileError { path: path.to_owned(), source: self }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
