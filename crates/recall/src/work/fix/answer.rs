//! What `fix` answers with.

use eddy_archive::Summary;
use eddy_shell::StepOutcome;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::Kind;

use crate::work::{Quote, id_only};

/// The answer to [`Memory::fix`](crate::Memory::fix).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Fixes {
    /// The line of the question that was looked for.
    pub error: String,
    /// The times that it was met: verified cures first, and then the newest.
    pub cases: Vec<Case>,
    /// Whether there are more cases beyond the limit.
    pub more: bool,
    /// If there is no case: where it stands in a text, with nothing done about it.
    pub mentions: Vec<Mention>,
    /// If there is no case: other errors, which only share words with it.
    pub similar: Vec<Mention>,
}

/// A command that failed with the error, or a report of it, and what followed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The conversation that it failed in.
    #[serde(flatten)]
    pub summary: Summary,
    /// The error as it was printed there.
    pub line: String,
    /// The first run that failed so, or the prompt or output that first showed the error.
    pub failure: CaseStep,
    /// How often it came up before it ended so.
    pub times: usize,
    /// Whether it was only pasted or read, so that no command of the conversation failed with it.
    pub reported: bool,
    /// What shows that it ended.
    pub evidence: Evidence,
    /// What the agent said about its cause or its cure.
    pub explanation: Option<Quote>,
    /// The next run that passed; `None` if there is none.
    pub passed: Option<CaseStep>,
    /// If none did: another command that passed in its place. If one did after a wrong call: the
    /// first right one, where that failed for another reason.
    pub continued: Option<CaseStep>,
    /// Whether that run has other words or another folder than the one that failed.
    pub changed_command: bool,
    /// The edits and commands that were not undone, from the last sight of the error to that run.
    /// After a report, those that answered it.
    pub cure: Vec<CaseStep>,
    /// The others since the first failure: they failed, were undone, or did not end the error.
    pub attempts: Vec<CaseStep>,
    /// How many edits and commands are left out, from the middle of a long list.
    pub omitted: usize,
}

/// What shows that an error ended. It serializes as its lower-case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The work that failed has passed since.
    Verified,
    /// It has not, but another command passed in its place, or got past the error.
    Continued,
    /// Nothing does.
    Unverified,
}

/// A command, an edit, or the step that reported an error.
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
    /// How much it has in common with the error and the agent's explanation; 0 for nothing.
    #[serde(skip)]
    pub relevance: u32,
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
    /// Reported the error in a prompt.
    Prompt,
    /// Called a tool, whose result held the error.
    Tool {
        /// The tool's name.
        name: String,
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
