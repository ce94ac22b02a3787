//! Collects the bytes to overwrite, and overwrites them without breaking what holds them.

use std::ops::Range;

use trajectory_format::strings::Text;

use super::json::{self, Literal};

const FILLER: u8 = b'*';

pub(super) struct Mask<'p> {
    plaintext: &'p [u8],
    /// The new value of each byte, or 0 for one that stays.
    fill: Vec<u8>,
}

impl<'p> Mask<'p> {
    pub fn new(plaintext: &'p [u8]) -> Self {
        Self { plaintext, fill: vec![0; plaintext.len()] }
    }

    pub fn mark(&mut self, span: Range<usize>) {
        self.fill[span].fill(FILLER);
    }

    /// Marks these `parts` of the text that `lines` make when a line feed joins them.
    pub fn mark_lines(&mut self, lines: &[Range<usize>], parts: &[Range<usize>]) {
        let mut offset = 0;
        for line in lines {
            let end = offset + line.len();
            let first = parts.partition_point(|part| part.end <= offset);
            for part in parts[first..].iter().take_while(|part| part.start < end) {
                let [from, to] = [part.start, part.end].map(|at| at.clamp(offset, end) - offset);
                self.mark(line.start + from..line.start + to);
            }
            offset = end + 1;
        }
    }

    /// The plaintext with the marked bytes overwritten.
    pub fn apply(mut self, texts: &[Text]) -> Vec<u8> {
        for Text { span, .. } in texts {
            if self.fill[span.clone()].contains(&FILLER)
                && let Ok(text) = str::from_utf8(&self.plaintext[span.clone()])
                && json::parse(text).is_some()
            {
                keep_json_valid(text, &mut self.fill[span.clone()]);
            }
        }
        for span in texts.iter().flat_map(|text| &text.frame) {
            self.fill[span.clone()].fill(0);
        }
        // Line ends stay, because other fields count lines.
        let keeps = |old: u8, new: u8| new == 0 || old == b'\n' || old == b'\r';
        let bytes = self.plaintext.iter().zip(self.fill);
        bytes.map(|(&old, new)| if keeps(old, new) { old } else { new }).collect()
    }
}

/// Spares a document's punctuation, takes an escape whole, and makes a marked number 0.
fn keep_json_valid(document: &str, fill: &mut [u8]) {
    let marked = fill.to_vec();
    let is_marked = |span: &Range<usize>| marked[span.clone()].contains(&FILLER);
    fill.fill(0);
    for Literal { span, is_string } in json::literals(document).filter(|it| is_marked(&it.span)) {
        if is_string {
            for (written, character) in json::characters(document, span) {
                if is_marked(&written) && !matches!(character, '\n' | '\r') {
                    fill[written].fill(FILLER);
                }
            }
        } else {
            fill[span.clone()].fill(b' ');
            fill[span.start] = b'0';
        }
    }
}

/// The parts of `original` that markers stand for in `redacted`, in order.
///
/// The text between two markers may occur inside the first secret too. It is then kept there and
/// overwritten in its own place, which shows no more than `redacted` does.
pub(super) fn removed(original: &str, redacted: &str) -> Vec<Range<usize>> {
    if original == redacted {
        return Vec::new();
    }
    let markers: Vec<_> = eddy_redact::markers(redacted).map(|marker| marker.span).collect();
    let mut at = markers.first().map_or(0, |first| first.start);
    let mut parts = Vec::new();
    for (index, marker) in markers.iter().enumerate() {
        let next = markers.get(index + 1);
        let kept = &redacted[marker.end..next.map_or(redacted.len(), |next| next.start)];
        let earliest = original.ceil_char_boundary(at + 1);
        let found = match next {
            Some(_) => original[earliest..].find(kept).map(|offset| earliest + offset),
            None => original.strip_suffix(kept).map(str::len),
        };
        let end = found.unwrap_or(original.len());
        parts.push(at.min(end)..end);
        at = original.len().min(end + kept.len());
    }
    parts
}
