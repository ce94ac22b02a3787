//! The terms by which questions and commands are compared.

use super::glossary::{FILLER, MEANINGS, PHRASES};
use crate::index::words::{stands_alone, terms, words};
use crate::search::stop_words::{chinese_stop_word, is_stop_word};

/// A term, and the word that it came from.
pub(super) struct Keyword {
    pub term: String,
    pub word: String,
}

/// The distinct terms of a text in order, without those of its grammar.
pub(super) fn keywords(text: &str) -> Vec<Keyword> {
    let text =
        PHRASES.iter().fold(text.to_owned(), |text, (long, short)| text.replace(long, short));
    let mut found: Vec<Keyword> = Vec::new();
    let mut add = |term: String, word: &str| {
        if found.iter().all(|known| known.term != term) {
            found.push(Keyword { term, word: word.to_owned() });
        }
    };
    let mut reached = 0;
    for range in words(&text) {
        let (word, rest) = (&text[range.clone()], &text[range.start..]);
        if range.start < reached {
            continue;
        }
        if !word.starts_with(stands_alone) {
            if !is_stop_word(word) && !FILLER.iter().any(|it| it.eq_ignore_ascii_case(word)) {
                terms(word).into_iter().for_each(|term| add(term, word));
            }
        } else if let Some((known, meaning)) = known_word(rest) {
            reached = range.start + known.len();
            meaning.into_iter().for_each(|meaning| add(stem(meaning), known));
        } else if let Some(pair) = pair(rest) {
            add(pair.to_owned(), pair);
        }
    }
    found
}

/// The terms of a text, each with a space on both sides, so that one is found by a plain search.
pub(super) fn joined(text: &str) -> String {
    keywords(text).iter().fold(" ".to_owned(), |all, keyword| all + &keyword.term + " ")
}

pub(super) fn stem(word: &str) -> String {
    terms(word).into_iter().next().unwrap_or_default()
}

/// The longest word of the glossary that `text` starts with, and its meaning unless it is filler.
fn known_word(text: &str) -> Option<(&'static str, Option<&'static str>)> {
    let meant = MEANINGS
        .iter()
        .flat_map(|(latin, _, others)| others.iter().map(|other| (*other, Some(latin[0]))));
    let filler = FILLER.iter().copied().chain(chinese_stop_word(text));
    let all = meant.chain(filler.map(|word| (word, None)));
    all.filter(|(word, _)| text.starts_with(word)).max_by_key(|(word, _)| word.len())
}

/// Nothing marks the ends of other words in these scripts, so each two characters in a row are a
/// term. Hiragana is mostly grammar.
fn pair(text: &str) -> Option<&str> {
    let is_telling = |c: char| stands_alone(c) && !('\u{3041}'..='\u{309f}').contains(&c);
    let mut chars = text.chars();
    let (first, second) = (chars.next()?, chars.next()?);
    let is_pair =
        is_telling(first) && is_telling(second) && known_word(&text[first.len_utf8()..]).is_none();
    is_pair.then(|| &text[..first.len_utf8() + second.len_utf8()])
}
