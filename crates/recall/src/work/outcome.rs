//! What became of a step.

use std::fmt;

use serde::{Serialize, Serializer};
use trajectory_format::{Body, Change, Status, Step, Verdict};

use super::invocation;
use super::shell::line::{self, Then};
use super::shell::output::{self, Reading};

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
            (Body::Command(run), _) => match (trusted_exit_code(step), run.exit_code) {
                (Some(0), _) => Self::Succeeded,
                (Some(_), _) => Self::Failed,
                (None, Some(_)) if reports_failure(&run.output) => Self::Failed,
                (None, _) => Self::Unfinished,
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

/// A command's exit code, unless it was stopped, or a 0 does not mean that its work succeeded.
pub(crate) fn trusted_exit_code(step: &Step) -> Option<i32> {
    let Body::Command(run) = &step.body else { return None };
    run.exit_code.filter(|&code| match step.status {
        Status::Canceled => false,
        _ if code != 0 => true,
        Status::Running | Status::Failed => false,
        Status::Done | Status::Cleared => {
            let parts = line::parse(&run.command);
            let in_background = parts.last().is_some_and(|last| last.then != Then::End);
            !(in_background
                || (invocation::hides_exit_code(&parts) && reports_failure(&run.output)))
        }
    })
}

fn reports_failure(output: &str) -> bool {
    matches!(output::read(output), Reading::FailedTests | Reading::Errors)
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
