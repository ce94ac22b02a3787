//! A line of a brief, with the evidence for it.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::checkpoint::{Checkpoint, Quote};
use crate::text::{MAX_SENTENCE, clip};

/// The longest name, path or branch that is shown, in bytes.
pub(crate) const MAX_NAME: usize = 80;

/// The longest note, in bytes.
pub const MAX_NOTE: usize = 1000;

/// A checkpoint and how it is referred to.
#[derive(Clone, Debug)]
pub struct Source {
    /// The checkpoint.
    pub checkpoint: Checkpoint,
    /// The conversation's id as it is shown.
    pub label: String,
    /// Whose conversation it was, if not the user's own.
    pub teammate: Option<String>,
}

impl Source {
    /// The user's own checkpoint.
    pub fn new(checkpoint: Checkpoint, label: impl Into<String>) -> Self {
        Self { checkpoint, label: label.into(), teammate: None }
    }

    pub(crate) fn cite(&self, step: usize) -> Citation {
        Citation {
            conversation: self.checkpoint.id.clone(),
            label: self.label.clone(),
            step,
            teammate: self.teammate.clone(),
        }
    }

    /// A fact that rests on one step of this conversation.
    pub(crate) fn fact(&self, kind: FactKind, text: String, subject: &str, step: usize) -> Fact {
        Fact { at: self.checkpoint.updated, ..Fact::new(kind, text, subject, self.cite(step)) }
    }

    /// Like [`quote`](Self::quote), for words that may have been meant for one request only. That
    /// request is named, so that the reader can tell.
    pub(crate) fn quote_in_context(&self, kind: FactKind, lead: &str, quote: &Quote) -> Fact {
        let mut fact = self.quote(kind, lead, quote);
        if let Some(request) = self.checkpoint.request_around(quote) {
            fact.text += &format!(" (during “{}”)", clip(request, MAX_NAME));
        }
        fact
    }

    /// A fact that is `lead` and a quote.
    pub(crate) fn quote(&self, kind: FactKind, lead: &str, quote: &Quote) -> Fact {
        let words = &quote.text;
        let text = if quote.inferred {
            format!("{lead}{words} (inferred)")
        } else {
            format!("{lead}“{words}”")
        };
        self.fact(kind, text, &quote.text, quote.step)
    }
}

/// The step that bears a fact out. It prints as `ID#N`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Citation {
    /// The conversation's id.
    pub conversation: String,
    /// That id as it is shown.
    pub label: String,
    /// The step's number.
    pub step: usize,
    /// Whose conversation it was, if not the user's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teammate: Option<String>,
}

impl Citation {
    /// Whether `reference`, such as `3f9a1c20#12`, names this step. Any start of the id will do.
    pub fn is_named_by(&self, reference: &str) -> bool {
        let parts = reference.trim().trim_matches(['[', ']']).rsplit_once('#');
        parts.is_some_and(|(id, step)| {
            let is_conversation =
                id == self.label || (!id.is_empty() && self.conversation.starts_with(id));
            is_conversation && step.parse() == Ok(self.step)
        })
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", clip(&self.label, MAX_NAME), self.step)
    }
}

/// What a [`Fact`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FactKind {
    /// What was worked on, and what came of it.
    Work,
    /// A rule that the user stated.
    Rule,
    /// What the user asked for in several conversations.
    Habit,
    /// A command that tests, builds or lints.
    Command,
    /// A failure that keeps coming up, with what helps.
    Pitfall,
    /// A failing check, a question or a to-do.
    Open,
    /// A choice that is still in force.
    Decision,
    /// What an agent asked eddy to remember, and the user did not type.
    Note,
}

/// One thing that holds now, with its evidence. It prints as a line of a brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fact {
    /// What it is.
    pub kind: FactKind,
    /// The line without its citation.
    pub text: String,
    /// The words by which it is known again, whatever its step's number or its count has become.
    pub subject: String,
    /// Where it comes from.
    pub citation: Citation,
    /// When that conversation last moved on.
    pub at: Option<Timestamp>,
    /// Files and identifiers that it needs. It ends when they are gone from the code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<String>,
    /// The subject of the commit that it rests on. It ends when that is reverted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<String>,
    /// Whether it is worth telling only beside others of its kind.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_obvious: bool,
}

impl Fact {
    pub(crate) fn new(kind: FactKind, text: String, subject: &str, citation: Citation) -> Self {
        let subject = clip(subject, 2 * MAX_SENTENCE);
        Self {
            kind,
            text,
            subject,
            citation,
            at: None,
            names: Vec::new(),
            commit: None,
            is_obvious: false,
        }
    }
}

impl fmt::Display for Fact {
    /// A teammate's checkpoint comes from outside, so every text is tidied and bounded again here.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.citation.teammate {
            write!(f, "{}: ", clip(name, MAX_NAME))?;
        }
        write!(f, "{} [{}]", clip(&self.text, 3 * MAX_SENTENCE), self.citation)
    }
}

/// The first `most` of `names`, and how many more there are.
pub(crate) fn some_of(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
