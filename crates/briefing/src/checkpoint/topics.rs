//! What a conversation is about, as weighted terms that a later prompt is compared with.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use trajectory_format::{Body, ForeignPath, Origin};

use super::record::Checkpoint;
use super::turn::{Turn, prompt_text};
use crate::text::Terms;

/// How many terms a checkpoint keeps, and how many are counted on the way.
pub(super) const KEPT: usize = 120;
const COUNTED: usize = 500;

/// How much of a message is read, in characters.
const OPENING_CHARS: usize = 600;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    let first = turn.events[0].step;
    let prompt = prompt_text(first).filter(|_| first.origin != Origin::Program).unwrap_or_default();
    let reply = turn.events.iter().rev().find_map(|event| event.reply()).unwrap_or_default();
    let mut files = String::new();
    for event in turn.events.iter().filter(|event| event.is_kept_edit()) {
        if let Body::Edit(edit) = &event.step.body {
            files.extend([ForeignPath::new(&edit.path).name(), " "]);
        }
    }
    let topics = &mut checkpoint.topics;
    // The first prompt sets the subject.
    let prompt_weight = if topics.is_empty() { 4 } else { 2 };
    for (text, weight) in [(prompt, prompt_weight), (reply, 2), (&files, 1)] {
        for term in opening_terms(text).iter() {
            let count = topics.entry(term.text.clone()).or_default();
            *count = count.saturating_add(weight);
        }
    }
    trim(topics, COUNTED);
}

/// The telling terms at the start of a message, where its subject is named, without fenced code.
pub(crate) fn opening_terms(message: &str) -> Terms {
    let prose = message.split("```").step_by(2).flat_map(str::chars);
    Terms::of(&prose.take(OPENING_CHARS).collect::<String>()).telling()
}

/// Keeps the `most` heaviest terms.
pub(super) fn trim(topics: &mut BTreeMap<String, u16>, most: usize) {
    if topics.len() > most {
        let mut ranked: Vec<_> = std::mem::take(topics).into_iter().collect();
        ranked.sort_by_key(|(term, weight)| Reverse((*weight, term.len())));
        ranked.truncate(most);
        topics.extend(ranked);
    }
}
