//! Cuts a query into words, also where its script has no spaces.
//!
//! The index holds such text by the character, so no dictionary has to agree with it. Japanese
//! shows its words by changing script: `表示速度が遅いサーバ` is `表示速度`, `が`, `遅`, `い` and `サーバ`,
//! and the hiragana are grammar. Chinese is cut at its stop words.

use std::ops::Range;

use super::stop_words::{chinese_stop_word, is_stop_word};
use crate::index::words::{stands_alone, terms, words};

/// One word of the query.
#[derive(Clone)]
pub(super) struct Word<'a> {
    pub typed: &'a str,
    /// Its terms. Without spaces, each character has its own.
    pub phrase: Vec<Vec<String>>,
    pub script: Script,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Script {
    Spaced,
    /// A run of it is mostly one borrowed word.
    Katakana,
    /// Hiragana, or a Chinese stop word.
    Grammar,
    /// Han, Hangul, Thai and the like, of which a run may be several words.
    Unspaced,
}

impl Word<'_> {
    pub fn is_stop_word(&self) -> bool {
        self.script == Script::Grammar || is_stop_word(self.typed)
    }
}

pub(super) fn segment(text: &str) -> Vec<Word<'_>> {
    let is_japanese = text.contains(is_hiragana);
    let mut found: Vec<Word<'_>> = Vec::new();
    let (mut last, mut stop_word_end) = (Range::default(), 0);
    for place in words(text) {
        let terms = terms(&text[place.clone()]);
        let Some(first) = terms.first().and_then(|term| term.chars().next()) else { continue };
        if !is_japanese && let Some(stop_word) = chinese_stop_word(&text[place.start..]) {
            stop_word_end = stop_word_end.max(place.start + stop_word.len());
        }
        let script = if place.start < stop_word_end { Script::Grammar } else { script(first) };
        match found.last_mut() {
            Some(word)
                if script != Script::Spaced && word.script == script && last.end == place.start =>
            {
                last.end = place.end;
                word.typed = &text[last.clone()];
                word.phrase.push(terms);
            }
            _ => {
                found.push(Word { typed: &text[place.clone()], phrase: vec![terms], script });
                last = place;
            }
        }
    }
    found
}

fn script(c: char) -> Script {
    match c {
        '\u{30a1}'..='\u{30ff}' => Script::Katakana,
        _ if is_hiragana(c) => Script::Grammar,
        _ if stands_alone(c) => Script::Unspaced,
        _ => Script::Spaced,
    }
}

pub(super) fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grammar_parts_the_words() {
        for (text, expected) in [
            ("CIの実行が完了したｻｰﾊﾞ", "CI (の) 実行 (が) 完了 (した) ｻｰﾊﾞ"),
            ("为什么数据库的连接超时了，redis呢", "(为什么) 数据库 (的) 连接超时 (了) redis (呢)"),
            ("the 한글 파일", "(the) 한글 파일"),
        ] {
            let show = |word: &Word<'_>| match word.is_stop_word() {
                true => format!("({})", word.typed),
                false => word.typed.to_owned(),
            };
            assert_eq!(Vec::from_iter(segment(text).iter().map(show)).join(" "), expected);
        }
    }
}
