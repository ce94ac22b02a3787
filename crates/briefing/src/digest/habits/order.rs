//! The short orders of all conversations.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use crate::checkpoint::{Checkpoint, Quote, short_orders};
use crate::digest::retractions::Directive;
use crate::fact::Source;
use crate::text::Sentence;

/// Within this time, the same words at the same step are one request.
const RESTART: SignedDuration = SignedDuration::from_hours(12);

/// One clause that gives an order.
pub(super) struct Order<'a> {
    pub(super) rank: usize,
    pub(super) quote: &'a Quote,
    pub(super) clause: String,
    pub(super) said: Directive,
    /// The conversation that it was given in.
    pub(super) checkpoint: &'a Checkpoint,
}

impl Order<'_> {
    /// How many of its words are numbers, which tie it to one occasion.
    pub(super) fn numbers(&self) -> usize {
        self.clause.split(' ').filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count()
    }
}

/// The newest first.
pub(super) fn orders<'a>(sources: &[&'a Source]) -> Vec<Order<'a>> {
    let mut orders = Vec::new();
    for (rank, source) in sources.iter().enumerate() {
        // People stop a conversation, and begin it again with the same prompt.
        let next = rank.checked_sub(1).map(|later| &sources[later].checkpoint).filter(|next| {
            next.updated
                .zip(source.checkpoint.updated)
                .is_some_and(|(then, now)| then.duration_since(now) < RESTART)
        });
        let is_own = |quote: &&Quote| next.is_none_or(|next| !next.orders.contains(quote));
        for quote in source.checkpoint.orders.iter().rev().filter(is_own) {
            for (clause, terms) in short_orders(&Sentence::new(&quote.text)) {
                let said = Directive { terms, cues: clause.cues };
                orders.push(Order {
                    rank,
                    quote,
                    clause: clause.text.clone(),
                    said,
                    checkpoint: &source.checkpoint,
                });
            }
        }
    }
    orders
}

pub(super) fn conversations<'a>(orders: impl Iterator<Item = &'a Order<'a>>) -> usize {
    orders.map(|order| order.rank).collect::<BTreeSet<_>>().len()
}

/// In how many conversations of the group `term` is said.
pub(super) fn spread(term: &str, group: &[&Order<'_>]) -> usize {
    conversations(group.iter().copied().filter(|order| order.said.terms.contains(term)))
}
