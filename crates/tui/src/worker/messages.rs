//! What the screen asks of the archive, and what it gets back.

use camino::Utf8PathBuf;
use eddy::{Match, Summary};
use eddy_archive::Key;
use eddy_view::Entry;
use jiff::Timestamp;
use jiff::civil::Date;
use trajectory_format::Agent;

use crate::filters::Filters;
use crate::outline::Outline;

pub enum Request {
    /// It replaces any earlier one that is still waiting.
    Search(Search),
    Facets,
    /// A conversation's outline. It replaces any earlier one.
    Preview(Summary),
    /// A conversation's outline and steps, those around `step` first.
    Open {
        summary: Summary,
        words: String,
        step: usize,
    },
    /// Ends the work on an [`Open`](Self::Open).
    Close(Key),
    Resume(Summary),
    Handoff(Summary),
    /// A catch-up has ended. `is_behind` tells that it could not write.
    Reopen {
        is_behind: bool,
    },
}

pub enum Response {
    Listing(Search, Listing),
    Facets(Facets),
    Preview(Key, Outline),
    Batch(Batch),
    Resume(Resume),
    Handoff(String),
    /// What went wrong, in words for the user.
    Failed(String),
}

/// Without words, it asks for the latest conversations.
#[derive(Clone, PartialEq)]
pub struct Search {
    pub words: String,
    pub filters: Filters,
    /// How many hits are wanted.
    pub limit: usize,
}

#[derive(Default)]
pub struct Listing {
    pub rows: Vec<Row>,
    /// Whether there are hits beyond the limit.
    pub more: bool,
    /// The words of the history that stood in for unfinished or misspelled ones.
    pub corrections: Vec<String>,
    /// The words to mark in a conversation: those that were typed, and the corrections.
    pub marked_words: String,
    /// Whether a quoted phrase occurs nowhere, so that its words were looked for one by one.
    pub loosened: bool,
    /// The name of the project that it is narrowed to.
    pub project: Option<String>,
}

pub struct Row {
    pub summary: Summary,
    /// The name of its project.
    pub project: String,
    /// Whether it worked in the project of the current folder.
    pub is_here: bool,
    /// The sub-agent that the matches lie in, if they do.
    pub sub_agent: Option<Summary>,
    /// The best first.
    pub matches: Vec<Match>,
}

/// What the conversations can be narrowed to, each last used first.
#[derive(Default)]
pub struct Facets {
    /// The projects' roots, and how many conversations each has.
    pub projects: Vec<(String, usize)>,
    pub agents: Vec<(Agent, usize)>,
    /// The first day of each month.
    pub months: Vec<(Date, usize)>,
}

/// Some steps of an open conversation.
pub struct Batch {
    pub key: Key,
    /// The words that were counted in them.
    pub words: String,
    pub steps: Vec<Loaded>,
    /// It comes with the first steps, and whole with the last.
    pub outline: Option<Outline>,
}

/// A step, ready to be laid out.
pub struct Loaded {
    pub entry: Entry<'static>,
    pub at: Option<Timestamp>,
    /// How many of the searched words it holds.
    pub words: u32,
}

/// An agent's own command that carries on with a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resume {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The folder to run it in, which exists. `None` if the conversation records none.
    pub folder: Option<Utf8PathBuf>,
}
