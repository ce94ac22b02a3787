//! The kinds of item that a checkpoint holds.

use eddy_shell::Job;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::Change;

/// The most items of one kind that a checkpoint holds. The latest are kept.
pub(crate) const MAX_ITEMS: usize = 40;

/// The longest line of a command's output that is kept, in bytes.
pub(crate) const MAX_LINE: usize = 160;

/// Adds `item`, and drops the oldest one if there are more than [`MAX_ITEMS`].
pub(crate) fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    if items.len() >= MAX_ITEMS {
        items.remove(0);
    }
    items.push(item);
}

/// Whole sentences or a to-do item, as they were written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quote {
    /// The words, on one line.
    pub text: String,
    /// The number of the step.
    pub step: usize,
    /// The words are a summariser's, and the step does not bear them out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
}

impl Quote {
    pub(crate) fn new(text: &str, step: usize) -> Self {
        Self { text: text.to_owned(), step, inferred: false }
    }
}

/// A choice that was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// What was chosen.
    #[serde(flatten)]
    pub quote: Quote,
    /// Who chose.
    #[serde(default)]
    pub by: Decider,
    /// The agent's question, if the user picked one of its answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

/// Who made a [`Decision`], from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decider {
    /// The agent, in its closing words.
    #[default]
    Agent,
    /// The agent, in a commit message.
    Commit,
    /// The user.
    User,
}

/// A check whose last run failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The command.
    pub command: String,
    /// The step of its last run.
    pub step: usize,
    /// When that was.
    pub at: Option<Timestamp>,
    /// `None` where only the output shows the failure, as behind `| tail`.
    pub exit_code: Option<i32>,
    /// The line of its output that best says why.
    pub line: String,
    /// How many runs in a row failed.
    pub runs: u32,
    /// What happened afterwards.
    pub since: Option<Since>,
    /// The agent's claim, right after this run, that the tests pass.
    pub claim: Option<Quote>,
    pub(crate) jobs: Vec<Job>,
}

/// What happened after a [`Failure`] without settling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Since {
    /// Files were edited.
    Edited,
    /// A part of the same check passed.
    PartPassed,
    /// It was run again, and no result is on record.
    Unrecorded,
}

/// A check that passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    /// The command, without what stood around it in its line.
    pub command: String,
    /// The step of its last run.
    pub step: usize,
    /// When that was.
    pub at: Option<Timestamp>,
    /// Whether files were edited afterwards.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited_since: bool,
    pub(crate) jobs: Vec<Job>,
}

/// A failure for which the code was not at fault: the command then worked with no file edited, or
/// the agent named another cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Workaround {
    /// The command that failed.
    pub command: String,
    /// Its step.
    pub step: usize,
    /// The line of its output that best says why.
    pub line: String,
    /// What helped.
    pub remedy: Remedy,
    /// What the agent said on seeing the failure.
    pub explanation: Option<String>,
}

/// What made a failed command work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// It was run again. Something that the log does not show had changed, such as a permission.
    Retry,
    /// This command was run before it.
    First(String),
    /// This command was run in its place.
    Instead(String),
    /// None is on record. The agent put the failure down to something outside the code.
    Unknown,
}

/// A commit that a conversation made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// The start of its hash; empty if the log does not show it.
    pub hash: String,
    /// The first line of its message; empty if the log does not show it.
    pub subject: String,
    /// The step that made it.
    pub step: usize,
}

/// A pull request that a conversation opened or worked on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullRequest {
    /// Its number.
    pub number: u64,
    /// Its repository as `owner/name`, if the log shows its address.
    pub repository: Option<String>,
    /// The step that last named it.
    pub step: usize,
    /// Whether the conversation shows that it was merged.
    pub merged: bool,
    /// Whether the conversation closed it without a merge.
    pub closed: bool,
}

/// What became of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileChange {
    /// Relative to the checkout, if it lies there.
    pub path: String,
    /// The sum of all edits.
    pub change: Change,
    /// The step of the last edit.
    pub step: usize,
}

/// Where a conversation stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stop {
    /// In which way.
    pub ending: Ending,
    /// The words or error that show it.
    pub quote: Quote,
}

/// The ways in which a conversation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The agent had the last word. The quote is the start of that reply.
    Replied,
    /// The edits of the last turn were rejected or only proposed. The quote is the request.
    NotApplied,
    /// The agent was still at work. The quote is the last thing that it said, or the request.
    Interrupted,
    /// Nothing followed the quoted prompt.
    Unanswered,
    /// The quoted error ended it.
    Error,
}
