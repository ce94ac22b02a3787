use camino::Utf8PathBuf;

use crate::Error;

/// What a [`Plan`](crate::Plan) does about one piece.
#[derive(Debug, Clone)]
pub struct Step {
    /// The file, by the name it was given.
    pub path: Utf8PathBuf,
    /// The piece in a few words, such as `hook pre_user_prompt`.
    pub what: String,
    /// What is done.
    pub action: Action,
    /// Why the agent may not load the piece all the same.
    pub warning: Option<String>,
}

/// What is done about a piece.
#[derive(Debug, Clone)]
pub enum Action {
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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// As wanted.
    Current,
    /// Present, but not as wanted.
    Stale,
    /// Absent.
    Missing,
    /// Something that the user must mend stands in the way.
    Blocked,
}

impl State {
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

impl Step {
    /// How the piece stands.
    pub fn state(&self) -> State {
        match self.action {
            Action::Keep => State::Current,
            Action::Add => State::Missing,
            Action::Update | Action::Remove | Action::Skip(Error::Edited) => State::Stale,
            Action::Skip(_) => State::Blocked,
        }
    }

    /// Whether the step changes its file.
    pub fn writes(&self) -> bool {
        matches!(self.action, Action::Add | Action::Update | Action::Remove)
    }
}
