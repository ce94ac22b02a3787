//! The redactor: runs the rules and the user's patterns, and puts their findings in order.

use std::borrow::Cow;
use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::{BuildError, Regex};

use crate::view::View;
use crate::{marker, rules};

/// A marker can lay bare a secret that was glued to the one it replaces, so a text with findings
/// is searched again. Only a chain of secrets built for the purpose needs more rounds than this.
pub(crate) const ROUNDS: usize = 8;

/// Finds and removes secrets. Without patterns it holds nothing, and costs nothing to make.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    patterns: Vec<Regex>,
}

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The bytes of the secret alone.
    pub span: Range<usize>,
    /// What it is, as the marker names it. A user's pattern gives `custom`.
    pub kind: &'static str,
}

/// A user's pattern is not a usable regular expression.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the redaction pattern `{pattern}`")]
pub struct Error {
    pattern: String,
    source: Box<BuildError>,
}

impl Redactor {
    /// A redactor with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// A redactor with the built-in rules and the user's regular expressions.
    ///
    /// The whole match of a pattern is removed. An empty match removes nothing, and no pattern
    /// matches inside a marker.
    pub fn with_patterns(
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let compile = |pattern: &str| {
            Regex::new(pattern)
                .map_err(|source| Error { pattern: pattern.to_owned(), source: source.into() })
        };
        let patterns = patterns.into_iter().map(|pattern| compile(pattern.as_ref()));
        Ok(Self { patterns: patterns.collect::<Result<_, _>>()? })
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<Finding> {
        self.find_beside(text, Vec::new())
    }

    /// `text` with a marker in place of each secret; borrowed when there is none.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = self.find(text);
        if found.is_empty() { text.into() } else { marker::replace(text, &found).into() }
    }

    /// Redacts `text` and returns the number of secrets removed.
    pub fn redact_in_place(&self, text: &mut String) -> usize {
        self.redact_beside(text, Vec::new())
    }

    /// Redacts `text`, in which its surroundings have already shown the secrets `known`.
    pub(crate) fn redact_beside(&self, text: &mut String, known: Vec<Finding>) -> usize {
        let found = self.find_beside(text, known);
        if !found.is_empty() {
            *text = marker::replace(text, &found);
        }
        found.len()
    }

    fn find_beside(&self, text: &str, known: Vec<Finding>) -> Vec<Finding> {
        let mut found = self.search(text, known);
        for _ in 1..ROUNDS {
            if found.is_empty() {
                break;
            }
            let more = self.search(&marker::replace(text, &found), Vec::new());
            if more.is_empty() {
                break;
            }
            found.extend(moved_back(more, &found));
            found = merged(found);
        }
        found
    }

    fn search(&self, text: &str, known: Vec<Finding>) -> Vec<Finding> {
        let view = View::new(text);
        let mut found = rules::find(&view);
        if view.is_decoded() {
            self.match_patterns(view.text(), &mut found);
        }
        for finding in &mut found {
            finding.span = view.raw_span(finding.span.clone());
        }
        self.match_patterns(text.as_bytes(), &mut found);
        found.extend(known);
        let parts = merged(found).into_iter().flat_map(|Finding { span, kind }| {
            let whole = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
            marker::outside(text.as_bytes(), whole)
                .into_iter()
                .map(move |span| Finding { span, kind })
        });
        merged(parts.collect())
    }

    fn match_patterns(&self, text: &[u8], found: &mut Vec<Finding>) {
        if self.patterns.is_empty() {
            return;
        }
        for part in marker::outside(text, 0..text.len()) {
            let input = Input::new(text).range(part);
            let hits = self.patterns.iter().flat_map(|pattern| pattern.find_iter(input.clone()));
            let spans = hits.map(|hit| hit.range()).filter(|span| !span.is_empty());
            found.extend(spans.map(|span| Finding { span, kind: "custom" }));
        }
    }
}

/// Sorts `found` and joins what overlaps. Of two that start together, the earlier names the kind.
fn merged(mut found: Vec<Finding>) -> Vec<Finding> {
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

/// Moves `later`, found after `earlier` were replaced, to their places in the original text.
fn moved_back(mut later: Vec<Finding>, earlier: &[Finding]) -> Vec<Finding> {
    let mut earlier = earlier.iter().peekable();
    let (mut removed, mut added) = (0, 0);
    for Finding { span, .. } in &mut later {
        while let Some(passed) =
            earlier.next_if(|next| next.span.start + added < span.start + removed)
        {
            removed += passed.span.len();
            added += marker::size(passed.kind);
        }
        *span = span.start + removed - added..span.end + removed - added;
    }
    later
}
