//! Numbers the terms of one segment, working out each distinct word only once.

use std::ops::Range;

use foldhash::HashMap;

use super::words::terms;

/// The cache of words starts over past this many, which bounds its memory.
const CACHED_WORDS: usize = 200_000;

/// What the tables and the allocator take for a term, beyond its text.
const TERM_OVERHEAD: usize = 56;

#[derive(Default)]
pub(super) struct Vocabulary {
    numbers: HashMap<Box<str>, u32>,
    /// The cache of words of up to 16 bytes, which are compared without a call or a pointer.
    short: HashMap<[u64; 2], Terms>,
    long: HashMap<Box<str>, Terms>,
    /// The terms after the first of each cached word.
    more: Vec<u32>,
    bytes: usize,
}

/// The terms of one word. A lookup mostly waits for memory, so this is small.
#[derive(Clone, Copy)]
struct Terms {
    first: u32,
    /// Where the others start in `more`, times 256, plus how many they are.
    more: u32,
}

impl Vocabulary {
    /// Visits the number of each term of the `word` in `text`. New terms count up from 0.
    #[inline]
    pub fn each_term(&mut self, text: &str, word: Range<usize>, mut visit: impl FnMut(usize)) {
        let key = short_key(text, word.clone());
        let known = match key {
            Some(key) => self.short.get(&key),
            None => self.long.get(&text[word.clone()]),
        };
        let Some(Terms { first, more }) = known.copied().or_else(|| self.learn(&text[word], key))
        else {
            return;
        };
        visit(first as usize);
        for &number in &self.more[(more >> 8) as usize..][..usize::from(more as u8)] {
            visit(number as usize);
        }
    }

    /// About how much memory the terms take. The cache is left out, since it is bounded.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The terms with their numbers, in the order of their bytes.
    pub fn into_sorted(self) -> Vec<(Box<str>, u32)> {
        let mut terms = Vec::from_iter(self.numbers);
        terms.sort_unstable();
        terms
    }

    /// `None` for a word without terms. That is data, which may be of any length and is not cached.
    #[cold]
    fn learn(&mut self, word: &str, key: Option<[u64; 2]>) -> Option<Terms> {
        if self.short.len() + self.long.len() > CACHED_WORDS || self.more.len() >= 1 << 24 {
            self.short.clear();
            self.long.clear();
            self.more.clear();
        }
        let mut terms = terms(word).into_iter();
        let first = self.number(terms.next()?);
        let start = self.more.len();
        for term in terms.take(u8::MAX.into()) {
            let number = self.number(term);
            self.more.push(number);
        }
        let terms = Terms { first, more: (start << 8 | (self.more.len() - start)) as u32 };
        match key {
            Some(key) => self.short.insert(key, terms),
            None => self.long.insert(word.into(), terms),
        };
        Some(terms)
    }

    fn number(&mut self, term: String) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(term.into()).or_insert_with_key(|term| {
            self.bytes += term.len() + TERM_OVERHEAD;
            next
        })
    }
}

/// The bytes of a word, padded with zeros. `None` if it is longer than 16, or too near the end.
fn short_key(text: &str, word: Range<usize>) -> Option<[u64; 2]> {
    let following = text.as_bytes()[word.start..].first_chunk::<16>()?;
    let padding = 16_usize.checked_sub(word.len())?;
    let bytes = u128::from_le_bytes(*following) & u128::MAX >> (8 * padding);
    Some([bytes as u64, (bytes >> 64) as u64])
}
