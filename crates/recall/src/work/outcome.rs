//! What became of a step.

use std::fmt;

use serde::{Serialize, Serializer};
use trajectory_format::{Body, Change, Status, Step, Verdict};

/// What became of a step, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The user kept the edit.
    Accepted,
    /// The edit was written, and the source records no answer to it.
    Applied,
    /// It ran to its end; a command exited with 0.
    Succeeded,
    /// No end is recorded.
    Unfinished,
    /// The command exited with an error, or the tool could not do it.
    Failed,
    /// It was refused, skipped or stopped.
    Canceled,
    /// The user undid or refused the edit.
    Rejected,
    /// The edit was only suggested.
    Proposed,
    /// It was taken back, or lies on a branch that the conversation did not follow.
    Reverted,
}

impl Outcome {
    /// Judges any step.
    pub fn of(step: &Step) -> Self {
        match (&step.body, step.status) {
            (Body::Edit(edit), _) if edit.verdict == Some(Verdict::Rejected) => Self::Rejected,
            (_, Status::Canceled) => Self::Canceled,
            (_, Status::Failed) => Self::Failed,
            _ if !step.stands() => Self::Reverted,
            (Body::Edit(edit), _) if edit.verdict == Some(Verdict::Accepted) => Self::Accepted,
            (Body::Edit(edit), _) if edit.change == Change::Proposed => Self::Proposed,
            (Body::Command(run), _) => match run.exit_code {
                Some(0) => Self::Succeeded,
                Some(_) => Self::Failed,
                None => Self::Unfinished,
            },
            (_, Status::Running) => Self::Unfinished,
            (Body::Edit(_), _) => Self::Applied,
            _ => Self::Succeeded,
        }
    }

    /// The lower-case name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Applied => "applied",
            Self::Succeeded => "succeeded",
            Self::Unfinished => "unfinished",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
            Self::Rejected => "rejected",
            Self::Proposed => "proposed",
            Self::Reverted => "reverted",
        }
    }

    /// Whether the step is known to have done its work, and was not undone.
    pub fn took_effect(self) -> bool {
        matches!(self, Self::Accepted | Self::Applied | Self::Succeeded)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
