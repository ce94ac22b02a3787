//! Why a source could not be read.

use std::io;

/// Why a source could not be read. The caller knows which file it was, and should say so.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The seal does not hold.
    #[error("failed authentication: it is cut short, altered or sealed with another key")]
    Authentication,
    /// The file opens, but what it holds is not what was expected.
    #[error("opens but does not decode: {0}")]
    Decode(String),
    /// The source is past one of the stated limits.
    #[error("too large: more than {limit} {unit}")]
    TooLarge {
        /// The most that is read.
        limit: u64,
        /// What is counted.
        unit: &'static str,
    },
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The store has no such session, or hides it.
    #[cfg(feature = "sqlite")]
    #[error("no session {0:?} in the store")]
    NoSession(String),
    /// SQLite could not read the store.
    #[cfg(feature = "sqlite")]
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}
