//! What ends the server, and what ends only one call.

use std::error::Error as _;
use std::io;

use rmcp::service::ServerInitializeError;

/// Why the server stopped before the client hung up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused what the server needs to run.
    #[error("cannot run the MCP server")]
    Runtime(#[from] io::Error),
    /// The client did not open the connection as the protocol asks.
    #[error("the MCP handshake failed")]
    Handshake(#[source] Box<ServerInitializeError>),
}

/// Why one call has no answer, in words that let the model try again.
#[derive(Debug)]
pub(crate) struct Refusal(pub String);

impl From<eddy::Error> for Refusal {
    fn from(error: eddy::Error) -> Self {
        use eddy::ArchiveError::{AmbiguousId, UnknownId};
        use eddy::Error::Archive;
        Self(match &error {
            Archive(UnknownId(_)) => format!("{error}. `recall` shows ids."),
            // The error lists the ids, which may be of other projects.
            Archive(AmbiguousId { .. }) => "Several ids start so. Give more of the id.".to_owned(),
            _ => {
                let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
                format!("{error}{cause}. {}", error.hint())
            }
        })
    }
}

impl From<eddy_briefing::Error> for Refusal {
    fn from(error: eddy_briefing::Error) -> Self {
        eddy::Error::from(error).into()
    }
}

impl From<eddy::ArchiveError> for Refusal {
    fn from(error: eddy::ArchiveError) -> Self {
        eddy::Error::from(error).into()
    }
}

impl From<eddy::MemoryError> for Refusal {
    fn from(error: eddy::MemoryError) -> Self {
        eddy::Error::from(error).into()
    }
}
