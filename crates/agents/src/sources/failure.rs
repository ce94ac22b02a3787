//! Why a source could not be read.

use std::error::Error as _;
use std::io;
use std::path::{Path, PathBuf};

use trajectory_format::Error;

/// Why a source could not be read. A [`FileError`] also says which one it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
#[non_exhaustive]
pub enum Failure {
    /// Its seal does not hold.
    Authentication,
    /// Its content is at fault, so it need not be tried again until it changes.
    Malformed(String),
    /// It may work the next time.
    Transient(String),
}

/// A [`Failure`], with the file, folder or store that it is about.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// Which one.
    pub path: PathBuf,
    /// Why not.
    pub source: Failure,
}

impl Failure {
    pub(crate) fn at(self, path: impl AsRef<Path>) -> FileError {
        FileError { path: path.as_ref().to_owned(), source: self }
    }

    /// A clause for the user.
    pub fn reason(&self) -> &str {
        match self {
            Self::Authentication => {
                "it failed authentication: it is cut short, altered, or sealed with another key"
            }
            Self::Malformed(reason) | Self::Transient(reason) => reason,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let reason = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
        match error {
            Error::File(error) => error.source.into(),
            Error::Authentication => Self::Authentication,
            // An error without the system's code comes from a decoder.
            Error::Io(cause) if cause.raw_os_error().is_some() => Self::Transient(reason),
            Error::Sqlite(_) => Self::Transient(reason),
            _ => Self::Malformed(reason),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Error::Io(error).into()
    }
}
