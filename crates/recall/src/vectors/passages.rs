//! Picks the texts of a conversation that get a vector: its title, each request, and the last
//! reply of each turn, which sums the turn up. Tool output is found better by its words.

use eddy_archive::{Archive, Key};
use trajectory_format::{Kind, Origin};

use crate::error::Result;
use crate::index::searchable;

/// A shorter text, such as "yes, go on", is about nothing.
const MIN_BYTES: usize = 16;

/// A model reads less than this of a text.
const MAX_BYTES: usize = 2048;

/// The step that a text comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub conversation: Key,
    pub step: u32,
    /// `None` for the title.
    pub kind: Option<Kind>,
}

pub(crate) struct Passage {
    pub place: Place,
    pub text: String,
}

/// Whether steps of this kind can have a vector.
pub(crate) fn is_embedded(kind: Kind) -> bool {
    matches!(kind, Kind::Prompt | Kind::Reply | Kind::Memory)
}

/// The title, and the passages from `first_step` on. The user's patterns are applied.
pub(crate) fn read(archive: &Archive, key: Key, first_step: u32) -> Result<Vec<Passage>> {
    let passage = |step, kind, text: &str| {
        let text = text.trim();
        let text = text[..text.floor_char_boundary(MAX_BYTES)].to_owned();
        Passage { place: Place { conversation: key, step, kind }, text }
    };
    let mut title = archive.stored_head(key)?.title.unwrap_or_default();
    archive.settings().redactor.apply_patterns(&mut title);
    let mut passages = vec![passage(0, None, &title)];
    let mut last_reply = None;
    archive.each_step(key, first_step, |number, step| {
        let kind = step.kind();
        if step.depth > 0 || !is_embedded(kind) {
            return;
        }
        let found = passage(number, Some(kind), &searchable(&step));
        if kind == Kind::Reply {
            last_reply = Some(found);
            return;
        }
        if kind == Kind::Prompt {
            passages.extend(last_reply.take());
        }
        if step.origin != Origin::Program {
            passages.push(found);
        }
    })?;
    passages.extend(last_reply);
    passages.retain(|passage| passage.text.len() >= MIN_BYTES);
    Ok(passages)
}
