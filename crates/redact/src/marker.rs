//! The `[redacted:<kind>]` marker: writing it, and recognising it in text that was redacted before.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use crate::finding::{Finding, merged};
use crate::text::Text;

pub(crate) const OPENING: &str = "[redacted:";
/// The kind of what a user's pattern matches.
pub(crate) const CUSTOM: &str = "custom";

/// A marker in a redacted text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marker<'t> {
    /// Its bytes, with the brackets.
    pub span: Range<usize>,
    /// What it replaced, such as `password`.
    pub kind: &'t str,
}

impl Marker<'_> {
    /// Whether a user's pattern left it, and not a built-in rule.
    pub fn is_custom(&self) -> bool {
        self.kind == CUSTOM
    }
}

/// The markers in `text`, in order.
pub fn markers(text: &str) -> impl Iterator<Item = Marker<'_>> {
    text.as_bytes().find_iter(OPENING).filter_map(|start| {
        let end = end(text.as_bytes(), start)?;
        Some(Marker { span: start..end, kind: &text[start + OPENING.len()..end - 1] })
    })
}

/// The end of the marker that starts at `at`, if one does.
pub(crate) fn end(text: &[u8], at: usize) -> Option<usize> {
    let kind = at + OPENING.len();
    let end = text.run(kind, 30, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    (text[at..].starts_with(OPENING.as_bytes()) && text.at(end) == b']').then_some(end + 1)
}

/// The non-empty parts of `span` that lie outside the markers of `text`.
pub(crate) fn outside(text: &[u8], span: Range<usize>) -> Vec<Range<usize>> {
    const LONGEST: usize = 41;
    let near = span.start.saturating_sub(LONGEST);
    let openings = text[near..text.len().min(span.end + LONGEST)].find_iter(OPENING);
    let markers = openings.filter_map(|at| Some(near + at..end(text, near + at)?));
    let (mut parts, mut from) = (Vec::new(), span.start);
    for marker in markers.chain(std::iter::once(span.end..span.end)) {
        parts.push(from..marker.start.min(span.end));
        from = from.max(marker.end);
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// The size of the marker for `kind`.
pub(crate) fn size(kind: &str) -> usize {
    OPENING.len() + kind.len() + 1
}

/// `found` in order and without overlaps, on whole characters, and outside the markers of `text`.
pub(crate) fn apart(text: &str, found: Vec<Finding>) -> Vec<Finding> {
    let parts = merged(found).into_iter().flat_map(|Finding { span, kind }| {
        let whole = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        outside(text.as_bytes(), whole).into_iter().map(move |span| Finding { span, kind })
    });
    merged(parts.collect())
}

/// `text` with a marker in place of each of `found`, which are in order and apart.
pub(crate) fn replace<'t>(text: &'t str, found: &[Finding]) -> Cow<'t, str> {
    if found.is_empty() {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { span, kind } in found {
        out.extend([&text[copied..span.start], OPENING, kind, "]"]);
        copied = span.end;
    }
    (out + &text[copied..]).into()
}

/// The same in place. Returns the number of markers written.
pub(crate) fn replace_in(text: &mut String, found: &[Finding]) -> usize {
    if let Cow::Owned(redacted) = replace(text, found) {
        *text = redacted;
    }
    found.len()
}
