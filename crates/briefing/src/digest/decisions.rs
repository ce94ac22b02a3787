//! The choices that nothing later has replaced.

use std::cmp::Reverse;

use super::retractions::{Directive, Retractions};
use crate::checkpoint::{Decider, Decision};
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Sentence, Terms};

/// Over how many conversations decisions are told. What was ruled out lasts longer, since the code
/// does not show it.
const RECENT: usize = 10;
const RECENT_RULED_OUT: usize = 30;

/// The same for a wish with no reason, or an option that was only picked from a list. Those are
/// mostly about the work at hand.
const RECENT_UNARGUED: usize = 4;

/// A longer sentence specifies a task.
const MAX_BYTES: usize = 300;

/// How many of one conversation's decisions are told, and how many in all.
const MAX_EACH: usize = 2;
const MAX_DECISIONS: usize = 8;

/// The user's first, and then the newest.
pub(super) fn standing(sources: &[&Source], retractions: &Retractions) -> Vec<Fact> {
    let mut later: Vec<Terms> = Vec::new();
    let mut standing = Vec::new();
    for (rank, source) in sources.iter().enumerate().take(RECENT_RULED_OUT) {
        let limit = standing.len() + MAX_EACH;
        for decision in source.checkpoint.decisions.iter().rev() {
            let sentence = Sentence::new(&decision.quote.text);
            let is_argued = sentence.has(Cue::Reason) || decision.by != Decider::User;
            let rules_out = sentence.has(Cue::Negation) || sentence.has(Cue::Undo);
            let is_wish_against = sentence
                .clauses
                .iter()
                .any(|one| one.cues.has(Cue::Stance) && one.cues.has(Cue::Negation));
            let span = match (is_argued, rules_out) {
                (true, true) => RECENT_RULED_OUT,
                (true, false) => RECENT,
                // "I don't want a footer" is a limit of one task.
                (false, _) if is_wish_against => 0,
                (false, _) => RECENT_UNARGUED,
            };
            if rank >= span || decision.quote.text.len() > MAX_BYTES {
                continue;
            }
            let said = Directive { terms: sentence.terms().telling(), cues: sentence.cues() };
            let is_replaced = later.iter().any(|newer| {
                said.terms.shared(newer) >= 2
                    && (said.terms.is_within(newer, 40) || newer.is_within(&said.terms, 40))
            });
            if !is_replaced
                && !retractions.end(&said, rank, decision.quote.step)
                && standing.len() < limit
            {
                let mut fact = source.decision(decision);
                // What was ruled out or replaced is rightly absent from the code, and so is the
                // work on a branch that was just left.
                if rank > 0 && !rules_out {
                    fact.names = names(&decision.quote.text);
                }
                standing.push((decision.by, fact));
            }
            later.push(said.terms);
        }
    }
    standing.sort_by_key(|(by, _)| Reverse(*by == Decider::User));
    standing.into_iter().take(MAX_DECISIONS).map(|(_, fact)| fact).collect()
}

/// The files and identifiers in `text`: `load_rates`, `RateCache`, `src/rates.py`.
fn names(text: &str) -> Vec<String> {
    let is_name = |word: &&str| {
        let is_camel = word
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let is_file = word.rsplit_once('.').is_some_and(|(stem, ending)| {
            stem.len() > 2
                && (2..=4).contains(&ending.len())
                && ending.bytes().all(|byte| byte.is_ascii_lowercase())
        });
        word.len() > 4
            && (word.contains('_') || is_file || (is_camel && text.contains(&format!("`{word}"))))
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '-'));
    words.map(|word| word.trim_matches(['.', '-'])).filter(is_name).map(str::to_owned).collect()
}

impl Source {
    pub(crate) fn decision(&self, decision: &Decision) -> Fact {
        let lead = match (&decision.question, decision.by) {
            (Some(question), _) => format!("Asked “{question}”, the user chose "),
            (None, _) if decision.quote.inferred => String::new(),
            (None, Decider::User) => "The user: ".to_owned(),
            (None, Decider::Commit) => "A commit: ".to_owned(),
            (None, Decider::Agent) => "The agent: ".to_owned(),
        };
        let commit =
            self.checkpoint.commits.iter().find(|commit| commit.step >= decision.quote.step);
        let commit = commit.or(self.checkpoint.commits.last()).map(|commit| commit.subject.clone());
        let is_wish = decision.by == Decider::User && decision.question.is_none();
        let fact = if is_wish { Self::quote_in_context } else { Self::quote };
        Fact { commit, ..fact(self, FactKind::Decision, &lead, &decision.quote) }
    }
}
