//! What can go wrong, and what to do about it.

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. [`hint`](Self::hint) says what the user can do next.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong.
    #[error("{message}")]
    Settings {
        /// What is wrong, and where.
        message: String,
        /// What to try next.
        hint: String,
    },
    /// A relative path was given, and the environment has no current folder.
    #[error("the current folder is gone, or its path is not UTF-8")]
    NoCurrentDir,
    /// The archive or its index failed.
    #[error(transparent)]
    Memory(#[from] eddy_recall::Error),
    /// A brief could not be made, or a team's files could not be used.
    #[error(transparent)]
    Briefing(#[from] eddy_briefing::Error),
    /// The files that hooks keep could not be used.
    #[error(transparent)]
    Capture(#[from] eddy_capture::Error),
}

impl Error {
    /// What the user can do next.
    pub fn hint(&self) -> &str {
        match self {
            Self::Settings { hint, .. } => hint,
            Self::NoCurrentDir => "Change to another folder.",
            Self::Memory(error) => error.hint(),
            Self::Briefing(error) => error.hint(),
            Self::Capture(_) => {
                "Check the data folder's permissions and the free space on its disk."
            }
        }
    }
}
