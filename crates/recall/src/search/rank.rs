//! Collects the documents that hold a query's terms, and ranks their conversations.

use std::borrow::Cow;

use eddy_archive::{Key, StepSet};
use trajectory_format::Kind;

use super::dates::Period;
use super::matches::{Match, Matches, Occurrence, held, mask};
use super::score::{Ranked, Scorer};
use super::terms::{QueryTerms, Role};
use crate::error::Result;
use crate::index::{Facts, Index};

/// The conversations that hold every required query term, best first. Empty `kinds` means all.
///
/// `steps_in_scope` gives a conversation's steps that count, or `None` for all.
pub(super) fn rank(
    index: &Index,
    query_terms: &QueryTerms,
    kinds: &[Kind],
    period: Option<Period>,
    steps_in_scope: &mut dyn FnMut(Key) -> Result<Option<StepSet>>,
) -> Result<Vec<Ranked>> {
    let mut occurrences =
        Vec::with_capacity(query_terms.found.iter().map(|term| term.postings.len()).sum());
    for (term, found) in (0..).zip(&query_terms.found) {
        let each = found.postings.iter();
        occurrences.extend(each.map(|posting| Occurrence {
            document: posting.document,
            term,
            count: posting.count.try_into().unwrap_or(u16::MAX),
        }));
    }
    // The stable sort merges the runs, which are each in order already.
    occurrences.sort_by_key(|occurrence| occurrence.document);
    let verbatim = mask(&query_terms.found, |role| role == Role::Verbatim);
    let mut matches = Vec::new();
    let mut scope = None;
    for occurrences in occurrences.chunk_by(|a, b| a.document == b.document) {
        let found = Match::new(index, occurrences, verbatim);
        let Facts { conversation, step, kind, .. } = found.facts;
        if scope.as_ref().is_none_or(|(key, _)| *key != conversation) {
            scope = Some((conversation, steps_in_scope(conversation)?));
        }
        let steps = scope.as_ref().and_then(|(_, steps)| steps.as_ref());
        // A title counts as the first step.
        if steps.is_none_or(|steps| steps.contains(step))
            && (kinds.is_empty() || kind.is_some_and(|kind| kinds.contains(&kind)))
        {
            matches.push(found);
        }
    }
    let conversations = by_conversation(index, &matches)?;

    let scorer = Scorer::new(index, query_terms, &conversations, period);
    let required = mask(&query_terms.found, |role| role == Role::Required);
    let complete = conversations.iter().filter(|found| held(&found.matches) & required == required);
    let mut ranked: Vec<_> = complete.map(|found| scorer.score(found)).collect();
    ranked.sort_unstable_by(Ranked::best_first);
    Ok(ranked)
}

/// Ordered by key. The documents of a conversation that grew may lie anywhere in the index.
fn by_conversation<'m, 'a>(
    index: &Index,
    matches: &'m [Match<'a>],
) -> Result<Vec<Matches<'m, 'a>>> {
    let key = |run: &[Match<'_>]| run[0].facts.conversation;
    let mut runs = Vec::from_iter(matches.chunk_by(|a, b| {
        a.facts.conversation == b.facts.conversation && a.facts.place() < b.facts.place()
    }));
    runs.sort_by_key(|run| (key(run), run[0].facts.place()));
    let each = runs.chunk_by(|a, b| key(a) == key(b)).map(|runs| {
        let mut matches = Cow::Borrowed(runs[0]);
        if runs.len() > 1 {
            matches = Cow::Owned(runs.concat());
            matches.to_mut().sort_by_key(|found| found.facts.place());
        }
        Ok(Matches { matches, total_bytes: index.total_bytes(key(runs[0]))? })
    });
    each.collect()
}
