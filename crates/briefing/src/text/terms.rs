//! What a text is about, as terms that can be compared across wordings.

use std::collections::HashSet;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};

use super::lexicon::{Cue, Language, Lexicon};
use super::script::{Script, normalize};

/// A longer run of letters is data, not a word.
const MAX_WORD: usize = 40;

/// The stem of a word, or two characters of a script without spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub(crate) text: String,
    /// Whether it is said in any project's daily work, as "commit" and "fix" are.
    pub(crate) is_routine: bool,
}

/// The terms of a text in order, each once and without function words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Terms(Vec<Term>);

impl Terms {
    pub(crate) fn of(text: &str) -> Self {
        let names: Vec<_> = text.split_whitespace().map(without_folders).collect();
        let words = normalize(&names.join(" "));
        let lexicon = Language::of(&words).unwrap_or(Language::English).lexicon();
        let mut terms = Self::default();
        for word in words.split(' ') {
            if word.starts_with(Script::is_unspaced) {
                terms.add_unspaced(word, lexicon);
            } else {
                terms.add_word(word, lexicon);
            }
        }
        terms
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Term> {
        self.0.iter()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The terms that are not routine, and so tell one subject from another.
    pub(crate) fn telling(&self) -> Self {
        Self(self.iter().filter(|term| !term.is_routine).cloned().collect())
    }

    /// These but for the `others`.
    pub(crate) fn without(mut self, others: &Self) -> Self {
        self.0.retain(|term| !others.contains(&term.text));
        self
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        self.iter().any(|term| term.text == text)
    }

    /// How many of these are in `other`.
    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.iter().filter(|term| other.contains(&term.text)).count()
    }

    /// Whether there are terms, and at least `percent` of them are in `other`.
    pub(crate) fn is_within(&self, other: &Self, percent: usize) -> bool {
        !self.is_empty() && self.shared(other) * 100 >= self.len() * percent
    }

    fn add(&mut self, text: &str, is_routine: bool) {
        if !self.contains(text) {
            self.0.push(Term { text: text.to_owned(), is_routine });
        }
    }

    fn add_word(&mut self, word: &str, lexicon: &Lexicon) {
        static ROUTINE: LazyLock<HashSet<String>> =
            LazyLock::new(|| Language::English.lexicon().all(Cue::Routine).map(stem).collect());
        let is_listed = |lexicon: &Lexicon, cue| lexicon.longest(cue, word).is_some();
        let is_small_number = word.len() < 3 && word.bytes().all(|byte| byte.is_ascii_digit());
        if (2..=MAX_WORD).contains(&word.len())
            && !is_small_number
            && !is_listed(lexicon, Cue::Function)
            && !is_listed(Language::English.lexicon(), Cue::Function)
        {
            let stem = stem(word);
            self.add(&stem, ROUTINE.contains(&stem) || is_listed(lexicon, Cue::Routine));
        }
    }

    /// Hiragana spells grammar and is left out. A run of katakana is one word, and a Korean word
    /// mostly has its stem in two syllables.
    fn add_unspaced(&mut self, text: &str, lexicon: &Lexicon) {
        let chars: Vec<char> = text.chars().collect();
        for run in chars.chunk_by(|a, b| Script::of(*a) == Script::of(*b)) {
            let word: String = run.iter().collect();
            let listed = |cue| lexicon.longest(cue, &word);
            match Script::of(run[0]) {
                Script::Han => self.add_han(&word, lexicon),
                Script::Katakana if run.len() > 1 => {
                    self.add(word.trim_end_matches('ー'), listed(Cue::Routine) == Some(word.len()));
                }
                Script::Hangul if run.len() > 1 && listed(Cue::Function).is_none() => {
                    self.add(&String::from_iter(&run[..2]), listed(Cue::Routine).is_some());
                }
                _ => {}
            }
        }
    }

    /// Listed words are taken whole. What lies between them is cut into overlapping pairs.
    fn add_han(&mut self, text: &str, lexicon: &Lexicon) {
        let mut rest = text;
        let mut previous = None;
        while let Some(next) = rest.chars().next() {
            let routine = lexicon.longest(Cue::Routine, rest);
            if let Some(length) = routine.or_else(|| lexicon.longest(Cue::Function, rest)) {
                if routine.is_some() {
                    self.add(&rest[..length], true);
                }
                (rest, previous) = (&rest[length..], None);
                continue;
            }
            if let Some(previous) = previous {
                self.add(&String::from_iter([previous, next]), false);
            }
            (rest, previous) = (&rest[next.len_utf8()..], Some(next));
        }
    }
}

/// Much of a project's history shares the folders of a path or an address. Its last name tells.
fn without_folders(word: &str) -> &str {
    let is_path = word.is_ascii() && word.matches(['/', '\\']).count() > 1;
    if !is_path {
        return word;
    }
    let path = word.split(['?', '#']).next().unwrap_or(word);
    path.rsplit(['/', '\\']).find(|name| name.contains(char::is_alphanumeric)).unwrap_or_default()
}

/// Cutting a word short stands in for the stemmers of languages other than English.
fn stem(word: &str) -> String {
    if !word.chars().all(char::is_alphabetic) {
        return word.strip_suffix('s').unwrap_or(word).to_owned();
    }
    if word.is_ascii() {
        return Stemmer::new(Algorithm::English).stem(word).chars().take(9).collect();
    }
    word.chars().take(5).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_name_the_subject_in_any_script() {
        let cases = [
            ("Please fix the retries in src/net/webhooks.py", "retri webhook"),
            ("決済画面のレイアウトを修正してください", "決済 済画 画面 レイアウト"),
            ("请帮我修复登录页面的问题", "登录 录页 页面"),
            ("결제 화면을 수정해 주세요", "결제 화면"),
            ("Исправь корзину, пожалуйста", "корзи"),
            ("ok, commit and push", ""),
        ];
        for (text, expected) in cases {
            let telling = Terms::of(text).telling();
            let found: Vec<_> = telling.iter().map(|term| term.text.as_str()).collect();
            assert_eq!(found.join(" "), expected);
        }
    }
}
