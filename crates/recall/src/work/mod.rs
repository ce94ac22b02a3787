//! Answers from the work itself: who changed a file, how a thing is run, what ended an error.
//!
//! Each is a method of [`Memory`](crate::Memory) that takes a [`Question`]: [`blame`](crate::Memory::blame),
//! [`how`](crate::Memory::how) and [`fix`](crate::Memory::fix). `blame` and `fix` start from the table
//! of commands and edits or from the index, and load single steps. `how` keeps a list of each
//! conversation's commands.

mod blame;
mod explanation;
mod fix;
mod how;
mod places;
mod request;
mod transcript;

use eddy_archive::{Filter, Summary};
use serde::{Serialize, Serializer};

pub use self::blame::{Blame, Blamed, Commit, FileEdit, Line, Work};
pub use self::fix::{Case, CaseStep, Detail, Evidence, Fixes, Highlight, Mention};
pub use self::how::{Recipe, Recipes};

/// What to ask about, where to look, and which part of the answer to give.
#[derive(Clone, Debug)]
pub struct Question {
    /// A path, a commit, a task, or an error.
    pub text: String,
    /// Which conversations to look at.
    pub filter: Filter,
    /// How many entries to pass over.
    pub offset: usize,
    /// How many entries to give.
    pub limit: usize,
}

impl Question {
    /// Asks all conversations for the first ten entries.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), filter: Filter::default(), offset: 0, limit: 10 }
    }

    /// The entries that were asked for, and whether more follow.
    fn window<T>(&self, entries: impl IntoIterator<Item = T>) -> (Vec<T>, bool) {
        let mut rest = entries.into_iter().skip(self.offset);
        (rest.by_ref().take(self.limit).collect(), rest.next().is_some())
    }
}

/// What the user or the agent said in a step, or a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Quote {
    /// The step's number.
    pub step: u32,
    /// The text.
    pub text: String,
}

fn id_only<S: Serializer>(summary: &Summary, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&summary.id)
}
