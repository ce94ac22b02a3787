//! What `fix` answers with.

use eddy_archive::Summary;
use eddy_shell::StepOutcome;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::Kind;

use crate::work::id_only;

/// The answer to [`Memory::fix`](crate::Memory::fix).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Fixes {
    /// The line of the question that was looked for.
    pub error: String,
    /// The commands that failed with it: those that passed later first, and then the newest.
    pub cases: Vec<Case>,
    /// Whether there are more cases beyond the limit.
    pub more: bool,
    /// If there is no case: where it was pasted, or printed by something that did not fail.
    pub mentions: Vec<Mention>,
    /// If there is no case: other errors, which only share words with it.
    pub similar: Vec<Mention>,
}

/// A command that failed with the error, and what followed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The conversation that it failed in.
    #[serde(flatten)]
    pub summary: Summary,
    /// The error as it was printed there.
    pub line: String,
    /// The first run that failed so, or that read the error from a log.
    pub failure: CaseStep,
    /// How many runs failed so before it passed.
    pub times: usize,
    /// The next run that passed; `None` if there is none.
    pub passed: Option<CaseStep>,
    /// The edits and commands between the last failure and the pass that were not undone.
    pub cure: Vec<CaseStep>,
    /// The others since the first failure: they failed, were undone, or did not end the error.
    pub attempts: Vec<CaseStep>,
    /// How many edits and commands are left out, from the middle of a long list.
    pub omitted: usize,
}

/// A command or an edit.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CaseStep {
    /// Its conversation; in JSON, its `id`.
    #[serde(rename = "id", serialize_with = "id_only")]
    pub conversation: Summary,
    /// Its number there.
    pub step: u32,
    /// When it was done.
    pub at: Option<Timestamp>,
    /// What was done.
    #[serde(flatten)]
    pub detail: Detail,
    /// What became of it.
    pub outcome: StepOutcome,
}

/// What a [`CaseStep`] did.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Detail {
    /// Ran a command.
    Command {
        /// The command line.
        command: String,
        /// The recorded exit code.
        exit_code: Option<i32>,
    },
    /// Changed a file.
    Edit {
        /// The file.
        path: String,
        /// A unified diff.
        diff: String,
    },
}

/// A line in a step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mention {
    /// The conversation.
    #[serde(flatten)]
    pub summary: Summary,
    /// The step's number.
    pub step: u32,
    /// The step's kind.
    pub kind: Kind,
    /// The line.
    pub line: String,
}
