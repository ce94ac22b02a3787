//! The documents that hold some of a query. A set of query terms is a number with one bit for each.

use std::borrow::Cow;

use trajectory_format::Kind;

use super::terms::{QueryTerm, Role};
use crate::index::{Facts, Index};

/// A step that holds this many runs of the query's words is what the query was pasted from.
const PASTED_RUNS: u32 = 2;

/// The matches in one conversation, in the order of its steps.
pub(super) struct Matches<'m, 'a> {
    pub matches: Cow<'m, [Match<'a>]>,
    /// The length of the whole conversation.
    pub total_bytes: f32,
}

/// A document with one or more query terms.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub facts: Facts,
    /// In the order of their query terms.
    occurrences: &'a [Occurrence],
    /// Its query terms.
    pub held: u32,
    /// Whether a tool printed it. The opposite is talk.
    pub is_output: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub document: u32,
    pub term: u16,
    pub count: u16,
}

impl<'a> Match<'a> {
    pub fn new(index: &Index, occurrences: &'a [Occurrence], verbatim: u32) -> Self {
        let facts = index.facts(occurrences[0].document);
        let held = occurrences.iter().fold(0, |held, occurrence| held | 1 << occurrence.term);
        let is_output = !is_talk(facts.kind) && (held & verbatim).count_ones() < PASTED_RUNS;
        Self { facts, occurrences, held, is_output }
    }

    pub fn document(&self) -> u32 {
        self.occurrences[0].document
    }

    /// How often it holds a query term, which is among its [`held`](Self::held).
    pub fn count(&self, term: usize) -> f32 {
        let place = (self.held & ((1 << term) - 1)).count_ones();
        self.occurrences[place as usize].count.into()
    }
}

fn is_talk(kind: Option<Kind>) -> bool {
    use Kind::{Memory, Plan, Prompt, Reply, Summary, Thinking};
    matches!(kind, None | Some(Prompt | Reply | Memory | Plan | Summary | Thinking))
}

/// The query terms that these documents hold.
pub(super) fn held(matches: &[Match<'_>]) -> u32 {
    matches.iter().fold(0, |held, found| held | found.held)
}

/// The query terms whose role passes.
pub(super) fn mask(query_terms: &[QueryTerm], passes: impl Fn(Role) -> bool) -> u32 {
    let places = (0..).zip(query_terms).filter(|(_, term)| passes(term.role));
    places.fold(0, |mask, (place, _)| mask | 1 << place)
}

pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
