//! The place of a secret in a text.

use std::ops::Range;

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// The bytes of the secret alone.
    pub span: Range<usize>,
    /// What it is, as the marker names it: one of the [`kinds`](crate::kinds()), or `custom` for
    /// what a user's pattern matches.
    pub kind: &'static str,
}

/// Sorts `found` and joins what overlaps. Of two that start together, the earlier names the kind.
pub(crate) fn merged(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by_key(|finding| finding.span.start);
    found.dedup_by(|next, last| {
        let overlaps = next.span.start < last.span.end;
        if overlaps {
            last.span.end = last.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}
