//! What a plan reports.

use std::fmt;

use camino::Utf8PathBuf;

use crate::error::Error;

/// What a [`Plan`](crate::Plan) does about one piece.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// The file, by the name it was given.
    pub path: Utf8PathBuf,
    /// Which piece it is.
    pub subject: Subject,
    /// What is done.
    pub kind: ChangeKind,
    /// Why the piece may not be loaded all the same.
    pub warning: Option<String>,
}

/// Which piece a [`Change`] is about. It displays as a few words, such as `hook Stop`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// An MCP server.
    Server {
        /// Its key.
        name: String,
    },
    /// A hook.
    Hook {
        /// The event that it waits for.
        event: String,
    },
    /// A marked block.
    Block,
    /// A file of the tool's own.
    File {
        /// What the tool called it.
        label: String,
    },
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server { name } => write!(f, "MCP server {name}"),
            Self::Hook { event } => write!(f, "hook {event}"),
            Self::Block => f.write_str("rule block"),
            Self::File { label } => f.write_str(label),
        }
    }
}

/// What is done about a piece.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is in place.
    Keep,
    /// It is missing.
    Add,
    /// Another version is in place.
    Update,
    /// It is no longer wanted.
    Remove,
    /// The file is left alone, for this reason.
    Skip(Error),
}

/// How a piece stands before its plan is applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PieceState {
    /// As wanted.
    Current,
    /// Present, but not as wanted.
    Stale,
    /// Absent.
    Missing,
    /// Something that the user must mend stands in the way.
    Blocked,
}

impl PieceState {
    /// The state's name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::Stale => "stale",
            Self::Missing => "missing",
            Self::Blocked => "blocked",
        }
    }
}

impl fmt::Display for PieceState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Change {
    /// How the piece stands.
    pub fn state(&self) -> PieceState {
        match self.kind {
            ChangeKind::Keep => PieceState::Current,
            ChangeKind::Add => PieceState::Missing,
            ChangeKind::Update | ChangeKind::Remove | ChangeKind::Skip(Error::Edited) => {
                PieceState::Stale
            }
            ChangeKind::Skip(_) => PieceState::Blocked,
        }
    }

    /// Whether the change changes its file.
    pub fn writes(&self) -> bool {
        matches!(self.kind, ChangeKind::Add | ChangeKind::Update | ChangeKind::Remove)
    }
}
