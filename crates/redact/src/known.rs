//! Values that were found to be secrets, and the search for their other occurrences.

use std::collections::HashMap;
use std::fmt;

use bstr::ByteSlice;

use crate::finding::Finding;
use crate::text::{Text, is_alnum};
use crate::view::View;
use crate::{judge, marker};

/// The shortest value that is looked for elsewhere. Values are indexed by a tail of this size.
const TAIL: usize = 8;
/// The longest such value.
const LONGEST: usize = 4096;
/// Values are learnt until they take about this many bytes.
const CAPACITY: usize = 32 << 20;
/// What the tables take for a value, beyond its bytes.
const OVERHEAD: usize = 160;
/// A tail holds this many runs of four bytes, so it is enough to try the text at every fifth byte.
const STRIDE: usize = TAIL - 3;
const FILTER_BITS: u32 = 18;
const FILTER_WORDS: usize = 1 << (FILTER_BITS - 6);

/// A set that grows without being rebuilt, and is searched in linear time.
#[derive(Default)]
pub(crate) struct KnownValues {
    /// Each value's kind, and how many were known before it.
    kinds: HashMap<Box<[u8]>, (&'static str, usize)>,
    /// The sizes of the values that end in each tail. Tokens share their heads too often.
    sizes: HashMap<[u8; TAIL], Vec<usize>>,
    /// A Bloom filter of the four-byte runs in all tails. It is empty until there is a value.
    filter: Vec<u64>,
    bytes: usize,
}

impl KnownValues {
    pub(crate) fn len(&self) -> usize {
        self.kinds.len()
    }

    /// Remembers those of `found` in `text` that are safe to remove anywhere.
    pub(crate) fn learn(&mut self, text: &str, found: &[Finding]) {
        for Finding { span, kind } in found.iter().filter(|found| found.kind != marker::CUSTOM) {
            let raw = &text[span.clone()];
            let view = View::new(raw);
            // The lines of a private key may each turn up alone.
            for value in view.text().lines().map(<[u8]>::trim_ascii) {
                if judge::is_distinctive(value) {
                    self.insert(value, kind);
                }
            }
            // What looked like an escape may be the value's own characters.
            if view.is_decoded() && judge::is_distinctive(view.text()) {
                self.insert(raw.as_bytes(), kind);
            }
        }
    }

    pub(crate) fn insert(&mut self, value: &[u8], kind: &'static str) {
        let Some(tail) = value.last_chunk::<TAIL>() else { return };
        if value.len() > LONGEST || self.bytes > CAPACITY || self.kinds.contains_key(value) {
            return;
        }
        self.bytes += value.len() + OVERHEAD;
        self.kinds.insert(value.into(), (kind, self.kinds.len()));
        let sizes = self.sizes.entry(*tail).or_default();
        if !sizes.contains(&value.len()) {
            sizes.push(value.len());
        }
        self.filter.resize(FILTER_WORDS, 0);
        for &run in tail.array_windows() {
            let (word, bit) = filter_place(run);
            self.filter[word] |= bit;
        }
    }

    /// The occurrences in `text`, as written or escaped, in order and without overlaps.
    pub(crate) fn find(&self, text: &str) -> Vec<Finding> {
        self.find_in(text, &View::new(text))
    }

    /// The same, given the `view` of `text`.
    pub(crate) fn find_in(&self, text: &str, view: &View<'_>) -> Vec<Finding> {
        if self.kinds.is_empty() {
            return Vec::new();
        }
        marker::apart(text, view.find_in_both(|text| self.search(text)))
    }

    /// Where `text` spells a value byte for byte, with the value's number.
    pub(crate) fn locate(&self, text: &[u8]) -> impl Iterator<Item = (usize, Finding)> {
        let found = self.occurrences(text).into_iter();
        found.map(|found| (self.kinds[&text[found.span.clone()]].1, found))
    }

    fn search(&self, text: &[u8]) -> Vec<Finding> {
        let mut found = self.occurrences(text);
        found.retain(|Finding { span, .. }| {
            let (start, end) = (span.start, span.end);
            // A short value may be a piece of a longer word by chance, but not after a flag's letter.
            let is_flag = matches!(text.behind(start, 3), [b' ', b'-', _]);
            let is_piece = (is_alnum(text.before(start)) && is_alnum(text[start]) && !is_flag)
                || (is_alnum(text.at(end)) && is_alnum(text[end - 1]));
            span.len() >= 12 || !is_piece
        });
        found
    }

    fn occurrences(&self, text: &[u8]) -> Vec<Finding> {
        let Some(filter) = self.filter.first_chunk::<FILTER_WORDS>() else { return Vec::new() };
        let may_be_known = |&run: &[u8; 4]| {
            let (word, bit) = filter_place(run);
            filter[word] & bit != 0
        };
        let mut found = Vec::new();
        let (strides, rest) = text.as_chunks::<STRIDE>();
        let hits = strides.iter().enumerate().filter(|(_, [run @ .., _])| may_be_known(run));
        for at in hits.map(|(stride, _)| stride * STRIDE).chain([text.len() - rest.len()]) {
            for end in (at + 4).max(TAIL)..=(at + TAIL).min(text.len()) {
                if text[end - TAIL..end].array_windows().all(may_be_known) {
                    found.extend(self.ending_at(text, end));
                }
            }
        }
        found
    }

    fn ending_at(&self, text: &[u8], end: usize) -> impl Iterator<Item = Finding> {
        let sizes = self.sizes.get(&text[end - TAIL..end]).into_iter().flatten();
        sizes.filter_map(move |&size| {
            let start = end.checked_sub(size)?;
            let &(kind, _) = self.kinds.get(&text[start..end])?;
            Some(Finding { span: start..end, kind })
        })
    }
}

fn filter_place(run: [u8; 4]) -> (usize, u64) {
    let hash = u32::from_le_bytes(run).wrapping_mul(0x9e37_79b1) >> (32 - FILTER_BITS);
    (hash as usize / 64, 1 << (hash % 64))
}

/// Shows the number of values, and never one of them.
impl fmt::Debug for KnownValues {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} known values", self.len())
    }
}
