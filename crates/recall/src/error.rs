//! What can go wrong, and what to do about it.

use std::io;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The archive could not do it.
    #[error(transparent)]
    Archive(#[from] eddy_archive::Error),
    /// The index could not be built or read.
    #[error("cannot use the search index")]
    Index(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// A line was asked about that the file does not have, or the file cannot be read.
    #[error("there is no line {line} in {path}")]
    NoLine {
        /// The file.
        path: String,
        /// The line's number.
        line: usize,
    },
    /// Neither git nor any conversation knows this commit.
    #[error("found no commit `{0}`")]
    UnknownCommit(String),
    /// The sentence model could not be opened or run.
    #[error(transparent)]
    Model(Arc<eddy_embed::Error>),
}

impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Self {
        Self::Index(error.into())
    }
}

impl From<eddy_embed::Error> for Error {
    fn from(error: eddy_embed::Error) -> Self {
        Self::Model(Arc::new(error))
    }
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Archive(error) => error.hint(),
            Self::NoLine { .. } => {
                "Name a line of the file as it is on this machine, counted from 1."
            }
            Self::UnknownCommit(_) => {
                "Ask from inside its repository, or name that as the project."
            }
            Self::Index(_) => {
                "Check the folder's permissions and the free space on its disk, then run the command again."
            }
            Self::Model(_) => {
                "Run `eddy model get` to download a model again, or correct the setting `model`."
            }
        }
    }

    /// For `map_err`: names the path of an I/O error.
    pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| eddy_archive::Error::Io { path: Utf8PathBuf::from(path), source }.into()
    }
}
