//! Numbers the terms of one segment, working out each distinct word only once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::words::{WordForm, each_form};

/// The known words are forgotten past this many, which bounds their memory.
const KNOWN_WORDS: usize = 200_000;

/// What the tables take for a term, beyond its text.
const TERM_OVERHEAD: usize = 20;

/// How many slots the table of recent words has at first, and at most.
const RECENT_SLOTS: Range<usize> = 1 << 10..1 << 16;

/// Set in the number of each term of a word but its first.
pub(super) const IS_PART: u32 = 1 << 31;

pub(super) struct Vocabulary {
    terms: Strings,
    known: KnownWords,
    /// Short words by their hash, each until another takes its slot.
    recent: Vec<Recent>,
}

/// A word of up to 16 bytes and three terms, padded with zeros.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Recent {
    word: u128,
    terms: [u32; 3],
    count: u32,
}

/// Words with the numbers of their terms.
#[derive(Default)]
struct KnownWords {
    words: Strings,
    /// Where the terms of each word lie in `terms`.
    ranges: Vec<Range<u32>>,
    terms: Vec<u32>,
}

/// Distinct strings, numbered from 0.
#[derive(Default)]
struct Strings {
    all: String,
    ends: Vec<u32>,
    /// The number of each, with its hash, so that the table grows without reading them.
    numbers: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let recent = vec![Recent::default(); RECENT_SLOTS.start];
        Self { terms: Strings::default(), known: KnownWords::default(), recent }
    }
}

impl Vocabulary {
    /// Appends the number of each term of the `word` in `text`, and tells whether it has any.
    #[inline]
    pub fn push_terms(&mut self, text: &str, word: Range<usize>, out: &mut Vec<u32>) -> bool {
        let padded = padded(text, word.clone());
        if let Some(padded) = padded
            && let recent = &self.recent[self.slot(padded)]
            && recent.word == padded
        {
            // Copying all three is quicker than asking how many there are.
            let length = out.len() + recent.count as usize;
            out.extend_from_slice(&recent.terms);
            out.truncate(length);
            return true;
        }
        self.push_rarer(&text[word], padded, out)
    }

    #[inline(never)]
    fn push_rarer(&mut self, word: &str, padded: Option<u128>, out: &mut Vec<u32>) -> bool {
        if self.known.ranges.len() > KNOWN_WORDS {
            self.known = KnownWords::default();
        }
        if self.recent.len() < RECENT_SLOTS.end.min(2 * self.known.ranges.len()) {
            self.recent = vec![Recent::default(); 4 * self.recent.len()];
        }
        let start = out.len();
        match self.known.get(word) {
            Some(terms) => out.extend_from_slice(terms),
            None => self.learn(word, out),
        }
        let found = &out[start..];
        if let Some(word) = padded.filter(|_| matches!(found.len(), 1..=3)) {
            let mut terms = [0; 3];
            terms[..found.len()].copy_from_slice(found);
            let slot = self.slot(word);
            self.recent[slot] = Recent { word, terms, count: found.len() as u32 };
        }
        !found.is_empty()
    }

    #[inline]
    fn slot(&self, word: u128) -> usize {
        let folded = word as u64 ^ ((word >> 64) as u64).rotate_left(29);
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.recent.len().ilog2())) as usize
    }

    fn learn(&mut self, word: &str, out: &mut Vec<u32>) {
        let (start, mut mark) = (out.len(), 0);
        each_form(word, |form| {
            // A name's parts are mostly known words, and stemming is most of the work.
            let known = match form {
                WordForm::Letters(part) if mark == IS_PART => self.known.get(part),
                _ => None,
            };
            let number = known.map_or_else(|| self.terms.number(&form.term()), |terms| terms[0]);
            out.push(number | mark);
            mark = IS_PART;
        });
        // A word without terms is data, which may be of any length.
        if out.len() > start {
            self.known.insert(word, &out[start..]);
        }
    }

    /// How many terms there are.
    pub fn len(&self) -> usize {
        self.terms.ends.len()
    }

    /// About how much memory the terms take. The words are left out, since they are bounded.
    pub fn bytes(&self) -> usize {
        self.terms.all.len() + self.len() * TERM_OVERHEAD
    }

    /// The terms with their numbers, in the order of their bytes.
    pub fn sorted(&self) -> impl Iterator<Item = (&str, u32)> {
        // Most terms differ in their first bytes, which are compared as one number.
        let keyed = |number| {
            let (term, mut start) = (self.terms.get(number), [0; 8]);
            let length = term.len().min(8);
            start[..length].copy_from_slice(&term.as_bytes()[..length]);
            (u64::from_be_bytes(start), term, number)
        };
        let mut terms = Vec::from_iter((0..self.len() as u32).map(keyed));
        terms.sort_unstable();
        terms.into_iter().map(|(_, term, number)| (term, number))
    }
}

impl KnownWords {
    fn get(&self, word: &str) -> Option<&[u32]> {
        let Range { start, end } = self.ranges[self.words.find(word)? as usize];
        Some(&self.terms[start as usize..end as usize])
    }

    fn insert(&mut self, word: &str, terms: &[u32]) {
        let start = self.terms.len() as u32;
        self.words.push(word);
        self.terms.extend_from_slice(terms);
        self.ranges.push(start..self.terms.len() as u32);
    }
}

impl Strings {
    fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.all[start as usize..self.ends[number as usize] as usize]
    }

    fn find(&self, text: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(text) as u32;
        let is_same = |&(own, number): &(u32, u32)| own == hash && self.get(number) == text;
        self.numbers.find(widened(hash), is_same).map(|&(_, number)| number)
    }

    /// Adds a string that is not there yet.
    fn push(&mut self, text: &str) -> u32 {
        let (hash, number) = (self.hasher.hash_one(text) as u32, self.ends.len() as u32);
        self.all.push_str(text);
        self.ends.push(self.all.len() as u32);
        self.numbers.insert_unique(widened(hash), (hash, number), |&(hash, _)| widened(hash));
        number
    }

    fn number(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| self.push(text))
    }
}

/// The table reads both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The bytes of a word, padded with zeros. `None` if it is longer than 16, or too near the end.
#[inline]
fn padded(text: &str, word: Range<usize>) -> Option<u128> {
    let following = text.as_bytes()[word.start..].first_chunk::<16>()?;
    let padding = 16_usize.checked_sub(word.len())?;
    Some(u128::from_le_bytes(*following) & u128::MAX >> (8 * padding))
}
