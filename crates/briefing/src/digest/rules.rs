//! The rules that the user stated, without those that a later prompt took back.

use crate::checkpoint::{Ending, Quote, rule_clause, short_orders};
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Cues, Sentence, Terms};

/// The most rules that are weighed against each other; a page holds fewer.
const MAX_RULES: usize = 30;

const MAX_LIMITS: usize = 2;

/// What a sentence of the user's orders or forbids.
pub(super) struct Directive {
    pub(super) terms: Terms,
    pub(super) cues: Cues,
}

impl Directive {
    /// The subject of a rule is in its own clause; the rest of the sentence gives reasons.
    fn of_rule(text: &str) -> Self {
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
                said.terms.telling().is_within(&later.terms, 60)
            }
        };
        self.permissions.iter().filter(is_later).any(|(.., later)| withdraws(later))
            || self.adoptions.iter().filter(is_later).any(|(.., later)| reverses(later))
    }
}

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
            && Some(quote.step) >= request
            && !retractions.end(&Directive::of_rule(&quote.text), 0, quote.step)
    };
    let limits = checkpoint.limits.iter().filter(holds).take(MAX_LIMITS);
    limits
        .map(|quote| last.quote(FactKind::Work, "For that work only, the user said: ", quote))
        .collect()
}
