//! What is left standing of one person's checkpoints, once the later ones have had their say.
//!
//! In all of these modules, sources come newest first. A source's rank is its place in that order.

mod commands;
mod corrections;
mod decisions;
mod habits;
mod open;
mod pitfalls;
mod retractions;
mod rules;
mod work;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use self::commands::spelled;
pub(crate) use self::open::FAILURES;
pub(crate) use self::work::Work;
use crate::fact::{Fact, Source};

/// The part of a brief that follows from the conversations alone, and so can be kept until one of
/// them changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// The latest conversations, newest first.
    pub(crate) work: Vec<Work>,
    /// Within each kind, the most important first.
    pub(crate) facts: Vec<Fact>,
}

impl Digest {
    /// Weighs one person's checkpoints, newest first, against each other. The `remembered` facts
    /// come first, and end as the others do.
    pub fn of(sources: &[Source], remembered: &[Fact]) -> Self {
        let held: Vec<_> = sources.iter().filter(|one| !one.checkpoint.delegated).collect();
        let retractions = retractions::Retractions::of(&held);
        let mut facts = rules::remembered(remembered, &held, &retractions);
        facts.extend(rules::standing(&held, &retractions));
        facts.extend(habits::standing(&held, &retractions, &facts));
        facts.extend(corrections::standing(&held, &retractions, &facts));
        facts.extend(rules::lessons(&held, &retractions, &facts));
        facts.extend(commands::that_work(&held));
        facts.extend(pitfalls::standing(&held));
        facts.extend(open::standing(&held, sources));
        facts.extend(decisions::standing(&held, &retractions));
        facts
            .extend(held.first().map(|last| rules::limits(last, &retractions)).unwrap_or_default());
        let mut told = BTreeSet::new();
        facts.retain(|fact| told.insert(fact.subject.clone()));
        facts.retain(|fact| {
            let mut later = held.iter().filter(|one| one.checkpoint.updated >= fact.at);
            !later.any(|one| one.checkpoint.retired.contains(&fact.subject))
        });
        Self { work: work::latest(&held), facts }
    }

    /// The facts that stand, other than where work does.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }
}
