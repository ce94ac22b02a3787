//! Answers from the work itself: who changed a file, how a thing is run, what ended an error.
//!
//! Each is a method of [`Memory`] that takes a [`Question`]: [`blame`](Memory::blame),
//! [`how`](Memory::how) and [`fix`](Memory::fix). They start from the table of commands and edits
//! or from the index, and load single steps, never conversations.

mod blame;
mod fix;
mod how;
mod places;
mod standby;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use serde::Serializer;

pub use self::blame::{Blame, Blamed, FileEdit, Prompt};
pub use self::fix::{Case, CaseStep, Detail, Fixes, Mention};
pub use self::how::{Recipe, Recipes};
pub use self::standby::Standby;
use crate::error::Result;
use crate::filter::Sieve;
use crate::{Filter, Key, Memory, Summary};

/// What to ask about, where to look, and which part of the answer to give.
#[derive(Clone, Debug)]
pub struct Question {
    /// A path, some words of a command, or an error.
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

/// The conversations that a filter and the exclusions let through. Each is looked up once.
struct Visible<'a> {
    memory: &'a Memory,
    sieve: Sieve<'a>,
    known: HashMap<Key, Option<Rc<Summary>>>,
}

impl<'a> Visible<'a> {
    fn new(memory: &'a Memory, filter: &'a Filter) -> Self {
        let sieve = Sieve::new(filter, &memory.settings.exclusions);
        Self { memory, sieve, known: HashMap::new() }
    }

    fn get(&mut self, key: Key) -> Result<Option<Rc<Summary>>> {
        Ok(match self.known.entry(key) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => {
                let summary = self.memory.summary(key)?.filter(|found| self.sieve.passes(found));
                unknown.insert(summary.map(Rc::new)).clone()
            }
        })
    }
}

fn id_only<S: Serializer>(summary: &Summary, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&summary.id)
}
