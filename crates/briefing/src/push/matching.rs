//! Finds the earlier conversations that a prompt is about.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::checkpoint::{Checkpoint, Quote, opening_terms};
use crate::digest::Digest;
use crate::fact::{FactKind, Source};
use crate::text::{Cue, Terms, sentences};

/// The least score of a match, and of one for a prompt that asks about the past.
const MIN_SCORE: f32 = 0.53;
const MIN_SCORE_OF_RECALL: f32 = 0.25;

/// What a prompt that goes on from the reply before it needs in addition.
const FOLLOW_UP_MARGIN: f32 = 0.25;

/// A further match needs this share of the best one's score.
const RUNNER_UP: f32 = 0.7;

const MAX_MATCHES: usize = 3;

/// The weight at which a term counts half for a conversation.
const HALF_WEIGHT: f32 = 3.0;

/// Added to a prompt's own weight, so that one or two words alone are weak evidence.
const SMOOTHING: f32 = 2.0;

/// How much of a prompt is read for its wording, in bytes.
const MAX_PROMPT: usize = 1500;

/// What a prompt is about.
#[derive(Clone, Debug)]
pub struct Subject {
    terms: Terms,
    min_score: f32,
}

impl Subject {
    /// `None` for a prompt that names too little to look for, such as "ok, I merged the PR".
    pub fn of(prompt: &str) -> Option<Self> {
        let said = sentences(&prompt[..prompt.floor_char_boundary(MAX_PROMPT)]);
        let looks_back = said.iter().any(|one| one.has(Cue::Recall) && one.is_question());
        let opening = said.first().and_then(|first| first.clauses.first());
        let is_follow_up = opening.is_some_and(|clause| clause.cues.has(Cue::Continuation));
        let min_score = match (looks_back, is_follow_up) {
            (true, _) => MIN_SCORE_OF_RECALL,
            (_, true) => MIN_SCORE + FOLLOW_UP_MARGIN,
            _ => MIN_SCORE,
        };
        let terms = opening_terms(prompt);
        (terms.len() >= if looks_back { 1 } else { 2 }).then_some(Self { terms, min_score })
    }

    /// The closing words of the turn that has the most to do with the subject.
    pub(crate) fn answer_in<'a>(&self, checkpoint: &'a Checkpoint) -> Option<&'a Quote> {
        let mut previous = 0;
        let scored = checkpoint.answers.iter().map(|answer| {
            let in_turn = |quote: &&Quote| (previous..answer.step).contains(&quote.step);
            let asked = checkpoint.asked.iter().chain(&checkpoint.instructions).filter(in_turn);
            let in_request: usize = asked.map(|one| self.terms.shared(&Terms::of(&one.text))).sum();
            previous = answer.step;
            (in_request + 2 * self.terms.shared(&Terms::of(&answer.text)), answer)
        });
        scored.max_by_key(|(score, _)| *score).map(|(_, answer)| answer)
    }
}

/// What each of a project's conversations is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topics {
    /// Newest first.
    ids: Vec<String>,
    /// A line for each term: the term, and then the place in `ids` and the weight for each
    /// conversation that has it. As one text, it is searched without being parsed.
    postings: String,
}

impl Topics {
    /// What the user asks for in many conversations says nothing of any one, and is left out.
    pub fn of(sources: &[Source], digest: &Digest) -> Self {
        let habits = digest.facts.iter().filter(|fact| fact.kind == FactKind::Habit);
        let habitual =
            Terms::of(&habits.map(|fact| fact.subject.as_str()).collect::<Vec<_>>().join(" "));
        let mut ids = Vec::new();
        let mut lines: BTreeMap<&str, String> = BTreeMap::new();
        for checkpoint in sources.iter().map(|one| &one.checkpoint).filter(|one| !one.delegated) {
            for (term, weight) in
                checkpoint.topics.iter().filter(|(term, _)| !habitual.contains(term))
            {
                *lines.entry(term).or_default() += &format!(" {} {weight}", ids.len());
            }
            ids.push(checkpoint.id.clone());
        }
        Self { ids, postings: lines.iter().map(|(term, line)| format!("\n{term}{line}")).collect() }
    }

    /// The ids of the conversations that are clearly about `subject`, the best first. `own` is the
    /// conversation of the prompt: what that has already dealt with needs no reminder.
    pub fn matches(&self, subject: &Subject, own: &str) -> Vec<&str> {
        let count = self.ids.len() as f32;
        let own = self.ids.iter().position(|id| id == own);
        let mut scores = vec![0.0; self.ids.len()];
        let mut total = SMOOTHING;
        for term in subject.terms.iter() {
            let postings = self.postings_of(&term.text);
            // The inverse document frequency, scaled to 1 for a term of one conversation or none.
            let frequency = postings.len().max(1) as f32;
            let idf = ((count + 2.0) / (frequency + 0.5)).ln() / ((count + 2.0) / 1.5).ln();
            total += idf;
            if postings.iter().any(|&(place, _)| Some(place) == own) {
                continue;
            }
            for (place, weight) in postings {
                if let Some(score) = scores.get_mut(place) {
                    *score += idf * weight / (weight + HALF_WEIGHT);
                }
            }
        }
        let mut ranked: Vec<_> =
            scores.iter().map(|score| score / total.sqrt()).zip(&self.ids).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = ranked.first().map_or(0.0, |(score, _)| *score);
        let is_close =
            |(score, _): &(f32, &String)| best >= subject.min_score && *score >= best * RUNNER_UP;
        ranked
            .into_iter()
            .take(MAX_MATCHES)
            .take_while(is_close)
            .map(|(_, id)| id.as_str())
            .collect()
    }

    fn postings_of(&self, term: &str) -> Vec<(usize, f32)> {
        let Some((_, rest)) = self.postings.split_once(&format!("\n{term} ")) else {
            return Vec::new();
        };
        let mut numbers = rest.lines().next().unwrap_or_default().split(' ');
        std::iter::from_fn(|| Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?)))
            .collect()
    }
}
