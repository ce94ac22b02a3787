//! Hands terms to tantivy, working out each distinct word only once.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::words::{terms, words};

/// The cache starts over past this many words, which bounds its memory.
const CACHED_WORDS: usize = 50_000;

/// All terms of a word stand at the word's position.
#[derive(Clone, Default)]
pub(super) struct WordTokenizer {
    /// By the word's bytes as one number, which is compared without a call or a pointer.
    short: HashMap<u128, Tokens>,
    long: HashMap<Box<str>, Tokens>,
    token: Token,
}

/// Most words have one term, so that one is kept in place.
#[derive(Clone)]
struct Tokens {
    first: Option<Token>,
    more: Box<[Token]>,
}

impl Tokens {
    fn of(word: &str) -> Self {
        let mut tokens = terms(word).into_iter().map(|text| Token { text, ..Token::default() });
        Self { first: tokens.next(), more: tokens.collect() }
    }
}

impl WordTokenizer {
    fn tokens(&mut self, text: &str, word: Range<usize>) -> &mut Tokens {
        let following =
            text.as_bytes()[word.start..].first_chunk::<16>().filter(|_| word.len() <= 16);
        let packed = following
            .map(|bytes| u128::from_le_bytes(*bytes) & u128::MAX >> (128 - 8 * word.len()));
        match packed {
            Some(packed) => self.short.entry(packed).or_insert_with(|| Tokens::of(&text[word])),
            None => self
                .long
                .entry(text[word.clone()].into())
                .or_insert_with(|| Tokens::of(&text[word])),
        }
    }
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = Terms<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Terms<'a> {
        if self.short.len() + self.long.len() > CACHED_WORDS {
            *self = Self::default();
        }
        Terms { tokenizer: self, text, pulled: None }
    }
}

pub(super) struct Terms<'a> {
    tokenizer: &'a mut WordTokenizer,
    text: &'a str,
    pulled: Option<std::vec::IntoIter<Token>>,
}

impl TokenStream for Terms<'_> {
    /// What the indexer calls.
    fn process(&mut self, sink: &mut dyn FnMut(&Token)) {
        for (position, word) in words(self.text).enumerate() {
            let Tokens { first, more } = self.tokenizer.tokens(self.text, word);
            for token in first.iter_mut().chain(more) {
                token.position = position;
                sink(token);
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
