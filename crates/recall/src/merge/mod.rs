//! One conversation from many readings and many copies, without ever losing a step.
//!
//! Each kind of source has a copy of its own, which [`update`] grows. What the user sees is
//! [`combine`] of those copies.

mod combine;
mod matcher;
mod payload;
mod update;

pub(crate) use self::combine::combine;
pub(crate) use self::update::{Reading, update};

/// How much of a conversation a kind of source holds. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fidelity {
    /// The hook's prompts and replies.
    Spool = 0,
    /// The editor's JSONL transcript.
    Transcript = 1,
    /// The agent's own store.
    Native = 2,
}

impl Fidelity {
    /// Fullest first.
    pub const ALL: [Self; 3] = [Self::Native, Self::Transcript, Self::Spool];
}
