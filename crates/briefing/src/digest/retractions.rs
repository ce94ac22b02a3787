//! What the user took back.

use crate::checkpoint::{rule_clause, short_orders};
use crate::fact::Source;
use crate::text::{Cue, Cues, Sentence, Terms};

/// What a sentence of the user's orders or forbids.
pub(super) struct Directive {
    pub(super) terms: Terms,
    pub(super) cues: Cues,
}

impl Directive {
    /// The subject of a rule is in its own clause; the rest of the sentence gives reasons.
    pub(super) fn of_rule(text: &str) -> Self {
        let sentence = Sentence::new(text);
        match rule_clause(&sentence) {
            Some(clause) => Self { terms: Terms::of(&clause.text), cues: clause.cues },
            None => Self { terms: sentence.terms(), cues: sentence.cues() },
        }
    }

    /// Whether `other` is about the same thing. In a short rule, one telling term is the subject.
    fn is_named_by(&self, other: &Terms) -> bool {
        self.terms.is_within(other, 60)
            || (self.terms.len() <= 3 && self.terms.telling().shared(other) > 0)
    }
}

/// The user's sentences that can end a rule or a decision, each with its rank and step.
pub(super) struct Retractions {
    permissions: Vec<(usize, usize, Directive)>,
    /// Orders to use something, or not to.
    adoptions: Vec<(usize, usize, Directive)>,
}

impl Retractions {
    pub(super) fn of(sources: &[&Source]) -> Self {
        let (mut permissions, mut adoptions) = (Vec::new(), Vec::new());
        for (rank, source) in sources.iter().enumerate() {
            for quote in &source.checkpoint.permissions {
                let sentence = Sentence::new(&quote.text);
                let said = Directive { terms: sentence.terms(), cues: sentence.cues() };
                permissions.push((rank, quote.step, said));
            }
            for quote in &source.checkpoint.orders {
                for (clause, terms) in short_orders(&Sentence::new(&quote.text)) {
                    if clause.cues.has(Cue::Adoption) {
                        adoptions.push((rank, quote.step, Directive { terms, cues: clause.cues }));
                    }
                }
            }
        }
        Self { permissions, adoptions }
    }

    /// Whether what was said at `step` of the source with this `rank` was taken back later.
    ///
    /// A single go-ahead does not end "never push to main", but "use Redis" ends "never use Redis".
    pub(super) fn end(&self, said: &Directive, rank: usize, step: usize) -> bool {
        let is_later =
            |one: &&(usize, usize, Directive)| one.0 < rank || (one.0 == rank && one.1 > step);
        let reverses = |later: &Directive| {
            said.cues.has(Cue::Adoption)
                && later.cues.has(Cue::Negation) != said.cues.has(Cue::Negation)
                && said.terms.telling().is_within(&later.terms, 100)
        };
        let withdraws = |later: &Directive| {
            if later.cues.has(Cue::Withdrawal) {
                said.is_named_by(&later.terms)
            } else {
                // "Review the plan with B instead" need not name the A that it replaces.
                let has_same_frame = said.terms.shared(&later.terms) >= 2
                    && said.terms.is_within(&later.terms, 60)
                    && later.terms.is_within(&said.terms, 50);
                has_same_frame || said.terms.telling().is_within(&later.terms, 60)
            }
        };
        self.permissions.iter().filter(is_later).any(|(.., later)| withdraws(later))
            || self.adoptions.iter().filter(is_later).any(|(.., later)| reverses(later))
    }
}
