//! Turns a parsed query into the things that a document can hold, each with its documents.

use tantivy::Result;

use super::parse::{Group, Parsed};
use super::segment::{Script, Word};
use super::spelling;
use crate::index::{Index, Posting};

/// Of a long query, only the rarest query terms are kept.
pub(super) const MAX_TERMS: usize = 32;

/// How many words in a row count as verbatim, and how many such runs are kept.
const RUN_WORDS: usize = 3;
const MAX_RUNS: usize = 10;

/// What two or three words in a row add, beside one word that is as rare.
const RUN_WEIGHT: f32 = 0.5;

/// What one character of a script without spaces counts for. Most words have two.
const CHARACTER_WEIGHT: f32 = 0.7;

/// More characters without a space are likely to be several words.
const LONGEST_UNSPACED_WORD: usize = 3;

/// A query with more unknown words is pasted output, not a slip of the finger.
const MAX_CORRECTIONS: usize = 3;

/// The terms of each word, in a row.
type Phrase = [Vec<String>];

/// A word, name or phrase to look for.
pub(super) struct QueryTerm {
    pub phrase: Vec<Vec<String>>,
    pub postings: Vec<Posting>,
    pub role: Role,
    /// What it counts for, beside one word that is as rare.
    pub weight: f32,
}

/// Ordered by which are kept first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It was quoted: a conversation without it is no hit.
    Required,
    /// A few words of the query in a row, as when a message is pasted.
    Verbatim,
    /// An identifier, a path or a code.
    Name,
    Word,
    /// Two words of the query in a row, which often name one thing.
    Pair,
}

/// What to do about a word that occurs nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fallback {
    None,
    NearSpelling,
    /// The query's last word is completed first.
    Completion,
}

#[derive(Default)]
pub(super) struct QueryTerms {
    pub found: Vec<QueryTerm>,
    /// How many words occur nowhere.
    pub unknown: usize,
    /// A step with this many verbatim runs has the query nearly word for word.
    pub runs_of_a_copy: Option<u32>,
    /// Words as typed, with the terms that stand in for them.
    pub corrections: Vec<(String, String)>,
    /// Whether a quoted phrase occurs nowhere, so that its words were taken one by one.
    pub loosened: bool,
}

impl Role {
    /// Whether it only repeats words that other query terms have.
    pub fn is_repeat(self) -> bool {
        matches!(self, Self::Verbatim | Self::Pair)
    }
}

/// A word that passes `is_real_word` is no slip, even if it occurs nowhere.
pub(super) fn gather(
    index: &Index,
    query: &Parsed<'_>,
    fallback: Fallback,
    is_real_word: &dyn Fn(&str) -> bool,
) -> Result<QueryTerms> {
    let mut gatherer = Gatherer { index, query_terms: QueryTerms::default(), unknown: Vec::new() };
    let only_quoted = query.groups.iter().all(|group| group.quoted);
    for group in &query.groups {
        if gatherer.add_whole(group)? {
            continue;
        }
        if only_quoted {
            return Ok(QueryTerms::default());
        }
        // Pasted errors quote things too, so the rest of the query still gets its answer.
        gatherer.query_terms.loosened |= group.quoted;
        gatherer.add_pieces(group)?;
    }
    if fallback != Fallback::None && gatherer.unknown.len() <= MAX_CORRECTIONS {
        let unfinished = query.whole.last().filter(|_| fallback == Fallback::Completion);
        gatherer.correct(unfinished.map(|word| word.typed), is_real_word)?;
    }
    gatherer.query_terms.unknown = gatherer.unknown.len();
    gatherer.add_runs(&query.whole)?;
    let mut query_terms = gatherer.query_terms;
    query_terms.found.sort_by_key(|term| (term.role, term.postings.len()));
    query_terms.found.truncate(MAX_TERMS);
    Ok(query_terms)
}

struct Gatherer<'a> {
    index: &'a Index,
    query_terms: QueryTerms,
    unknown: Vec<&'a Word<'a>>,
}

impl<'a> Gatherer<'a> {
    /// Whether the phrase occurs anywhere.
    fn add(&mut self, phrase: &Phrase, role: Role, weight: f32) -> Result<bool> {
        let found = &mut self.query_terms.found;
        if let Some(known) = found.iter_mut().find(|known| known.phrase == phrase) {
            known.role = if role == Role::Required { role } else { known.role };
            return Ok(true);
        }
        let postings = self.index.postings(phrase)?;
        if postings.is_empty() {
            return Ok(false);
        }
        found.push(QueryTerm { phrase: phrase.to_vec(), postings, role, weight });
        Ok(true)
    }

    /// Whether the group is one thing, and occurs.
    fn add_whole(&mut self, group: &Group<'_>) -> Result<bool> {
        let phrase = Vec::from_iter(group.words.iter().flat_map(|word| word.phrase.clone()));
        let is_sentence = phrase.len() > LONGEST_UNSPACED_WORD
            && group.words.iter().any(|word| word.script != Script::Spaced);
        let role = match group {
            Group { quoted: true, .. } => Role::Required,
            _ if is_sentence => return Ok(false),
            Group { is_name: true, .. } => Role::Name,
            _ => Role::Word,
        };
        self.add(&phrase, role, (group.words.len() as f32).sqrt())
    }

    fn add_pieces(&mut self, group: &'a Group<'a>) -> Result<()> {
        for word in group.words.iter().filter(|word| group.words.len() == 1 || !word.is_stop_word())
        {
            if word.script != Script::Spaced {
                self.add_unspaced(word)?;
            } else if !self.add(&word.phrase, Role::Word, 1.0)? {
                self.unknown.push(word);
            }
        }
        Ok(())
    }

    /// Where a run's words end is not known, so each two characters in a row stand for them.
    fn add_unspaced(&mut self, word: &Word<'_>) -> Result<()> {
        let length = word.phrase.len();
        if length == 1 {
            return self.add(&word.phrase, Role::Word, CHARACTER_WEIGHT).map(drop);
        }
        let is_one_word = word.script != Script::Unspaced;
        if is_one_word && self.add(without_long_vowel(&word.phrase), Role::Word, 1.0)? {
            return Ok(());
        }
        let words = if is_one_word { 1.0 } else { length as f32 / 2.0 };
        for bigram in word.phrase.windows(2) {
            self.add(bigram, Role::Word, words / (length - 1) as f32)?;
        }
        Ok(())
    }

    fn add_runs(&mut self, words: &[Word<'_>]) -> Result<()> {
        // Each unit is a word's phrase, and whether it is a stop word.
        let mut units: Vec<(&Phrase, bool)> = Vec::new();
        for word in words {
            let size = if word.script == Script::Unspaced { 2 } else { word.phrase.len() };
            units.extend(word.phrase.chunks(size).map(|unit| (unit, word.is_stop_word())));
        }
        let joined = |run: &[(&Phrase, bool)]| {
            Vec::from_iter(run.iter().flat_map(|(phrase, _)| phrase.iter().cloned()))
        };
        let stop_words =
            |run: &[(&Phrase, bool)]| run.iter().filter(|(_, is_stop)| *is_stop).count();

        if units.len() >= RUN_WORDS {
            let runs = units.len() + 1 - RUN_WORDS;
            self.query_terms.runs_of_a_copy = Some((runs / 2 + 1).min(MAX_RUNS / 2) as u32);
        }
        let enough = self.query_terms.found.len() + MAX_RUNS;
        for run in units.windows(units.len().clamp(2, RUN_WORDS)) {
            if self.query_terms.found.len() < enough
                && (run.len() == units.len() || stop_words(run) <= 1)
            {
                self.add(&joined(run), Role::Verbatim, RUN_WEIGHT)?;
            }
        }
        for pair in units.windows(2).filter(|_| units.len() > 2) {
            if self.query_terms.found.len() < MAX_TERMS && stop_words(pair) == 0 {
                self.add(&joined(pair), Role::Pair, RUN_WEIGHT)?;
            }
        }
        Ok(())
    }

    fn correct(
        &mut self,
        unfinished: Option<&str>,
        is_real_word: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        for word in std::mem::take(&mut self.unknown) {
            if is_real_word(word.typed) {
                self.unknown.push(word);
                continue;
            }
            let nearest =
                |thorough| spelling::nearest(self.index, word.typed, &word.phrase[0][0], thorough);
            let mut near = None;
            if unfinished == Some(word.typed) {
                near = spelling::completion(self.index, word.typed)?;
            }
            if near.is_none() {
                near = nearest(false)?;
            }
            if near.is_none() && self.query_terms.found.is_empty() {
                near = nearest(true)?;
            }
            match near {
                Some(term) if self.add(&[vec![term.clone()]], Role::Word, 1.0)? => {
                    self.query_terms.corrections.push((word.typed.to_owned(), term));
                }
                _ => self.unknown.push(word),
            }
        }
        Ok(())
    }
}

/// A long borrowed word is written with and without its last `ー`: `サーバー`, `サーバ`.
fn without_long_vowel(phrase: &Phrase) -> &Phrase {
    match phrase {
        [rest @ .., last] if rest.len() > 2 && last[0] == "ー" => rest,
        _ => phrase,
    }
}
