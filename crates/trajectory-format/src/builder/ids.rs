//! Ids of messages and calls.

use std::collections::HashMap;

use jiff::Timestamp;

/// Whether an id is long enough to be random, and so to mean the same thing in any file.
pub fn is_global(id: &str) -> bool {
    id.len() >= 20
}

/// The [`opening`](crate::Conversation::opening) of a conversation that starts with this message.
pub fn opening(id: Option<&str>, at: Option<Timestamp>) -> Option<String> {
    Some(format!("{}.{}", id.filter(|id| is_global(id))?, at?.as_millisecond()))
}

/// Tells apart ids that a source repeats, as some models do for their calls: `id`, `id#2`, …
/// The empty id starts at `#1`.
#[derive(Default)]
pub(crate) struct UniqueIds(HashMap<String, usize>);

impl UniqueIds {
    pub(crate) fn claim(&mut self, mut id: String) -> String {
        loop {
            let uses = self.0.entry(id.clone()).or_default();
            *uses += 1;
            if *uses == 1 && !id.is_empty() {
                return id;
            }
            id = format!("{id}#{uses}");
        }
    }
}
