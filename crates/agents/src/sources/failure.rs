//! Why a source could not be read.

use std::error::Error as _;
use std::io;

use trajectory_format::Error;

/// Why a source could not be read. The caller knows which one it was, and should say so.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
pub enum Failure {
    /// Its seal does not hold.
    Authentication,
    /// Its content is at fault, so it need not be tried again until it changes.
    Malformed(String),
    /// It may work the next time.
    Passing(String),
}

impl Failure {
    /// A clause for the user.
    pub fn reason(&self) -> &str {
        match self {
            Self::Authentication => {
                "it failed authentication: it is cut short, altered, or sealed with another key"
            }
            Self::Malformed(reason) | Self::Passing(reason) => reason,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let reason = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
        match error {
            Error::Authentication => Self::Authentication,
            // An error without the system's code comes from a decoder.
            Error::Io(cause) if cause.raw_os_error().is_some() => Self::Passing(reason),
            Error::Sqlite(_) => Self::Passing(reason),
            _ => Self::Malformed(reason),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Error::Io(error).into()
    }
}
