//! What is wrong in a file.

use serde::Serialize;

/// What could be read from a file, with what is wrong in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// All that made sense.
    pub value: T,
    /// What did not, or may not work as its author meant.
    pub flaws: Vec<Flaw>,
}

/// Something wrong in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Flaw {
    /// The sort of thing that is wrong.
    pub kind: FlawKind,
    /// The line, from 1, if the flaw has one.
    pub line: Option<usize>,
    /// The cause, in words.
    pub message: String,
}

/// The sorts of [`Flaw`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FlawKind {
    /// The file cannot be read at all.
    Unreadable,
    /// An entry lacks something, or has a value of the wrong type.
    Invalid,
    /// Syntax that the agent is not known to accept.
    Doubtful,
    /// The file is, or may be, over one of the [`limits`](crate::limits).
    OverCap,
    /// Another file takes precedence.
    Shadowed,
    /// A rule's trigger is missing or unknown, or lacks what it needs.
    BadTrigger,
    /// `${env:…}` or `${file:…}` names nothing.
    UnsetVariable,
    /// A hook waits for an event that the agent does not have.
    UnknownEvent,
    /// Cascade's MCP file starts with a byte order mark.
    Bom,
}

impl Flaw {
    pub(crate) fn new(kind: FlawKind, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { kind, line, message: message.into() }
    }

    pub(super) fn json_extension(line: usize) -> Self {
        let message = "the agent is not known to accept comments or trailing commas in this file";
        Self::new(FlawKind::Doubtful, Some(line), message)
    }
}
