//! Hands terms to tantivy, working out each distinct word only once.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::words::{terms, words};

/// The cache starts over past this many words, which bounds its memory.
const CACHED_WORDS: usize = 100_000;

/// All terms of a word stand at the word's position.
///
/// A lookup mostly waits for memory, so the entries are small and the terms lie close together.
#[derive(Clone, Default)]
pub(super) struct WordTokenizer {
    /// By the word's bytes as one number, which is compared without a call or a pointer.
    short: HashMap<u128, Terms>,
    long: HashMap<Box<str>, Terms>,
    /// The terms of all cached words, one after the other.
    text: String,
    /// Where each term ends in `text`.
    ends: Vec<u32>,
    token: Token,
}

/// The terms of one word.
#[derive(Clone, Copy)]
struct Terms {
    /// Where the first starts and ends in the tokenizer's `text`. Most words have only that one.
    first: (u32, u32),
    /// The range of `ends` that has the others.
    more: (u32, u32),
}

impl WordTokenizer {
    fn terms(&mut self, text: &str, word: Range<usize>) -> Terms {
        let following =
            text.as_bytes()[word.start..].first_chunk::<16>().filter(|_| word.len() <= 16);
        let packed = following
            .map(|bytes| u128::from_le_bytes(*bytes) & u128::MAX >> (128 - 8 * word.len()));
        let known = match packed {
            Some(packed) => self.short.get(&packed),
            None => self.long.get(&text[word.clone()]),
        };
        known.copied().unwrap_or_else(|| self.learn(&text[word], packed))
    }

    #[cold]
    fn learn(&mut self, word: &str, packed: Option<u128>) -> Terms {
        if self.short.len() + self.long.len() > CACHED_WORDS {
            *self = Self::default();
        }
        let mut terms = terms(word).into_iter();
        let start = self.text.len() as u32;
        self.text.extend(terms.next());
        let (first, more) = ((start, self.text.len() as u32), self.ends.len() as u32);
        for term in terms {
            self.text.push_str(&term);
            self.ends.push(self.text.len() as u32);
        }
        let terms = Terms { first, more: (more, self.ends.len() as u32) };
        match packed {
            Some(packed) => self.short.insert(packed, terms),
            // A word that has no term is data, which may be of any length.
            None if first.0 == first.1 => None,
            None => self.long.insert(word.into(), terms),
        };
        terms
    }
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        TermStream { tokenizer: self, text, pulled: None }
    }
}

pub(super) struct TermStream<'a> {
    tokenizer: &'a mut WordTokenizer,
    text: &'a str,
    pulled: Option<std::vec::IntoIter<Token>>,
}

impl TokenStream for TermStream<'_> {
    /// What the indexer calls.
    fn process(&mut self, sink: &mut dyn FnMut(&Token)) {
        for (position, word) in words(self.text).enumerate() {
            let Terms { first: (mut start, first_end), more } =
                self.tokenizer.terms(self.text, word);
            if start == first_end {
                continue;
            }
            let WordTokenizer { text, ends, token, .. } = self.tokenizer;
            token.position = position;
            for &end in [first_end].iter().chain(&ends[more.0 as usize..more.1 as usize]) {
                token.text.clear();
                token.text.push_str(&text[start as usize..end as usize]);
                sink(token);
                start = end;
            }
        }
    }

    fn advance(&mut self) -> bool {
        if self.pulled.is_none() {
            let mut tokens = Vec::new();
            self.process(&mut |token| tokens.push(token.clone()));
            self.pulled = Some(tokens.into_iter());
        }
        self.pulled
            .as_mut()
            .and_then(Iterator::next)
            .map(|next| self.tokenizer.token = next)
            .is_some()
    }

    fn token(&self) -> &Token {
        &self.tokenizer.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokenizer.token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_words_give_the_terms_of_fresh_ones() {
        let line =
            format!("getUserName ___ {} Café a_rather_long_function_name runs ", "x".repeat(300));
        let text = line.repeat(2);
        let mut found = Vec::new();
        let mut add = |token: &Token| found.push((token.position, token.text.clone()));
        WordTokenizer::default().token_stream(&text).process(&mut add);
        let each = words(&text).enumerate().flat_map(|(position, word)| {
            terms(&text[word]).into_iter().map(move |term| (position, term))
        });
        assert_eq!(found, Vec::from_iter(each));
    }
}
