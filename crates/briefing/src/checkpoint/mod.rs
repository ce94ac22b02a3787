//! What one conversation leaves for the next, found by rule.

pub(crate) mod claims;
pub(crate) mod decisions;
mod files;
pub(crate) mod instructions;
pub(crate) mod ledger;
pub(crate) mod loose_ends;
pub(crate) mod turns;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::{Agent, Change, Conversation};

pub use self::ledger::{Failure, Pass, Since};
use self::turns::Turn;
use crate::text::clip;
use crate::text::path::Site;

/// Rises whenever the rules would make another checkpoint of the same conversation.
pub const RULES_VERSION: u32 = 2 + eddy_shell::VERSION;

/// The most items of one kind that a checkpoint holds. The latest are kept.
pub(crate) const MAX_ITEMS: usize = 40;

/// What one conversation leaves for the next. Every list is in the order of its steps.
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
    /// The conversation's heading.
    pub title: String,
    /// The git branch.
    pub branch: Option<String>,
    /// When the conversation last moved on.
    pub updated: Option<Timestamp>,
    /// The user's requests.
    pub asked: Vec<Quote>,
    /// The user's instructions that were not withdrawn.
    pub instructions: Vec<Quote>,
    /// The user's sentences that may withdraw an instruction of an earlier conversation.
    pub permissions: Vec<Quote>,
    /// Choices that were made, and causes that were found.
    pub decisions: Vec<Quote>,
    /// Work that is still to do.
    pub todos: Vec<Quote>,
    /// To-do items that were ticked off.
    pub finished: Vec<Quote>,
    /// Questions that nobody answered.
    pub questions: Vec<Quote>,
    /// Commands whose last run failed.
    pub failures: Vec<Failure>,
    /// Commands whose last run passed.
    pub passes: Vec<Pass>,
    /// Files whose changes were kept.
    pub files: Vec<FileChange>,
    /// Where it stopped.
    pub stop: Option<Stop>,
    /// Whether the user never spoke, as in a sub-agent's log.
    pub delegated: bool,
    /// Whether a summariser has added its items.
    pub summarized: bool,
}

impl Checkpoint {
    /// Applies the rules. Paths are given relative to `root`, the top of the checkout that the
    /// conversation was held in.
    pub fn of(conversation: &Conversation, root: &str) -> Self {
        let site = Site::new(root, conversation.project.as_deref().unwrap_or(root));
        let turns = Turn::all_of(conversation);
        let ledger = ledger::of(&turns, &site);
        let (instructions, permissions) = instructions::of(&turns);
        let (todos, finished) = loose_ends::todos(&turns);
        let last_step = || conversation.steps.iter().rev().find_map(|step| step.at);
        Self {
            rules: RULES_VERSION,
            id: conversation.id.clone(),
            agent: conversation.agent.clone(),
            title: clip(&conversation.heading(), 120),
            branch: conversation.branch.clone(),
            updated: conversation.updated.or_else(last_step).or(conversation.started),
            asked: loose_ends::requests(&turns, &instructions),
            decisions: latest(decisions::of(&turns, &instructions, &ledger.failures)),
            instructions: latest(instructions),
            permissions: latest(permissions),
            todos: latest(todos),
            finished: latest(finished),
            questions: latest(loose_ends::questions(&turns)),
            files: files::of(&turns, &site),
            stop: loose_ends::stop(&turns, &ledger.failures),
            failures: latest(ledger.failures),
            passes: latest(ledger.passes),
            delegated: turns.iter().all(|turn| turn.prompt().is_none()),
            summarized: false,
        }
    }
}

/// A whole sentence or to-do item, as it was written.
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
    /// The sentence or error that shows it.
    pub quote: Quote,
}

/// The ways in which a conversation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The agent had the last word. The quote is from that reply.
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

fn latest<T>(mut items: Vec<T>) -> Vec<T> {
    items.split_off(items.len().saturating_sub(MAX_ITEMS))
}
