//! Finds a few hundred keywords in one pass, with tables that are built at compile time.
//!
//! It is the shift-or algorithm on pairs of bytes. The keywords are spread over 16 buckets, and a
//! bucket is searched where four pairs in a row could each belong to one of its keywords.

use std::ops::Range;

use crate::text::Text;

const BUCKETS: usize = 16;
const PAIRS: usize = 4;
const BUCKET_SIZE: usize = 32;
const HASH_BITS: u32 = 12;

#[derive(Clone, Copy)]
struct Keyword {
    text: &'static [u8],
    /// The index of its list.
    list: usize,
}

pub(super) struct Matcher {
    /// For each pair's hash, a bit is clear if the pair can stand at that place in that bucket.
    masks: [u64; 1 << HASH_BITS],
    /// The hash of the first pair of each keyword, and the keyword.
    buckets: [([u16; BUCKET_SIZE], [Keyword; BUCKET_SIZE]); BUCKETS],
    sizes: [usize; BUCKETS],
}

impl Matcher {
    /// Each list holds keywords of two bytes or more, in lower case, with commas between them.
    pub(super) const fn new<T>(lists: &[(&'static str, T)]) -> Self {
        let empty = ([0; BUCKET_SIZE], [Keyword { text: &[], list: 0 }; BUCKET_SIZE]);
        let mut matcher =
            Self { masks: [!0; 1 << HASH_BITS], buckets: [empty; BUCKETS], sizes: [0; BUCKETS] };
        let (mut list, mut count) = (0, 0);
        while list < lists.len() {
            let mut rest = lists[list].0.as_bytes();
            while !rest.is_empty() {
                let mut size = 0;
                while size < rest.len() && rest[size] != b',' {
                    size += 1;
                }
                // A short keyword accepts any pair after its end, so it shares only with its like.
                let bucket = if size <= PAIRS {
                    size - 2
                } else {
                    PAIRS - 1 + count % (BUCKETS - PAIRS + 1)
                };
                matcher.add(bucket, Keyword { text: rest.split_at(size).0, list });
                rest = if size < rest.len() { rest.split_at(size + 1).1 } else { &[] };
                count += 1;
            }
            list += 1;
        }
        matcher
    }

    const fn add(&mut self, bucket: usize, keyword: Keyword) {
        let (text, slot) = (keyword.text, self.sizes[bucket]);
        self.buckets[bucket].0[slot] = hash([text[0], text[1]]) as u16;
        self.buckets[bucket].1[slot] = keyword;
        self.sizes[bucket] += 1;
        let mut place = 0;
        while place < PAIRS {
            let allowed = !(1 << (place * BUCKETS + bucket));
            if place + 1 < text.len() {
                self.masks[hash([text[place], text[place + 1]])] &= allowed;
            } else if slot == 0 {
                let mut pair = 0;
                while pair < self.masks.len() {
                    self.masks[pair] &= allowed;
                    pair += 1;
                }
            }
            place += 1;
        }
    }

    /// Calls `found` with the list and the place of each keyword in `text`, in order and any case.
    pub(super) fn find(&self, text: &[u8], mut found: impl FnMut(usize, Range<usize>)) {
        let mut state = !0;
        let mut step = |at: usize, pair: [u8; 2]| {
            state = state << BUCKETS | self.masks[hash(pair)];
            if state < !0 << ((PAIRS - 1) * BUCKETS) {
                self.confirm(text, at + 1 - PAIRS, state, &mut found);
            }
        };
        let mut at = 0;
        while let Some(block) = text[at..].first_chunk::<9>() {
            for offset in 0..8 {
                step(at + offset, [block[offset], block[offset + 1]]);
            }
            at += 8;
        }
        // A short keyword at the very end is seen only some pairs later.
        for at in at..text.len() + PAIRS - 2 {
            step(at, [text.at(at), text.at(at + 1)]);
        }
    }

    #[cold]
    #[inline(never)]
    fn confirm(
        &self,
        text: &[u8],
        at: usize,
        state: u64,
        found: &mut impl FnMut(usize, Range<usize>),
    ) {
        let first = hash([text.at(at), text.at(at + 1)]) as u16;
        let mut candidates = !state >> ((PAIRS - 1) * BUCKETS);
        while candidates != 0 {
            let bucket = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let (firsts, keywords) = &self.buckets[bucket];
            for (&pair, keyword) in firsts[..self.sizes[bucket]].iter().zip(keywords) {
                if pair == first
                    && text.ahead(at, keyword.text.len()).eq_ignore_ascii_case(keyword.text)
                {
                    found(keyword.list, at..at + keyword.text.len());
                }
            }
        }
    }
}

/// The same in any case.
const fn hash(pair: [u8; 2]) -> usize {
    ((u16::from_le_bytes(pair) as u32 | 0x2020).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS))
        as usize
}

#[cfg(test)]
mod tests {
    use super::Matcher;

    #[test]
    fn keywords_of_any_size_are_found_at_any_place() {
        static MATCHER: Matcher = Matcher::new(&[("pw,key,salt", ()), ("token,密码", ())]);
        for (keyword, list) in [("PW", 0), ("Key", 0), ("salt", 0), ("toKen", 1), ("密码", 1)] {
            for (before, after) in
                (0..20).flat_map(|before| (0..12).map(move |after| (before, after)))
            {
                let text =
                    ["toke".repeat(5)[20 - before..].to_owned(), keyword.into(), "-".repeat(after)];
                let mut found = Vec::new();
                MATCHER.find(text.concat().as_bytes(), |list, span| found.push((list, span)));
                assert_eq!(found, [(list, before..before + keyword.len())]);
            }
        }
    }
}
