//! The user's regular expressions: those to remove, and those to allow.

use std::fmt;

use regex_automata::Input;
use regex_automata::meta::{BuildError, Regex};
use twox_hash::XxHash64;

use crate::finding::Finding;
use crate::marker;

/// A user's pattern is not a usable regular expression.
///
/// Neither its message nor its `Debug` output has the pattern, because that may spell a secret.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("pattern {number} is not a usable regular expression: {reason}")]
pub struct Error {
    number: usize,
    pattern: String,
    reason: String,
}

impl Error {
    /// The place of the pattern in its list, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The pattern as it was given.
    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    fn new(number: usize, pattern: &str, error: &BuildError) -> Self {
        // A syntax error quotes the pattern first, and gives the cause on its last line.
        let text = error.syntax_error().map_or("it is too large".to_owned(), ToString::to_string);
        let cause = text.rsplit_once("\nerror: ").map_or(&*text, |(_, cause)| cause);
        Self { number, pattern: pattern.to_owned(), reason: cause.to_owned() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, reason, .. } = self;
        f.debug_struct("Error")
            .field("number", number)
            .field("reason", reason)
            .finish_non_exhaustive()
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Patterns {
    regexes: Vec<Regex>,
    fingerprint: Option<u64>,
}

impl Patterns {
    pub(crate) fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (mut regexes, mut hashes) = (Vec::new(), Vec::new());
        for (pattern, number) in patterns.into_iter().zip(1..) {
            let pattern = pattern.as_ref();
            regexes.push(Regex::new(pattern).map_err(|error| Error::new(number, pattern, &error))?);
            hashes.push(XxHash64::oneshot(0, pattern.as_bytes()).to_le_bytes());
        }
        hashes.sort_unstable();
        hashes.dedup();
        let fingerprint = (!hashes.is_empty()).then(|| XxHash64::oneshot(0, hashes.as_flattened()));
        Ok(Self { regexes, fingerprint })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.regexes.is_empty()
    }

    pub(crate) fn fingerprint(&self) -> Option<u64> {
        self.fingerprint
    }

    /// Whether a pattern matches at least one character of `value`.
    pub(crate) fn matches(&self, value: &[u8]) -> bool {
        self.regexes.iter().any(|regex| regex.find_iter(value).any(|hit| !hit.is_empty()))
    }

    /// The non-empty matches outside the markers of `text`, in no order.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Finding> {
        let mut found = Vec::new();
        if self.is_empty() {
            return found;
        }
        for part in marker::outside(text, 0..text.len()) {
            let input = Input::new(text).range(part);
            let hits = self.regexes.iter().flat_map(|regex| regex.find_iter(input.clone()));
            let spans = hits.map(|hit| hit.range()).filter(|span| !span.is_empty());
            found.extend(spans.map(|span| Finding { span, kind: marker::CUSTOM }));
        }
        found
    }
}
