//! Reads any text as a query. There is no syntax to get wrong.

use super::dates::{self, Period};
use super::stop_words::is_stop_word;
use crate::index::words::{stands_alone, terms, words};

/// Only this many words of a query are read.
const MAX_WORDS: usize = 256;

/// One word of the query.
#[derive(Clone)]
pub(super) struct Word<'a> {
    pub typed: &'a str,
    pub terms: Vec<String>,
}

/// Words that belong together: a quoted phrase, or what stands between two spaces, like a path.
pub(super) struct Group<'a> {
    pub words: Vec<Word<'a>>,
    pub quoted: bool,
}

pub(super) struct Parsed<'a> {
    pub groups: Vec<Group<'a>>,
    /// All the words, to look for as one phrase.
    pub whole: Vec<Word<'a>>,
    pub period: Option<Period>,
}

impl Word<'_> {
    pub fn is_stop_word(&self) -> bool {
        is_stop_word(self.typed)
    }

    pub fn is_unspaced(&self) -> bool {
        self.typed.starts_with(stands_alone)
    }
}

pub(super) fn parse(text: &str) -> Parsed<'_> {
    let text = words(text).nth(MAX_WORDS).map_or(text, |beyond| &text[..beyond.start]);
    let pieces: Vec<_> = text.split(['"', '“', '”']).collect();
    let mut groups = Vec::new();
    for (place, piece) in pieces.iter().enumerate() {
        if place % 2 == 1 && place + 1 < pieces.len() {
            groups.push(Group { words: words_of(piece), quoted: true });
        } else {
            groups.extend(
                piece
                    .split_whitespace()
                    .map(|chunk| Group { words: unquoted_words(chunk), quoted: false }),
            );
        }
    }
    groups.retain(|group| !group.words.is_empty());
    let says_something =
        |group: &Group<'_>| group.quoted || !group.words.iter().all(Word::is_stop_word);
    if groups.iter().any(says_something) {
        groups.retain(says_something);
    }
    Parsed { groups, whole: words_of(text), period: dates::period(text) }
}

fn words_of(text: &str) -> Vec<Word<'_>> {
    let all =
        words(text).map(|word| Word { typed: &text[word.clone()], terms: terms(&text[word]) });
    all.filter(|word| !word.terms.is_empty()).collect()
}

/// Without the `'s` of a possessive.
fn unquoted_words(chunk: &str) -> Vec<Word<'_>> {
    let trimmed = chunk.trim_end_matches(|c: char| !c.is_alphanumeric());
    words_of(trimmed.strip_suffix("'s").or(trimmed.strip_suffix("’s")).unwrap_or(chunk))
}
