//! Reads any text as a query. There is no syntax to get wrong.

use super::dates::{self, Period};
use super::segment::{Script, Word, is_hiragana, segment};
use crate::index::words::words;

/// Only this many words of a query are read.
const MAX_WORDS: usize = 256;

/// Words that belong together: a quoted phrase, or what stands between two spaces, like a path.
pub(super) struct Group<'a> {
    pub words: Vec<Word<'a>>,
    pub quoted: bool,
    /// Whether it looks like an identifier, a path or a code, and not like prose.
    pub is_name: bool,
}

pub(super) struct Parsed<'a> {
    pub groups: Vec<Group<'a>>,
    /// All the words, to look for some in a row.
    pub whole: Vec<Word<'a>>,
    pub period: Option<Period>,
}

pub(super) fn parse(text: &str) -> Parsed<'_> {
    let text = words(text).nth(MAX_WORDS).map_or(text, |beyond| &text[..beyond.start]);
    let pieces: Vec<_> = text.split(['"', '“', '”']).collect();
    let mut groups = Vec::new();
    for (place, piece) in pieces.iter().enumerate() {
        if place % 2 == 1 && place + 1 < pieces.len() {
            groups.push(Group { words: segment(piece), quoted: true, is_name: false });
        } else {
            groups.extend(piece.split_whitespace().map(unquoted));
        }
    }
    groups.retain(|group| !group.words.is_empty());
    if groups.iter().any(Group::says_something) {
        groups.retain(Group::says_something);
    }
    Parsed { groups, whole: segment(text), period: dates::period(text) }
}

impl Parsed<'_> {
    /// Whether it has only names and quoted phrases, which are found as they are or not at all.
    pub fn is_literal(&self) -> bool {
        self.groups.iter().all(|group| group.quoted || group.is_name)
    }
}

impl Group<'_> {
    /// Three or more hiragana that stand by themselves are a word, and not the end of one.
    fn says_something(&self) -> bool {
        let is_kana_word =
            |word: &Word<'_>| word.phrase.len() > 2 && word.typed.starts_with(is_hiragana);
        self.quoted || self.words.iter().any(|word| !word.is_stop_word() || is_kana_word(word))
    }
}

fn unquoted(chunk: &str) -> Group<'_> {
    let trimmed = chunk.trim_end_matches(|c: char| !c.is_alphanumeric());
    let without_possessive = trimmed.strip_suffix("'s").or(trimmed.strip_suffix("’s"));
    let words = segment(without_possessive.unwrap_or(chunk));
    let is_name = words.iter().all(|word| word.script == Script::Spaced)
        && (trimmed.contains(|c: char| c.is_ascii_digit() || "_./\\:".contains(c))
            || trimmed.starts_with("--")
            || words.iter().any(|word| word.phrase[0].len() > 1));
    Group { words, quoted: false, is_name }
}
