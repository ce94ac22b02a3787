//! Scores conversations: BM25 of the whole, plus its best step, plus its best three steps in a row.

use std::borrow::Cow;

use eddy_archive::{Key, StepSet};
use trajectory_format::Kind;

use super::dates::Period;
use super::terms::{MAX_TERMS, QueryTerm, QueryTerms, Role};
use crate::error::Result;
use crate::index::{Facts, Index};

/// BM25's `k1`: how slowly repeats of a word stop counting.
const SATURATION: f32 = 1.2;

/// BM25's `b`: how much length counts against a conversation, and against a step.
const CONVERSATION_LENGTH: f32 = 0.75;
const STEP_LENGTH: f32 = 0.5;

/// What the best window and the best step count for, beside the whole conversation.
const WINDOW_SHARE: f32 = 0.5;
const STEP_SHARE: f32 = 0.3;

/// What tool output can add at most, beside talk.
const OUTPUT_SHARE: f32 = 0.4;

/// A step that holds this many runs of the query's words is what the query was pasted from.
const PASTED_RUNS: u32 = 2;

/// How many neighbouring steps are scored together.
const WINDOW: u32 = 3;

/// How many steps of a conversation are named.
const MATCHES: usize = 3;

/// A conversation that holds some of the query.
pub(super) struct Ranked {
    pub key: Key,
    pub score: f32,
    /// The share of the query's weight that its best window holds.
    pub coverage: f32,
    /// The weight that its best window holds, as a multiple of that of a word that occurs only once.
    pub evidence: f32,
    /// Its best documents, best first.
    pub steps: [Option<Facts>; MATCHES],
}

/// A document with one or more query terms.
#[derive(Clone, Copy)]
struct Match<'a> {
    facts: Facts,
    occurrences: &'a [Occurrence],
    /// Its query terms, one bit each.
    held: u32,
    is_output: bool,
    emphasis: f32,
}

#[derive(Clone, Copy)]
struct Occurrence {
    document: u32,
    term: u16,
    count: u16,
}

/// How much a query term tells, by how few documents and conversations hold it.
#[derive(Clone, Copy, Default)]
struct Weight {
    in_step: f32,
    in_conversation: f32,
}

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
    let verbatim = mask(&query_terms.found, Role::Verbatim);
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
    let required = mask(&query_terms.found, Role::Required);
    let complete = conversations.iter().filter(|found| held(&found.matches) & required == required);
    let mut ranked: Vec<_> = complete.map(|found| scorer.score(found)).collect();
    ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.key.cmp(&a.key)));
    Ok(ranked)
}

/// The matches in one conversation, in the order of its steps.
struct Matches<'m, 'a> {
    matches: Cow<'m, [Match<'a>]>,
    /// The length of the whole conversation.
    total_bytes: f32,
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

struct Scorer<'a> {
    index: &'a Index,
    weights: [Weight; MAX_TERMS],
    /// The query terms that make up the query, which the verbatim one only repeats.
    counted: u32,
    known_weight: f32,
    unknown_weight: f32,
    rarest_weight: f32,
    average_bytes: f32,
    average_total_bytes: f32,
    period: Option<Period>,
}

impl<'a> Scorer<'a> {
    fn new(
        index: &'a Index,
        query_terms: &QueryTerms,
        conversations: &[Matches<'_, '_>],
        period: Option<Period>,
    ) -> Self {
        let mut spread = [0; MAX_TERMS];
        for Matches { matches, .. } in conversations {
            bits(held(matches)).for_each(|term| spread[term] += 1);
        }
        let mut weights = [Weight::default(); MAX_TERMS];
        for ((weight, term), spread) in weights.iter_mut().zip(&query_terms.found).zip(spread) {
            let words =
                if term.role == Role::Verbatim { 0.5 } else { (term.phrase.len() as f32).sqrt() };
            weight.in_step = words * idf(term.postings.len() as u32, index.documents());
            weight.in_conversation = words * idf(spread, index.conversations());
        }
        let all = || conversations.iter().flat_map(|found| found.matches.iter());
        let rarest_weight = idf(1, index.documents());
        let counted =
            mask(&query_terms.found, Role::Wanted) | mask(&query_terms.found, Role::Required);
        Self {
            index,
            weights,
            counted,
            known_weight: bits(counted).map(|term| weights[term].in_step).sum(),
            unknown_weight: query_terms.unknown as f32 * rarest_weight,
            rarest_weight,
            average_bytes: all().map(|found| found.facts.bytes).sum::<f32>() / all().count() as f32,
            average_total_bytes: conversations.iter().map(|found| found.total_bytes).sum::<f32>()
                / conversations.len() as f32,
            period,
        }
    }

    fn score(&self, Matches { matches, total_bytes }: &Matches<'_, '_>) -> Ranked {
        let length = total_bytes / self.average_total_bytes;
        let whole = self.bm25(matches, length_factor(length, CONVERSATION_LENGTH), |weight| {
            weight.in_conversation
        });

        let mut steps = [None; MATCHES];
        let mut step_scores = [0_f32; MATCHES];
        let (mut best_window, mut best_held) = (0_f32, 0_f32);
        for (place, found) in matches.iter().enumerate() {
            let end = found.facts.place() + WINDOW;
            let size = matches[place..].iter().take_while(|next| next.facts.place() < end).count();
            let window = &matches[place..place + size];
            let own = self.passage(&window[..1]);
            if let Some(rank) = step_scores.iter().position(|&score| own > score) {
                steps[rank..].rotate_right(1);
                step_scores[rank..].rotate_right(1);
                (steps[rank], step_scores[rank]) = (Some(found.facts), own);
            }
            best_window = best_window.max(if size == 1 { own } else { self.passage(window) });
            best_held = best_held.max(
                bits(held(window) & self.counted).map(|term| self.weights[term].in_step).sum(),
            );
        }

        let favour = self.period.map_or(1.0, |period| {
            let [first, last] = [0, matches.len() - 1]
                .map(|end| period.favour(self.index.date(matches[end].document())));
            first.max(last)
        });
        Ranked {
            key: matches[0].facts.conversation,
            score: (whole + WINDOW_SHARE * best_window + STEP_SHARE * step_scores[0]) * favour,
            coverage: best_held / (self.known_weight + self.unknown_weight),
            evidence: best_held / self.rarest_weight,
            steps,
        }
    }

    fn passage(&self, steps: &[Match<'_>]) -> f32 {
        let bytes = steps.iter().map(|found| found.facts.bytes).sum::<f32>() / steps.len() as f32;
        self.bm25(steps, length_factor(bytes / self.average_bytes, STEP_LENGTH), |weight| {
            weight.in_step
        })
    }

    /// Tool output adds at most a part of what talk can, however often it repeats a word.
    fn bm25(&self, matches: &[Match<'_>], length: f32, weight: impl Fn(Weight) -> f32) -> f32 {
        let saturated = |count: f32| count / (count + SATURATION * length);
        let each = bits(held(matches)).map(|term| {
            let mut counts = [0.0; 2];
            for found in matches.iter().filter(|found| found.held & 1 << term != 0) {
                // Occurrences are in the order of their query terms.
                let place = (found.held & ((1 << term) - 1)).count_ones() as usize;
                counts[usize::from(found.is_output)] +=
                    found.emphasis * f32::from(found.occurrences[place].count);
            }
            let [talk, output] = counts.map(saturated);
            weight(self.weights[term]) * (talk + OUTPUT_SHARE * output * (1.0 - talk))
        });
        each.sum()
    }
}

impl<'a> Match<'a> {
    fn new(index: &Index, occurrences: &'a [Occurrence], verbatim: u32) -> Self {
        let facts = index.facts(occurrences[0].document);
        let held = occurrences.iter().fold(0, |held, occurrence| held | 1 << occurrence.term);
        let (is_output, emphasis) = voice(facts.kind);
        let is_output = is_output && (held & verbatim).count_ones() < PASTED_RUNS;
        Self { facts, occurrences, held, is_output, emphasis }
    }

    fn document(&self) -> u32 {
        self.occurrences[0].document
    }
}

/// Whether a kind is tool output, and what one occurrence in it counts for.
fn voice(kind: Option<Kind>) -> (bool, f32) {
    match kind {
        None => (false, 2.0),
        Some(Kind::Prompt | Kind::Reply | Kind::Memory) => (false, 1.0),
        Some(Kind::Plan | Kind::Summary) => (false, 0.8),
        Some(Kind::Thinking) => (false, 0.5),
        Some(_) => (true, 1.0),
    }
}

fn idf(holding: u32, all: u32) -> f32 {
    (1.0 + (all.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}

fn length_factor(relative_length: f32, strength: f32) -> f32 {
    1.0 - strength + strength * relative_length
}

/// The query terms that these documents hold, one bit each.
fn held(matches: &[Match<'_>]) -> u32 {
    matches.iter().fold(0, |held, found| held | found.held)
}

fn mask(query_terms: &[QueryTerm], role: Role) -> u32 {
    (0..)
        .zip(query_terms)
        .filter(|(_, term)| term.role == role)
        .fold(0, |mask, (place, _)| mask | 1 << place)
}

fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
