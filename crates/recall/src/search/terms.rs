//! Turns a parsed query into the things that a document can hold, each with its documents.

use super::parse::{Group, Parsed, Word};
use super::spelling;
use crate::index::{Index, Posting};

/// Of a long query, only the rarest query terms are kept.
pub(super) const MAX_TERMS: usize = 32;

/// How many words in a row count as verbatim, and how many such runs are kept.
const RUN_WORDS: usize = 3;
const MAX_RUNS: usize = 10;

/// A query with more unknown words is pasted output, not a slip of the finger.
const MAX_CORRECTIONS: usize = 3;

/// A word, name or phrase to look for.
pub(super) struct QueryTerm {
    /// The terms of each word.
    pub phrase: Vec<Vec<String>>,
    pub postings: Vec<Posting>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Wanted,
    /// It was quoted: a conversation without it is no hit.
    Required,
    /// A few words of the query in a row, as when a message is pasted.
    Verbatim,
}

#[derive(Default)]
pub(super) struct QueryTerms {
    pub found: Vec<QueryTerm>,
    /// How many words occur nowhere.
    pub unknown: usize,
    /// Words as typed, with the terms that stand in for them.
    pub corrections: Vec<(String, String)>,
    /// Whether a quoted phrase occurs nowhere, so that its words were taken one by one.
    pub loosened: bool,
}

pub(super) fn gather(
    index: &Index,
    query: &Parsed<'_>,
    correct_spelling: bool,
) -> tantivy::Result<QueryTerms> {
    let mut gatherer = Gatherer { index, query_terms: QueryTerms::default(), unknown: Vec::new() };
    let only_quoted = query.groups.iter().all(|group| group.quoted);
    for group in &query.groups {
        let role = if group.quoted { Role::Required } else { Role::Wanted };
        if gatherer.add(&group.words, role)? {
            continue;
        }
        if only_quoted {
            return Ok(QueryTerms::default());
        }
        // Pasted errors quote things too, so the rest of the query still gets its answer.
        gatherer.query_terms.loosened |= group.quoted;
        gatherer.add_pieces(group)?;
    }
    if correct_spelling && gatherer.unknown.len() <= MAX_CORRECTIONS {
        gatherer.correct()?;
    }
    gatherer.query_terms.unknown = gatherer.unknown.len();
    gatherer.add_runs(&query.whole)?;
    let mut query_terms = gatherer.query_terms;
    query_terms
        .found
        .sort_by_key(|query_term| (query_term.role == Role::Wanted, query_term.postings.len()));
    query_terms.found.truncate(MAX_TERMS);
    Ok(query_terms)
}

struct Gatherer<'a> {
    index: &'a Index,
    query_terms: QueryTerms,
    unknown: Vec<&'a Word<'a>>,
}

impl<'a> Gatherer<'a> {
    /// Whether the words occur anywhere in a row.
    fn add(&mut self, words: &[Word<'_>], role: Role) -> tantivy::Result<bool> {
        let phrase: Vec<_> = words.iter().map(|word| word.terms.clone()).collect();
        if let Some(known) = self.query_terms.found.iter_mut().find(|known| known.phrase == phrase)
        {
            known.role = if role == Role::Required { role } else { known.role };
            return Ok(true);
        }
        let postings = self.index.postings(&phrase)?;
        let occurs = !postings.is_empty();
        self.query_terms.found.extend(occurs.then_some(QueryTerm { phrase, postings, role }));
        Ok(occurs)
    }

    /// The words of a group that occurs nowhere as a whole. In a script without spaces, a word is
    /// more often two characters than one.
    fn add_pieces(&mut self, group: &'a Group<'a>) -> tantivy::Result<()> {
        for run in group.words.chunk_by(|a, b| a.is_unspaced() && b.is_unspaced()) {
            for piece in run.windows(run.len().min(2)) {
                let is_known = (group.words.len() > 1 && piece[0].is_stop_word())
                    || self.add(piece, Role::Wanted)?;
                if !is_known && !piece[0].is_unspaced() {
                    self.unknown.push(&piece[0]);
                }
            }
        }
        Ok(())
    }

    fn add_runs(&mut self, words: &[Word<'_>]) -> tantivy::Result<()> {
        let enough = self.query_terms.found.len() + MAX_RUNS;
        let says_something = |run: &&[Word<'_>]| {
            run.len() == words.len() || run.iter().filter(|word| word.is_stop_word()).count() <= 1
        };
        for run in words.windows(words.len().clamp(2, RUN_WORDS)).filter(says_something) {
            if self.query_terms.found.len() < enough {
                self.add(run, Role::Verbatim)?;
            }
        }
        Ok(())
    }

    fn correct(&mut self) -> tantivy::Result<()> {
        for word in std::mem::take(&mut self.unknown) {
            let nearest =
                |thorough| spelling::nearest(self.index, word.typed, &word.terms[0], thorough);
            let near = match nearest(false)? {
                None if self.query_terms.found.is_empty() => nearest(true)?,
                near => near,
            };
            match near {
                Some(term)
                    if self.add(
                        &[Word { typed: word.typed, terms: vec![term.clone()] }],
                        Role::Wanted,
                    )? =>
                {
                    self.query_terms.corrections.push((word.typed.to_owned(), term));
                }
                _ => self.unknown.push(word),
            }
        }
        Ok(())
    }
}
