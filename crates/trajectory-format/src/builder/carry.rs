//! What a builder needs to take a log piece by piece.

use std::fmt::Display;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Conversation;
use crate::reading::Tally;

/// What the builder of one piece of a log passes on to that of the next. It holds no steps.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Carry {
    /// Its `started` is set only if the log records one.
    pub(super) head: Conversation,
    pub(super) tally: Tally,
    pub(super) slots: usize,
    pub(super) has_steps: bool,
    pub(super) earliest: Option<Timestamp>,
}

/// The names, such as ids, by which rows refer to each other.
///
/// A piece that asks for a name that an earlier piece has given cannot be read without that piece.
/// Callers store hashes of the names, so a name must not hold free text.
#[derive(Debug, Default)]
pub struct References {
    /// Whether names are noted at all. A log that is read whole needs none.
    pub is_recording: bool,
    /// What later rows may refer to.
    pub given: Vec<String>,
    /// What would be read differently if an earlier piece had given it.
    pub asked: Vec<String>,
}

impl References {
    /// The name that the first piece gives. A row that may depend on any earlier one asks for it.
    pub const START: &str = "start of the log";

    /// Notes that later rows may refer to this name.
    pub fn give(&mut self, name: impl Display) {
        if self.is_recording {
            self.given.push(name.to_string());
        }
    }

    /// Notes that a row refers to this name.
    pub fn ask(&mut self, name: impl Display) {
        if self.is_recording {
            self.asked.push(name.to_string());
        }
    }

    /// Gives a name whose second use is read differently from its first.
    pub fn claim(&mut self, name: &str) {
        self.ask(name);
        self.give(name);
    }
}
