//! What ends the server, and what ends only one call.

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

impl Refusal {
    fn explained(error: &dyn std::error::Error, hint: &str) -> Self {
        let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
        Self(format!("{error}{cause}. {hint}"))
    }
}

impl From<eddy_briefing::Error> for Refusal {
    fn from(error: eddy_briefing::Error) -> Self {
        Self::explained(&error, error.hint())
    }
}

impl From<eddy_recall::Error> for Refusal {
    fn from(error: eddy_recall::Error) -> Self {
        let hint = match error {
            eddy_recall::Error::UnknownId(_) => "`recall` shows ids.",
            _ => error.hint(),
        };
        Self::explained(&error, hint)
    }
}
