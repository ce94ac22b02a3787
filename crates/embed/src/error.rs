//! Why a model cannot be used.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One of its files is missing or damaged, or is of a kind of model that is not supported.
    #[error("cannot use the model's file {path}")]
    File {
        /// Which file.
        path: Utf8PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },
    /// The system refused a thread.
    #[error("cannot start a thread for the model")]
    Thread(#[source] io::Error),
}

impl Error {
    /// For `map_err`: names the file.
    pub(crate) fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

/// An error in a file's content.
pub(crate) fn invalid(problem: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}
