//! A fact that a person or an agent took out of the brief.

use jiff::Timestamp;
use serde::Serialize;

use crate::fact::{Citation, Fact, FactKind};
use crate::text::Terms;

/// A fact that was taken out of the brief. It is known by its words, since a step's number can
/// change when a conversation is read again.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dismissal {
    /// When it was dismissed.
    pub at: Timestamp,
    /// The fact's [`subject`](Fact::subject).
    pub text: String,
    /// What it was.
    pub kind: FactKind,
    /// What it cited then.
    pub citation: Citation,
}

impl Dismissal {
    /// The dismissal of `fact`.
    pub fn of(fact: &Fact, at: Timestamp) -> Self {
        Self { at, text: fact.subject.clone(), kind: fact.kind, citation: fact.citation.clone() }
    }

    /// Whether it takes `fact` out. What recurs stays out, whichever conversation it is next quoted
    /// from. What the user states again in a later conversation is a new fact.
    pub(crate) fn covers(&self, fact: &Fact) -> bool {
        let is_same_conversation = fact.citation.conversation == self.citation.conversation;
        match fact.kind {
            FactKind::Habit if matches!(self.kind, FactKind::Habit | FactKind::Rule) => {
                let (own, other) = (Terms::of(&self.text), Terms::of(&fact.subject));
                own.shared(&other) >= 2 && own.telling().shared(&other) > 0
                    || self.text == fact.subject
            }
            _ if self.text != fact.subject => false,
            FactKind::Command | FactKind::Pitfall => self.kind == fact.kind,
            FactKind::Work => self.kind == fact.kind && is_same_conversation,
            _ => is_same_conversation || fact.at <= Some(self.at),
        }
    }
}
