//! Scores a conversation by its words. Four BM25 scores are added up: those of the whole, of what
//! was asked and answered, of its best step, and of its best three steps in a row.

use std::cmp::Ordering;

use eddy_archive::Key;
use trajectory_format::Kind;

use super::dates::Period;
use super::matches::{Match, Matches, bits, held, mask};
use super::terms::{MAX_TERMS, QueryTerms, Role};
use crate::index::{Facts, Index};

/// BM25's `k1`: how slowly repeats of a word stop counting. It is high for a whole conversation,
/// where repeats are what tells its subject from a mention in passing.
const SATURATION: f32 = 1.2;
const CONVERSATION_SATURATION: f32 = 3.0;

/// BM25's `b`: how much length counts against a text. A message is seldom long for being wordy.
const LENGTH_PENALTY: f32 = 0.75;
const MESSAGE_LENGTH_PENALTY: f32 = 0.5;

/// The length of a message of a few sentences.
const MESSAGE_BYTES: f32 = 300.0;

/// What each of the four scores counts for.
const WHOLE_SHARE: f32 = 2.0;
const MESSAGES_SHARE: f32 = 0.5;
const WINDOW_SHARE: f32 = 0.5;
const STEP_SHARE: f32 = 0.3;

/// What tool output can add at most, beside talk.
const OUTPUT_SHARE: f32 = 0.4;

/// How much a conversation makes a word common if only its tools' output has it. Listings and logs
/// carry a project's words into every conversation.
const OUTPUT_SPREAD: f32 = 0.2;

/// How many neighbouring steps are scored together.
const WINDOW: u32 = 3;

/// How many steps of a conversation are named.
pub(super) const MATCHES: usize = 3;

/// A conversation that holds some of the query.
pub(super) struct Ranked {
    pub key: Key,
    pub score: f32,
    /// The share of the query's weight that its best window holds.
    pub coverage: f32,
    /// The weight that its best window holds, as a multiple of that of a word that occurs only once.
    pub evidence: f32,
    /// Whether it holds the query nearly word for word, or the names that are most of the query.
    pub is_exact: bool,
    /// The step among its `steps` that only its meaning put there, by its place.
    pub by_meaning: Option<u32>,
    /// Its best documents, best first.
    pub steps: [Option<Facts>; MATCHES],
}

impl Ranked {
    pub fn best_first(a: &Self, b: &Self) -> Ordering {
        b.score.total_cmp(&a.score).then(b.key.cmp(&a.key))
    }
}

pub(super) struct Scorer<'a> {
    index: &'a Index,
    /// How much each query term tells, by how few documents hold it.
    step_weights: [f32; MAX_TERMS],
    /// The same, by how few conversations do.
    conversation_weights: [f32; MAX_TERMS],
    /// The query terms that make up the query, which the others only repeat.
    counted: u32,
    names: u32,
    verbatim: u32,
    runs_of_a_copy: Option<u32>,
    /// The weight of all the query's words, with those that occur nowhere.
    query_weight: f32,
    rarest_weight: f32,
    average_bytes: f32,
    average_total_bytes: f32,
    period: Option<Period>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        index: &'a Index,
        query_terms: &QueryTerms,
        conversations: &[Matches<'_, '_>],
        period: Option<Period>,
    ) -> Self {
        let mut spread = [0.0; MAX_TERMS];
        for Matches { matches, .. } in conversations {
            let talk = matches.iter().filter(|found| !found.is_output);
            let in_talk = talk.fold(0, |held, found| held | found.held);
            bits(in_talk).for_each(|term| spread[term] += 1.0);
            bits(held(matches) & !in_talk).for_each(|term| spread[term] += OUTPUT_SPREAD);
        }
        let (mut step_weights, mut conversation_weights) = ([0.0; MAX_TERMS], [0.0; MAX_TERMS]);
        for (place, term) in query_terms.found.iter().enumerate() {
            step_weights[place] = term.weight * idf(term.postings.len() as f32, index.documents());
            conversation_weights[place] = term.weight * idf(spread[place], index.conversations());
        }
        let all = || conversations.iter().flat_map(|found| found.matches.iter());
        let rarest_weight = idf(1.0, index.documents());
        let counted = mask(&query_terms.found, |role| !role.is_repeat());
        let known_weight: f32 = bits(counted).map(|term| step_weights[term]).sum();
        Self {
            index,
            step_weights,
            conversation_weights,
            counted,
            names: mask(&query_terms.found, |role| role == Role::Name),
            verbatim: mask(&query_terms.found, |role| role == Role::Verbatim),
            runs_of_a_copy: query_terms.runs_of_a_copy,
            query_weight: known_weight + query_terms.unknown as f32 * rarest_weight,
            rarest_weight,
            average_bytes: all().map(|found| found.facts.bytes).sum::<f32>() / all().count() as f32,
            average_total_bytes: conversations.iter().map(|found| found.total_bytes).sum::<f32>()
                / conversations.len() as f32,
            period,
        }
    }

    pub fn score(&self, Matches { matches, total_bytes }: &Matches<'_, '_>) -> Ranked {
        let length = length_factor(total_bytes / self.average_total_bytes, LENGTH_PENALTY);
        let whole =
            bm25(matches, CONVERSATION_SATURATION * length, &self.conversation_weights, emphasis);
        let messages = bm25(matches, SATURATION, &self.step_weights, message_emphasis);

        let mut steps = [None; MATCHES];
        let mut step_scores = [0_f32; MATCHES];
        let (mut best_window, mut best_held, mut most_runs) = (0_f32, 0_f32, 0);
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
            best_held = best_held.max(self.weight_of(held(window) & self.counted));
            most_runs = most_runs.max((found.held & self.verbatim).count_ones());
        }

        let favour = self.period.map_or(1.0, |period| {
            let [first, last] = [0, matches.len() - 1]
                .map(|end| period.favour(self.index.date(matches[end].document())));
            first.max(last)
        });
        let sum = WHOLE_SHARE * whole
            + MESSAGES_SHARE * messages
            + WINDOW_SHARE * best_window
            + STEP_SHARE * step_scores[0];
        Ranked {
            key: matches[0].facts.conversation,
            score: sum * favour,
            coverage: best_held / self.query_weight,
            evidence: best_held / self.rarest_weight,
            is_exact: self.runs_of_a_copy.is_some_and(|runs| most_runs >= runs)
                || self.weight_of(held(matches) & self.names) >= self.query_weight / 2.0,
            by_meaning: None,
            steps,
        }
    }

    fn passage(&self, steps: &[Match<'_>]) -> f32 {
        let bytes = steps.iter().map(|found| found.facts.bytes).sum::<f32>() / steps.len() as f32;
        let length = length_factor(bytes / self.average_bytes, LENGTH_PENALTY);
        bm25(steps, SATURATION * length, &self.step_weights, emphasis)
    }

    fn weight_of(&self, terms: u32) -> f32 {
        bits(terms).map(|term| self.step_weights[term]).sum()
    }
}

/// Tool output adds at most a part of what talk can, however often it repeats a word.
fn bm25(
    matches: &[Match<'_>],
    saturation: f32,
    weights: &[f32; MAX_TERMS],
    emphasis: impl Fn(Facts) -> f32,
) -> f32 {
    let each = bits(held(matches)).map(|term| {
        let mut counts = [0.0; 2];
        for found in matches.iter().filter(|found| found.held & 1 << term != 0) {
            counts[usize::from(found.is_output)] += emphasis(found.facts) * found.count(term);
        }
        let [talk, output] = counts.map(|count| count / (count + saturation));
        weights[term] * (talk + OUTPUT_SHARE * output * (1.0 - talk))
    });
    each.sum()
}

/// What one occurrence in a document counts for.
fn emphasis(document: Facts) -> f32 {
    match document.kind {
        Some(Kind::Plan | Kind::Summary) => 0.8,
        Some(Kind::Thinking) => 0.25,
        _ => 1.0,
    }
}

/// The same, as a sign of what the conversation is about. A short request is the surest.
fn message_emphasis(document: Facts) -> f32 {
    let by_kind = match document.kind {
        None => 2.0,
        Some(Kind::Prompt | Kind::Memory) => 1.0,
        Some(Kind::Reply) => 0.3,
        Some(_) => return 0.0,
    };
    by_kind / length_factor(document.bytes / MESSAGE_BYTES, MESSAGE_LENGTH_PENALTY)
}

fn idf(holding: f32, all: u32) -> f32 {
    (1.0 + ((all as f32 - holding).max(0.0) + 0.5) / (holding + 0.5)).ln()
}

fn length_factor(relative_length: f32, penalty: f32) -> f32 {
    1.0 - penalty + penalty * relative_length
}
