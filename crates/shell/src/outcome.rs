//! What became of a step of any kind.

use serde::Serialize;
use trajectory_format::{Body, Change, Status, Step, Verdict as Answer};

use crate::Verdict;

/// What became of a step. It serializes as its lower-case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepOutcome {
    /// The user kept the edit.
    Accepted,
    /// The edit was written, and the source records no answer to it.
    Applied,
    /// The step ran to its end. A command's verdict is [`Verdict::Passed`].
    Succeeded,
    /// No end is recorded. A command's verdict is [`Verdict::Unknown`].
    Unfinished,
    /// The command failed, or the tool could not do it.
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

impl StepOutcome {
    /// Judges a step. Having been refused or having failed to run says more than having been
    /// taken back.
    pub fn of(step: &Step) -> Self {
        match Self::as_it_ended(step) {
            ended @ Self::Rejected => ended,
            ended if step.stands() || matches!(step.status, Status::Canceled | Status::Failed) => {
                ended
            }
            _ => Self::Reverted,
        }
    }

    /// Judges a step whether or not it was taken back later.
    pub fn as_it_ended(step: &Step) -> Self {
        if let Some(verdict) = Verdict::of(step) {
            return verdict.into();
        }
        match (&step.body, step.status) {
            (Body::Edit(edit), _) if edit.verdict == Some(Answer::Rejected) => Self::Rejected,
            (_, Status::Canceled) => Self::Canceled,
            (_, Status::Failed) => Self::Failed,
            (Body::Edit(edit), _) if edit.verdict == Some(Answer::Accepted) => Self::Accepted,
            (Body::Edit(edit), _) if edit.change == Change::Proposed => Self::Proposed,
            (_, Status::Running) => Self::Unfinished,
            (Body::Edit(_), _) => Self::Applied,
            _ => Self::Succeeded,
        }
    }

    /// Whether the step is known to have done its work, and was not undone.
    pub fn took_effect(self) -> bool {
        matches!(self, Self::Accepted | Self::Applied | Self::Succeeded)
    }
}

impl From<Verdict> for StepOutcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Succeeded,
            Verdict::Failed => Self::Failed,
            Verdict::Canceled => Self::Canceled,
            Verdict::Unknown => Self::Unfinished,
        }
    }
}
