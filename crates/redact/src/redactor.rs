//! The redactor.

use std::borrow::Cow;
use std::ops::Range;

use regex::Regex;

/// Finds and removes secrets.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    patterns: Vec<Regex>,
}

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The bytes of the secret alone.
    pub span: Range<usize>,
    /// What it is, as the marker names it.
    pub kind: &'static str,
}

/// A user's pattern is not a usable regular expression.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the redaction pattern `{pattern}`")]
pub struct Error {
    pattern: String,
    source: regex::Error,
}

impl Redactor {
    /// A redactor with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// A redactor with the built-in rules and the user's regular expressions.
    pub fn with_patterns(
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let compile = |pattern: &str| {
            Regex::new(pattern).map_err(|source| Error { pattern: pattern.to_owned(), source })
        };
        let patterns = patterns.into_iter().map(|pattern| compile(pattern.as_ref()));
        Ok(Self { patterns: patterns.collect::<Result<_, _>>()? })
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<Finding> {
        let mut found = crate::rules::find(text);
        for hit in self.patterns.iter().flat_map(|pattern| pattern.find_iter(text)) {
            if !hit.is_empty() {
                found.push(Finding { span: hit.range(), kind: "custom" });
            }
        }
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

    /// `text` with a marker in place of each secret; borrowed when there is none.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = self.find(text);
        if found.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(replace(text, &found)) }
    }

    /// Redacts `text` and returns the number of secrets removed.
    pub fn redact_in_place(&self, text: &mut String) -> usize {
        let found = self.find(text);
        if !found.is_empty() {
            *text = replace(text, &found);
        }
        found.len()
    }
}

fn replace(text: &str, found: &[Finding]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { span, kind } in found {
        out.extend([&text[copied..span.start], "[redacted:", kind, "]"]);
        copied = span.end;
    }
    out + &text[copied..]
}
