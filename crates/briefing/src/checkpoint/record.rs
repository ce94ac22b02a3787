//! What one conversation leaves for the next.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::Agent;

use super::items::{
    Commit, Decision, Failure, FileChange, Pass, PullRequest, Quote, Stop, Workaround,
};

/// Rises whenever the rules would make another checkpoint of the same conversation.
pub const RULES_VERSION: u32 = 10 + 1000 * eddy_shell::VERSION;

/// The evidence that one conversation holds. Every list is in the order of its steps, and bounded.
/// Which of it still stands is decided with the later conversations in view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The [`RULES_VERSION`] that made it.
    pub rules: u32,
    /// The conversation's id.
    pub id: String,
    /// Who the user talked to.
    pub agent: Agent,
    /// The title that the agent gave it, else the first request.
    pub title: String,
    /// The git branch that it ended on.
    pub branch: Option<String>,
    /// The step that last began a new branch.
    pub branched: Option<usize>,
    /// When the conversation last moved on.
    pub updated: Option<Timestamp>,
    /// The user's requests that name a subject, and the titles of plans.
    pub asked: Vec<Quote>,
    /// The start of the user's last prompt before the [`stop`](Self::stop).
    pub last_request: Option<Quote>,
    /// The user's sentences that are worded to last.
    pub instructions: Vec<Quote>,
    /// The user's sentences that cut into the agent's work to correct how it was done.
    pub corrections: Vec<Quote>,
    /// The user's other prohibitions, which hold for this conversation only. Where the user never
    /// spoke, the rules and prohibitions of the program that sent the prompts.
    pub limits: Vec<Quote>,
    /// The user's sentences with a short order, which is a rule if other conversations repeat it.
    pub orders: Vec<Quote>,
    /// The user's sentences that may take back a rule or a decision.
    pub permissions: Vec<Quote>,
    /// What the agent wrote into its own memory as a lesson.
    pub lessons: Vec<Quote>,
    /// Choices that were made.
    pub decisions: Vec<Decision>,
    /// The step of the last plan in prose.
    pub plan: Option<usize>,
    /// The items of the to-do list that are still open.
    pub todos: Vec<Quote>,
    /// To-do items that were ticked off.
    pub finished: Vec<Quote>,
    /// What the closing words say is left to do.
    pub remaining: Vec<Quote>,
    /// The agent's questions that got no answer.
    pub questions: Vec<Quote>,
    /// The start of the agent's closing words in each turn.
    pub answers: Vec<Quote>,
    /// Checks whose last run failed.
    pub failures: Vec<Failure>,
    /// Checks that passed.
    pub passes: Vec<Pass>,
    /// Commands that failed and then worked with no file edited.
    pub workarounds: Vec<Workaround>,
    /// Commands that did something and passed, each with the step of its last run.
    pub successes: Vec<Quote>,
    /// The commits that it made.
    pub commits: Vec<Commit>,
    /// The pull requests that it opened or worked on.
    pub pull_requests: Vec<PullRequest>,
    /// Files whose changes were kept.
    pub files: Vec<FileChange>,
    /// Where it stopped.
    pub stop: Option<Stop>,
    /// The terms that it is about, each with how often it came up.
    pub topics: BTreeMap<String, u16>,
    /// The texts of earlier items that a summariser found to be overtaken.
    pub retired: Vec<String>,
    /// Whether a program sent all its prompts.
    pub scripted: bool,
    /// Whether it is a sub-agent's log, or a script's that changed nothing in the project.
    pub delegated: bool,
    /// Whether a summariser has added its items.
    pub summarized: bool,
}

impl Checkpoint {
    /// The request that was being worked on when `quote` was said, other than that itself.
    pub(crate) fn request_around(&self, quote: &Quote) -> Option<&str> {
        let earlier = self
            .asked
            .iter()
            .rfind(|asked| asked.step <= quote.step && asked.text != quote.text)?;
        Some(if self.asked[0] == *earlier { &self.title } else { &earlier.text })
    }

    /// Whether it left edits, commits or pull requests.
    pub(crate) fn changed_something(&self) -> bool {
        !(self.files.is_empty() && self.commits.is_empty() && self.pull_requests.is_empty())
    }
}
