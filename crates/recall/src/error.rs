//! What can go wrong, and what to do about it.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use rusqlite::ErrorCode;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A source that cannot be read is a [`Problem`](crate::Problem) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("cannot access {path}")]
    Io {
        /// The file or folder.
        path: Utf8PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The archive could not be read or written.
    #[error("cannot use the archive")]
    Archive(#[source] rusqlite::Error),
    /// The archive's content is not what eddy wrote.
    #[error("the archive is damaged: {0}")]
    DamagedArchive(String),
    /// A later eddy wrote the archive.
    #[error("the archive has format {found}, and this eddy knows formats up to {known}")]
    NewerArchive {
        /// The archive's format.
        found: i64,
        /// The newest format that this build reads.
        known: i64,
    },
    /// The index could not be built or read.
    #[error("cannot use the search index")]
    Index(#[from] tantivy::TantivyError),
    /// No conversation has an id that starts so.
    #[error("no conversation has an id that starts with `{0}`")]
    UnknownId(String),
    /// Several conversations have an id that starts so.
    #[error("`{prefix}` is the start of several ids: {}", ids.join(", "))]
    AmbiguousId {
        /// What was asked for.
        prefix: String,
        /// Some of the ids.
        ids: Vec<String>,
    },
    /// A file that was asked for by name holds no conversation that eddy can read.
    #[error("cannot read {path}: {reason}")]
    Unreadable {
        /// The file.
        path: Utf8PathBuf,
        /// Why not.
        reason: String,
    },
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Io { .. } | Self::Archive(_) | Self::Index(_) => {
                "Check the folder's permissions and the free space on its disk, then run the command again."
            }
            Self::DamagedArchive(_) => {
                "It was left as it is. `eddy doctor` says how to recover it."
            }
            Self::NewerArchive { .. } => "It was left as it is. Upgrade eddy.",
            Self::UnknownId(_) => "`eddy last` and `eddy search` show ids.",
            Self::AmbiguousId { .. } => "Give more of the id.",
            Self::Unreadable { .. } => {
                "eddy reads Cascade's .pb files and transcripts, and the logs of the agents that `eddy doctor` lists."
            }
        }
    }

    /// For `map_err`: names the path of an I/O error.
    pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::DamagedArchive(cause.to_string())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(error),
            _ => Self::Archive(error),
        }
    }
}
