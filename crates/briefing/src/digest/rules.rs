//! The rules that the user stated, without those that a later prompt took back.

use super::retractions::{Directive, Retractions};
use crate::checkpoint::{Ending, Quote};
use crate::fact::{Fact, FactKind, Source};
use crate::text::Terms;

/// The most rules that are weighed against each other; a page holds fewer.
const MAX_RULES: usize = 30;

const MAX_LIMITS: usize = 2;

/// The newest first. A rule that restates or reverses an earlier one takes its place.
pub(super) fn standing(sources: &[&Source], retractions: &Retractions) -> Vec<Fact> {
    let mut later: Vec<(usize, &Quote, Directive)> = Vec::new();
    let mut facts = Vec::new();
    for (rank, source) in sources.iter().enumerate() {
        for quote in source.checkpoint.instructions.iter().rev() {
            let rule = Directive::of_rule(&quote.text);
            let is_replaced = later.iter().any(|(its_rank, its_quote, other)| {
                let is_same_prompt = (*its_rank, its_quote.step) == (rank, quote.step);
                !is_same_prompt && rule.terms.is_within(&other.terms, 75)
            });
            if !is_replaced && !retractions.end(&rule, rank, quote.step) {
                facts.push(source.quote(FactKind::Rule, "", quote));
            }
            if facts.len() == MAX_RULES {
                return facts;
            }
            later.push((rank, quote, rule));
        }
    }
    facts
}

/// The lessons that agents wrote into their own memory, newest first, but for those that
/// `told` has in the user's words.
pub(super) fn lessons(sources: &[&Source], retractions: &Retractions, told: &[Fact]) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (rank, source) in sources.iter().enumerate() {
        for quote in source.checkpoint.lessons.iter().rev() {
            let terms = Terms::of(&quote.text);
            let is_told = told.iter().any(|fact| Terms::of(&fact.subject).is_within(&terms, 60));
            if !is_told && !retractions.end(&Directive::of_rule(&quote.text), rank, quote.step) {
                facts.push(source.quote(FactKind::Note, "", quote));
            }
        }
    }
    facts
}

/// The `remembered` facts that no later prompt took back.
pub(super) fn remembered(
    remembered: &[Fact],
    sources: &[&Source],
    retractions: &Retractions,
) -> Vec<Fact> {
    let stands = |fact: &&Fact| {
        let own = sources.iter().position(|one| one.checkpoint.id == fact.citation.conversation);
        // An agent's note was written in the oldest conversation that has moved on since.
        let since = sources.iter().filter(|one| one.checkpoint.updated > fact.at).count();
        let (rank, step) =
            own.map_or((since.saturating_sub(1), usize::MAX), |rank| (rank, fact.citation.step));
        !retractions.end(&Directive::of_rule(&fact.subject), rank, step)
    };
    remembered.iter().filter(stands).cloned().collect()
}

impl Source {
    /// The prohibitions for this conversation's work that it has not taken back.
    pub(crate) fn limits(&self) -> impl Iterator<Item = Fact> {
        let retractions = Retractions::of(&[self]);
        let holds =
            move |quote: &&Quote| !retractions.end(&Directive::of_rule(&quote.text), 0, quote.step);
        self.checkpoint.limits.iter().filter(holds).map(|one| self.quote(FactKind::Work, "", one))
    }
}

/// The prohibitions of the last conversation, if its work is to be taken up again.
pub(super) fn limits(last: &Source, retractions: &Retractions) -> Vec<Fact> {
    let checkpoint = &last.checkpoint;
    let is_finished = checkpoint.stop.as_ref().is_some_and(|stop| stop.ending == Ending::Replied)
        && checkpoint.todos.is_empty()
        && checkpoint.failures.is_empty();
    let request = checkpoint.asked.last().map(|asked| asked.step);
    let holds = |quote: &&Quote| {
        !is_finished
            && !checkpoint.scripted
            && Some(quote.step) >= request
            && !retractions.end(&Directive::of_rule(&quote.text), 0, quote.step)
    };
    let limits = checkpoint.limits.iter().filter(holds).take(MAX_LIMITS);
    limits
        .map(|quote| last.quote(FactKind::Work, "For that work, the user said: ", quote))
        .collect()
}
