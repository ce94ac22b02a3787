//! Small steps over bytes. Every one that looks around takes a bound, which keeps time linear.

use std::ops::Range;

use bstr::ByteSlice;

/// How far a rule looks along a line for context.
const LINE_REACH: usize = 400;

/// Reading a byte string around a position.
pub(crate) trait Text {
    /// The byte at `at`, or a line break outside the text.
    fn at(&self, at: usize) -> u8;
    /// The byte before `at`, or a line break at the start.
    fn before(&self, at: usize) -> u8;
    /// Up to `most` bytes from `at` on.
    fn ahead(&self, at: usize, most: usize) -> &[u8];
    /// Up to `most` bytes before `at`.
    fn behind(&self, at: usize, most: usize) -> &[u8];

    /// `N` bytes from `at` on, with line breaks past the end.
    fn block<const N: usize>(&self, at: usize) -> [u8; N] {
        let rest = self.ahead(at, N);
        rest.try_into().unwrap_or_else(|_| {
            let mut block = [b'\n'; N];
            block[..rest.len()].copy_from_slice(rest);
            block
        })
    }

    /// Whether `word` stands at `at`, in any case.
    fn has(&self, at: usize, word: &str) -> bool {
        self.ahead(at, word.len()).eq_ignore_ascii_case(word.as_bytes())
    }

    /// The end of the run of at most `most` accepted bytes that starts at `at`.
    fn run(&self, at: usize, most: usize, accept: impl Fn(u8) -> bool) -> usize {
        at + self.ahead(at, most).iter().take_while(|&&byte| accept(byte)).count()
    }

    /// The start of the run of at most `most` accepted bytes that ends at `at`.
    fn run_back(&self, at: usize, most: usize, accept: impl Fn(u8) -> bool) -> usize {
        at - self.behind(at, most).iter().rev().take_while(|&&byte| accept(byte)).count()
    }

    /// The position after the spaces and tabs at `at`.
    fn skip_blanks(&self, at: usize) -> usize {
        self.run(at, 80, is_blank)
    }

    /// The word that ends before `at`, blanks aside.
    fn word_before(&self, at: usize) -> Range<usize> {
        let end = self.run_back(at, 8, is_blank);
        self.run_back(end, 40, is_word)..end
    }

    /// The part of the line that leads up to `at`.
    fn line_before(&self, at: usize) -> &[u8] {
        let near = self.behind(at, LINE_REACH);
        &near[near.rfind_byte(b'\n').map_or(0, |found| found + 1)..]
    }

    /// The rest of the line from `at`.
    fn line_after(&self, at: usize) -> &[u8] {
        let near = self.ahead(at, LINE_REACH);
        &near[..near.find_byte(b'\n').unwrap_or(near.len())]
    }

    /// The size of the diff mark, line number or log prefix that the line at `below` shares with
    /// the line around `above`, digits aside.
    fn shared_prefix(&self, above: usize, below: usize) -> usize {
        let (one, other) = (self.line_before(above), self.ahead(below, LINE_REACH));
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b' ';
        let pairs = one.iter().zip(other);
        let size = pairs.take_while(|(a, b)| a == b || (is_numeric(a) && is_numeric(b))).count();
        other.run_back(size, size, |byte| is_alnum(byte) || is_quote(byte))
    }

    /// The lines from `at` on, without their line ends and trailing blanks.
    fn line_spans(&self, at: usize) -> impl Iterator<Item = Range<usize>> {
        let mut next = at;
        self.ahead(at, usize::MAX).lines_with_terminator().map(move |line| {
            let start = next;
            next += line.len();
            start..start + line.trim_ascii_end().len()
        })
    }
}

impl Text for [u8] {
    fn at(&self, at: usize) -> u8 {
        self.get(at).copied().unwrap_or(b'\n')
    }

    fn before(&self, at: usize) -> u8 {
        self.at(at.wrapping_sub(1))
    }

    fn ahead(&self, at: usize, most: usize) -> &[u8] {
        let rest = self.get(at..).unwrap_or_default();
        &rest[..rest.len().min(most)]
    }

    fn behind(&self, at: usize, most: usize) -> &[u8] {
        self.get(at.saturating_sub(most)..at).unwrap_or_default()
    }
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(crate) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub(crate) const fn is_alnum(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

pub(crate) const fn is_word(byte: u8) -> bool {
    is_alnum(byte) || byte == b'_'
}

pub(crate) const fn is_url_safe(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

/// A byte of a setting's name, such as `spring.datasource.password`.
pub(crate) fn is_name(byte: u8) -> bool {
    is_url_safe(byte) || byte == b'.'
}

/// A sign that password policies ask for, and names do not have.
pub(crate) fn is_symbol(byte: u8) -> bool {
    matches!(byte, b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*')
}

pub(crate) fn is_base64(byte: u8) -> bool {
    is_alnum(byte) || matches!(byte, b'+' | b'/' | b'=')
}

pub(crate) fn count(text: &[u8], accept: impl Fn(&u8) -> bool) -> usize {
    text.iter().filter(|byte| accept(byte)).count()
}

pub(crate) fn is_mixed_case(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_lowercase) && text.iter().any(u8::is_ascii_uppercase)
}

/// The words of an identifier or a sentence: `getHTTPToken2` has `get`, `HTTP` and `Token`.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(u8::is_ascii_alphabetic)?;
        let capitals = text.run(start, usize::MAX, |byte| byte.is_ascii_uppercase());
        at = match capitals - start {
            0 | 1 => text.run(capitals, usize::MAX, |byte| byte.is_ascii_lowercase()),
            _ if text.at(capitals).is_ascii_lowercase() => capitals - 1,
            _ => capitals,
        };
        Some(&text[start..at])
    })
}

/// A fixed set of words, written as one string and compared in any case.
pub(crate) struct WordSet<const SLOTS: usize = 256> {
    list: &'static [u8],
    /// An open-addressed table of offsets into `list`, plus one.
    slots: [u16; SLOTS],
}

impl<const SLOTS: usize> WordSet<SLOTS> {
    /// `list` holds words in lower case, with spaces between them.
    pub(crate) const fn new(list: &'static str) -> Self {
        let list = list.as_bytes();
        let mut slots = [0; SLOTS];
        let (mut start, mut stored) = (0, 0);
        while start < list.len() {
            let mut end = start;
            while end < list.len() && list[end] != b' ' {
                end += 1;
            }
            stored += 1;
            assert!(end > start && stored < SLOTS * 3 / 4);
            let mut slot = Self::slot(list.split_at(end).0.split_at(start).1);
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = start as u16 + 1;
            start = end + 1;
        }
        Self { list, slots }
    }

    const fn slot(word: &[u8]) -> usize {
        let (first, last) = (word[0] | 0x20, word[word.len() - 1] | 0x20);
        (first as usize * 31 + last as usize * 7 + word.len() * 57) % SLOTS
    }

    pub(crate) fn has(&self, word: &[u8]) -> bool {
        !word.is_empty()
            && (Self::slot(word)..)
                .map_while(|slot| usize::from(self.slots[slot % SLOTS]).checked_sub(1))
                .any(|start| {
                    matches!(self.list.at(start + word.len()), b' ' | b'\n')
                        && self.list.ahead(start, word.len()).eq_ignore_ascii_case(word)
                })
    }

    /// Whether one of the [`words`] of `text` is in the set.
    pub(crate) fn occurs_in(&self, text: &[u8]) -> bool {
        words(text).any(|word| self.has(word))
    }
}

/// Whether `value` ends in two digits.
pub(crate) fn ends_in_number(value: &[u8]) -> bool {
    matches!(value, [.., b'0'..=b'9', b'0'..=b'9'])
}
