//! Hands terms to tantivy, working out each distinct word only once.

use foldhash::HashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::words::{terms, words};

/// The cache starts over past this many words, which bounds its memory.
const CACHED_WORDS: usize = 100_000;

/// All terms of a word stand at the word's position.
#[derive(Clone, Default)]
pub(super) struct WordTokenizer {
    cache: HashMap<Box<str>, Vec<String>>,
    token: Token,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = Terms<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Terms<'a> {
        if self.cache.len() > CACHED_WORDS {
            self.cache.clear();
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
        let WordTokenizer { cache, token } = self.tokenizer;
        for (position, word) in words(self.text).enumerate() {
            let word = &self.text[word];
            let known = match cache.get(word) {
                Some(known) => known,
                None => cache.entry(word.into()).or_insert(terms(word)),
            };
            token.position = position;
            for term in known {
                token.text.clone_from(term);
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
