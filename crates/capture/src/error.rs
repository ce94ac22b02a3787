//! What can go wrong with the files.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read or write the data folder, or to start the background process.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder is out of reach.
    #[error("cannot access {}: {cause}", path.display())]
    Io {
        /// Which one.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// Another process holds the lock for longer than any step of ours takes.
    #[error("another process keeps {} locked", path.display())]
    Busy {
        /// The lock file.
        path: PathBuf,
    },
    /// The background process did not start.
    #[error("cannot start the background process: {0}")]
    Launch(io::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Adds the path to an I/O error.
pub(crate) trait At<T>: Sized {
    fn at(self, path: &Path) -> Result<T>;

    /// As [`At::at`], but a missing file is `None`.
    fn if_found_at(self, path: &Path) -> Result<Option<T>>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }

    fn if_found_at(self, path: &Path) -> Result<Option<T>> {
        match self {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.at(path).map(Some),
        }
    }
}
