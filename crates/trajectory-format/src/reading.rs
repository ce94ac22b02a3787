//! What a reader made of a source, and what it passed over.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Conversation;

/// How many kinds of unknown row are counted by name. The others share [`OTHER_KINDS`].
const MAX_KINDS: usize = 16;
const OTHER_KINDS: &str = "(others)";
const MAX_KIND_CHARS: usize = 48;
/// This many incomplete rows are no accident, however long the log is.
const DRIFT_INCOMPLETE_ROWS: u32 = 3;
/// A log that has just begun may hold nothing but a few new kinds of bookkeeping.
const DRIFT_UNKNOWN_ROWS: u32 = 4;

/// The result of reading one source.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// `None` when the source holds nothing that the user said or saw.
    pub conversation: Option<Conversation>,
    /// What the reader could not use.
    pub skipped: Skipped,
    /// The time of every row that the reader saw, used or not. Sorted, and each time once.
    pub row_times: Vec<Timestamp>,
}

impl Reading {
    /// A reading of a source that has no rows, such as a plan file.
    pub fn of(conversation: Conversation) -> Self {
        Self { conversation: Some(conversation), ..Self::default() }
    }

    /// The conversation, or an empty one.
    pub fn into_conversation(self) -> Conversation {
        self.conversation.unwrap_or_default()
    }
}

/// The rows that a reader could not use. Those that it leaves out on purpose are not counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    /// Rows that do not parse. A last line that is still being written is not one.
    pub torn: u32,
    /// Lines that are longer than the limit.
    pub overlong: u32,
    /// Rows that the reader does not understand, by kind. The names come from the source.
    pub unknown: BTreeMap<String, u32>,
    /// Why the source seems to have changed its format.
    pub drift: Option<String>,
}

impl Skipped {
    /// Whether every row was read or left out on purpose.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Counts rows while a source is read.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    skipped: Skipped,
    #[serde(skip)]
    times: Vec<Timestamp>,
    rows: u32,
    incomplete_rows: u32,
    first_incomplete: Option<String>,
}

impl Tally {
    /// Notes a row that parses, whatever becomes of it.
    pub fn row(&mut self, at: Option<Timestamp>) {
        self.rows = self.rows.saturating_add(1);
        if let Some(at) = at.filter(|at| self.times.last() != Some(at)) {
            self.times.push(at);
        }
    }

    /// Notes that a [`row`](Self::row) is of a kind that the reader does not know.
    pub fn unknown(&mut self, kind: &str) {
        let kinds = &mut self.skipped.unknown;
        let mut name: String =
            kind.chars().filter(|c| !c.is_control()).take(MAX_KIND_CHARS).collect();
        if kinds.len() >= MAX_KINDS && !kinds.contains_key(&name) {
            name = OTHER_KINDS.to_owned();
        }
        let count = kinds.entry(name).or_default();
        *count = count.saturating_add(1);
    }

    /// Notes that a [`row`](Self::row) of a known kind lacks a field that it is nothing without.
    pub fn incomplete(&mut self, kind: &str, field: &str) {
        let name = format!("{kind} without {field}");
        self.unknown(&name);
        self.incomplete_rows = self.incomplete_rows.saturating_add(1);
        self.first_incomplete.get_or_insert(name);
    }

    /// Notes a row that does not parse.
    pub fn torn(&mut self) {
        self.skipped.torn = self.skipped.torn.saturating_add(1);
    }

    /// Notes a row that is longer than the limit.
    pub fn overlong(&mut self) {
        self.skipped.overlong = self.skipped.overlong.saturating_add(1);
    }

    /// Notes that the source as a whole lacks the field that holds its rows.
    pub fn lacks(&mut self, field: &str) {
        self.skipped.drift = Some(format!("it has no `{field}`"));
    }

    pub(crate) fn has_only_damage(&self) -> bool {
        self.rows == 0 && !self.skipped.is_empty()
    }

    /// The counts, for the next piece of the log.
    pub(crate) fn carried(&self) -> Self {
        let (skipped, first_incomplete) = (self.skipped.clone(), self.first_incomplete.clone());
        Self { skipped, times: Vec::new(), first_incomplete, ..*self }
    }

    pub(crate) fn into_reading(mut self, conversation: Option<Conversation>) -> Reading {
        self.skipped.drift = self.skipped.drift.take().or_else(|| self.drift());
        self.times.sort_unstable();
        self.times.dedup();
        Reading { conversation, skipped: self.skipped, row_times: self.times }
    }

    fn drift(&self) -> Option<String> {
        let Self { rows, incomplete_rows: incomplete, .. } = *self;
        if let Some(first) = &self.first_incomplete
            && (incomplete >= DRIFT_INCOMPLETE_ROWS || incomplete > rows / 4)
        {
            return Some(format!("{incomplete} of {rows} rows lack a field, such as {first}"));
        }
        let unknown = self.skipped.unknown.values().fold(0_u32, |sum, n| sum.saturating_add(*n));
        (unknown >= DRIFT_UNKNOWN_ROWS && unknown > rows / 2)
            .then(|| format!("{unknown} of {rows} rows are of unknown kinds"))
    }
}
