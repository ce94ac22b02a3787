//! Finds a few hundred keywords in one pass, with tables that are built at compile time.
//!
//! It is the shift-or algorithm on pairs of bytes. The keywords are spread over 16 buckets, and
//! compared only where four pairs in a row could each belong to a keyword of one bucket.

use std::ops::Range;

use crate::text::Text;

const BUCKETS: usize = 16;
const PAIRS: usize = 4;
const MOST_KEYWORDS: usize = 320;
const BLOCK: usize = 64;
const HASHES: usize = 1 << 12;

#[derive(Clone, Copy)]
struct Keyword {
    text: &'static [u8],
    /// The index of its list.
    list: u8,
    /// The next keyword with the same hash of its first pair; 0 ends the chain.
    next: u16,
}

pub(super) struct Matcher {
    /// For each pair's hash, a bit is clear if the pair can stand at that place in that bucket.
    masks: [u64; HASHES],
    /// For each pair's hash, the first keyword that opens with it.
    firsts: [u16; HASHES],
    keywords: [Keyword; MOST_KEYWORDS],
}

impl Matcher {
    /// Each list holds keywords of two bytes or more, in lower case, with commas between them.
    pub(super) const fn new<T>(lists: &[(&'static str, T)]) -> Self {
        // Buckets 0 to 2 are for keywords of 2 to 4 bytes, which accept any pair after their end.
        let wildcards = 0b111 << (3 * BUCKETS) | 0b11 << (2 * BUCKETS) | 0b1 << BUCKETS;
        let mut matcher = Self {
            masks: [!wildcards; HASHES],
            firsts: [0; HASHES],
            keywords: [Keyword { text: &[], list: 0, next: 0 }; MOST_KEYWORDS],
        };
        let (mut list, mut id) = (0, 0);
        while list < lists.len() {
            let mut rest = lists[list].0.as_bytes();
            while !rest.is_empty() {
                let mut size = 0;
                while size < rest.len() && rest[size] != b',' {
                    size += 1;
                }
                id += 1;
                matcher.add(id, list as u8, rest.split_at(size).0);
                rest = if size < rest.len() { rest.split_at(size + 1).1 } else { &[] };
            }
            list += 1;
        }
        matcher
    }

    const fn add(&mut self, id: usize, list: u8, text: &'static [u8]) {
        let bucket = if text.len() <= PAIRS { text.len() - 2 } else { 3 + id % (BUCKETS - 3) };
        let mut place = 0;
        while place < PAIRS && place + 1 < text.len() {
            self.masks[hash([text[place], text[place + 1]])] &= !(1 << (place * BUCKETS + bucket));
            place += 1;
        }
        self.keywords[id] = Keyword { text, list, next: 0 };
        // At the end of its chain, so that the rules of one place run in the order of the lists.
        let mut link = &mut self.firsts[hash([text[0], text[1]])];
        let mut last = *link as usize;
        while last != 0 {
            link = &mut self.keywords[last].next;
            last = *link as usize;
        }
        *link = id as u16;
    }

    /// Calls `found` with the list and the place of each keyword in `text`, in order and any case.
    #[inline(never)]
    pub(super) fn find(&self, text: &[u8], mut found: impl FnMut(usize, Range<usize>)) {
        let mut state = !0;
        // A short keyword at the very end is seen only some pairs later.
        for start in (0..text.len() + PAIRS - 2).step_by(BLOCK) {
            let block = text.block::<{ BLOCK + 1 }>(start);
            // In a loop of their own, the hashes compile to vector code.
            let hashes: [u16; BLOCK] =
                std::array::from_fn(|at| hash([block[at], block[at + 1]]) as u16);
            // Gathered without branches, the candidates cost one wrong prediction each.
            let mut candidates = 0u64;
            for &hash in &hashes {
                state = state << BUCKETS | self.masks[usize::from(hash) % HASHES];
                candidates = candidates * 2 + u64::from(state < !0 << ((PAIRS - 1) * BUCKETS));
            }
            while candidates != 0 {
                let offset = candidates.leading_zeros() as usize;
                candidates ^= 1 << (BLOCK - 1 - offset);
                self.confirm(text, start + offset + 1 - PAIRS, &mut found);
            }
        }
    }

    #[inline(never)]
    fn confirm(&self, text: &[u8], at: usize, found: &mut impl FnMut(usize, Range<usize>)) {
        let mut id = self.firsts[hash([text.at(at), text.at(at + 1)])];
        while id != 0 {
            let Keyword { text: keyword, list, next } = self.keywords[usize::from(id)];
            let last = keyword.len() - 1;
            if (text.at(at + last) ^ keyword[last]) & !0x20 == 0
                && text.ahead(at, keyword.len()).eq_ignore_ascii_case(keyword)
            {
                found(list.into(), at..at + keyword.len());
            }
            id = next;
        }
    }
}

/// Six bits of each byte, which tell all printable ASCII apart but for its case.
const fn hash([first, second]: [u8; 2]) -> usize {
    (fold(first) as usize) << 6 | fold(second) as usize
}

const fn fold(byte: u8) -> u8 {
    byte & 0x1f | byte >> 1 & 0x20
}

#[cfg(test)]
mod tests {
    use super::Matcher;

    #[test]
    fn keywords_of_any_size_are_found_at_any_place() {
        static MATCHER: Matcher = Matcher::new(&[("pw,key,salt", ()), ("token,密码", ())]);
        for (keyword, list) in [("PW", 0), ("Key", 0), ("salt", 0), ("toKen", 1), ("密码", 1)] {
            for (before, after) in
                (0..80).flat_map(|before| (0..12).map(move |after| (before, after)))
            {
                let text = [
                    "toke".repeat(20)[80 - before..].to_owned(),
                    keyword.into(),
                    "-".repeat(after),
                ];
                let mut found = Vec::new();
                MATCHER.find(text.concat().as_bytes(), |list, span| found.push((list, span)));
                assert_eq!(found, [(list, before..before + keyword.len())]);
            }
        }
    }
}
