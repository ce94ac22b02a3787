//! What the user cut in to correct, once.

use super::retractions::{Directive, Retractions};
use crate::checkpoint::Quote;
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Sentence, Terms};

/// Over how many conversations a correction that was made once is told.
const RECENT_CORRECTIONS: usize = 15;

/// The recent corrections, newest first, but for those that `told` already has. Having been said
/// only once, each ends as soon as the user asks for the opposite.
pub(super) fn standing(sources: &[&Source], retractions: &Retractions, told: &[Fact]) -> Vec<Fact> {
    let mut told: Vec<_> = told.iter().map(|fact| Terms::of(&fact.subject)).collect();
    let mut facts = Vec::new();
    for (rank, source) in sources.iter().enumerate().take(RECENT_CORRECTIONS) {
        for quote in source.checkpoint.corrections.iter().rev() {
            let said = Directive::of_rule(&quote.text);
            let is_told = told.iter().any(|terms| said.terms.shared(terms) >= 2);
            if !is_told
                && !is_overruled(quote, &sources[..=rank])
                && !retractions.end(&said, rank, quote.step)
            {
                facts.push(source.quote_in_context(FactKind::Habit, "Corrected once: ", quote));
            }
            told.push(said.terms);
        }
    }
    facts
}

/// Whether the user asked for what `correction` forbids: later, or before it in its conversation,
/// which is the last of the `sources`. Then they had only changed their mind.
fn is_overruled(correction: &Quote, sources: &[&Source]) -> bool {
    let orders = |text: &str, is_negated: bool| -> Vec<Terms> {
        let sentence = Sentence::new(text);
        let clauses = sentence.clauses.iter().filter(|one| {
            one.cues.has(Cue::Negation) == is_negated && !one.cues.has(Cue::Insistence)
        });
        clauses.map(|clause| Terms::of(&clause.text)).collect()
    };
    let forbidden = orders(&correction.text, true);
    sources.iter().map(|source| &source.checkpoint).any(|checkpoint| {
        let asked =
            checkpoint.orders.iter().chain(&checkpoint.asked).filter(|one| *one != correction);
        let mut wanted = asked.flat_map(|order| orders(&order.text, false));
        wanted.any(|terms| forbidden.iter().any(|one| one.is_within(&terms, 100)))
    })
}
