//! The text as rules read it: without colour codes, and with its escapes decoded.
//!
//! Rules see one spelling of each character, and their spans are mapped back to the original.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr3};

use crate::escapes::{self, ESC, Spelling};
use crate::finding::Finding;

/// A decoded text that knows where each of its bytes came from.
pub(crate) struct View<'t> {
    raw: &'t [u8],
    text: Cow<'t, [u8]>,
    edits: Vec<Edit>,
}

/// One escape: where it is in the view and in the original.
struct Edit {
    decoded: Range<usize>,
    raw: Range<usize>,
    spelling: Spelling,
}

impl<'t> View<'t> {
    pub(crate) fn new(raw: &'t str) -> Self {
        Self::of_bytes(raw.as_bytes())
    }

    pub(crate) fn of_bytes(original: &'t [u8]) -> Self {
        let raw = escapes::plus_as_space(original);
        let (mut text, mut edits) = (Vec::new(), Vec::new());
        let next_opener =
            |from| memchr3(b'\\', b'%', ESC, &raw[from..]).map_or(raw.len(), |at| from + at);
        let next_entity = |from| memchr(b'&', &raw[from..]).map_or(raw.len(), |at| from + at);
        let (mut opener, mut entity, mut copied) = (next_opener(0), next_entity(0), 0);
        while opener.min(entity) < raw.len() {
            let (resume, escape) = escapes::read(&raw, opener.min(entity));
            if let Some(escape) = escape {
                text.reserve(raw.len() - copied);
                text.extend_from_slice(&raw[copied..escape.start]);
                let start = text.len();
                if let Some(meaning) = escape.meaning {
                    text.extend_from_slice(meaning.encode_utf8(&mut [0; 4]).as_bytes());
                }
                let (decoded, spelling) = (start..text.len(), escape.spelling);
                edits.push(Edit { decoded, raw: escape.start..resume, spelling });
                copied = resume;
            }
            if opener < resume {
                opener = next_opener(resume);
            }
            if entity < resume {
                entity = next_entity(resume);
            }
        }
        if edits.is_empty() {
            return Self { raw: original, text: raw, edits };
        }
        text.extend_from_slice(&raw[copied..]);
        Self { raw: original, text: text.into(), edits }
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    /// Whether anything was decoded or dropped.
    pub(crate) fn is_decoded(&self) -> bool {
        !self.edits.is_empty()
    }

    /// How the character at `at` was written.
    pub(crate) fn spelling(&self, at: usize) -> Spelling {
        let covering = self.edit_up_to(at).filter(|edit| edit.decoded.contains(&at));
        covering.map_or(Spelling::Plain, |edit| edit.spelling)
    }

    /// Whether a colour code was dropped just before `at`.
    pub(crate) fn is_seam(&self, at: usize) -> bool {
        self.edit_up_to(at).is_some_and(|edit| edit.decoded == (at..at))
    }

    /// The first place inside `span` where a colour code was dropped.
    pub(crate) fn seam_in(&self, span: Range<usize>) -> Option<usize> {
        let from = self.edits.partition_point(|edit| edit.decoded.start <= span.start);
        let mut inside = self.edits[from..].iter().take_while(|edit| edit.decoded.start < span.end);
        inside.find(|edit| edit.decoded.is_empty()).map(|edit| edit.decoded.start)
    }

    /// Moves findings in the decoded text to the bytes of the original that they stand for.
    pub(crate) fn to_raw(&self, mut found: Vec<Finding>) -> Vec<Finding> {
        for Finding { span, .. } in &mut found {
            *span = self.origin(span.start).start..self.origin(span.end - 1).end;
        }
        found
    }

    /// What `find` finds in the text as written and as decoded, by its places in the original.
    pub(crate) fn find_in_both(&self, find: impl Fn(&[u8]) -> Vec<Finding>) -> Vec<Finding> {
        let mut found = find(self.raw);
        if self.is_decoded() {
            found.extend(self.to_raw(find(&self.text)));
        }
        found
    }

    /// The bytes of the original that the byte at `at` stands for.
    pub(crate) fn origin(&self, at: usize) -> Range<usize> {
        let start = match self.edit_up_to(at) {
            Some(edit) if at < edit.decoded.end => return edit.raw.clone(),
            Some(edit) => edit.raw.end + (at - edit.decoded.end),
            None => at,
        };
        start..start + 1
    }

    fn edit_up_to(&self, at: usize) -> Option<&Edit> {
        self.edits[..self.edits.partition_point(|edit| edit.decoded.start <= at)].last()
    }
}
