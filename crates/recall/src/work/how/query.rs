//! How well a command, and what was said about it, fit each word of a question.

use super::glossary::{DESTRUCTIVE, MEANINGS};
use super::keywords::{Keyword, keywords, stem};
use super::usage::Used;

/// Later words of a question are not read.
const MAX_TERMS: usize = 24;

/// What a match is worth, beside 1 for the very word in the command's name.
const SYNONYM: f32 = 0.8;
const PART_OF_NAME: f32 = 0.9;
const IMPLIED: f32 = 0.9;
const ARGUMENT: f32 = 0.8;
const PART_OF_ARGUMENT: f32 = 0.5;

/// A shorter term is in too many names by chance: `go` in `cargo`.
const MIN_PART_BYTES: usize = 4;

pub(super) struct QueryTerm {
    /// As it was asked.
    pub word: String,
    /// The term and its synonyms, each with a space on both sides and with its worth.
    forms: Vec<(String, f32)>,
    /// The first words of the rows of the glossary that have it.
    meanings: Vec<&'static str>,
    pub asks_to_destroy: bool,
}

impl QueryTerm {
    pub fn all_of(question: &str) -> Vec<Self> {
        let stems = |words: &[&str]| words.iter().map(|word| stem(word)).collect::<Vec<_>>();
        let rows: Vec<_> = MEANINGS
            .iter()
            .map(|(words, narrower, _)| (words[0], stems(words), narrower))
            .collect();
        let term = |Keyword { term, word }| {
            let (mut forms, mut meanings) = (vec![(format!(" {term} "), 1.0)], Vec::new());
            for (meaning, equal, narrower) in
                rows.iter().filter(|(_, equal, _)| equal.contains(&term))
            {
                meanings.push(*meaning);
                forms.extend(
                    equal.iter().chain(&stems(narrower)).map(|stem| (format!(" {stem} "), SYNONYM)),
                );
            }
            let asks_to_destroy = rows.iter().any(|(meaning, equal, narrower)| {
                DESTRUCTIVE.contains(meaning)
                    && (equal.contains(&term) || stems(narrower).contains(&term))
            });
            Self { word, forms, meanings, asks_to_destroy }
        };
        keywords(question).into_iter().take(MAX_TERMS).map(term).collect()
    }

    /// Whether an answer may lack it: it is "run", or two characters that may be no word.
    pub fn is_optional(&self) -> bool {
        self.meanings == ["run"] || !self.forms[0].0.is_ascii()
    }

    /// From 0 to 1: whether these terms have this one.
    pub fn in_terms(&self, terms: &str) -> f32 {
        self.forms.iter().find(|(form, _)| terms.contains(form)).map_or(0.0, |(_, worth)| *worth)
    }

    /// From 0 to 1: whether the command itself has this term.
    pub fn in_command(&self, command: &Used) -> f32 {
        let part = if self.is_part_of(&command.name) { PART_OF_NAME } else { 0.0 };
        let fields = [
            (1.0, &command.name),
            (IMPLIED, &command.implied),
            (ARGUMENT, &command.arguments),
            (PART_OF_ARGUMENT, &command.details),
        ];
        fields.iter().map(|(worth, terms)| worth * self.in_terms(terms)).fold(part, f32::max)
    }

    /// Whether it starts or ends one of these terms, as `markdown` does `markdownlint`.
    fn is_part_of(&self, terms: &str) -> bool {
        let term = self.forms[0].0.trim();
        term.len() >= MIN_PART_BYTES
            && terms.split(' ').any(|name| name.starts_with(term) || name.ends_with(term))
    }
}
