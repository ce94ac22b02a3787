//! What can go wrong with one file.

use std::io;
use std::sync::Arc;

use crate::limit::SizeLimit;

/// Why a file cannot be read or edited. The [`Change`](crate::Change) that carries it names the
/// file. No message quotes a value from the file.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(Arc<io::Error>),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than 64 MiB")]
    TooLarge,
    #[error("line {line}: the text is not UTF-8, or holds a NUL; save the file as UTF-8")]
    NotUtf8 { line: usize },
    #[error("line {line}: {cause}")]
    Malformed { line: usize, cause: String },
    #[error("{size} {} with this text in it, over the limit of {}", limit.unit(), limit.max())]
    OverLimit { limit: SizeLimit, size: usize },
    #[error("something else already has this name")]
    Foreign,
    #[error("it was edited after it was installed")]
    Edited,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it has other hard links, which an atomic write would cut off")]
    HardLinked,
    #[error("another program changed it meanwhile")]
    ChangedMeanwhile,
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
