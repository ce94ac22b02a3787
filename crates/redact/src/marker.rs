//! The `[redacted:<kind>]` marker: writing it, and recognising it in text that was redacted before.

use std::ops::Range;

use bstr::ByteSlice;

use crate::Finding;
use crate::text::Text;

pub(crate) const OPENING: &str = "[redacted:";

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

/// `text` with a marker in place of each of `found`, which are in order and apart.
pub(crate) fn replace(text: &str, found: &[Finding]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { span, kind } in found {
        out.extend([&text[copied..span.start], OPENING, kind, "]"]);
        copied = span.end;
    }
    out + &text[copied..]
}
