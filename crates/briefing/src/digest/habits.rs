//! What the user asks for in one conversation after another. This needs no word list.
//!
//! Two orders count as the same when they have a pair of neighbouring terms in common. So do two
//! requests about the same screen, which is why the orders must also be about how the work is done,
//! or have the very same terms.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rules::{Directive, Retractions};
use crate::checkpoint::{Quote, short_orders};
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Sentence, Terms};

/// In how many conversations an order must be given. A prohibition or a reminder needs one fewer.
const MIN_CONVERSATIONS: usize = 3;

/// A habit that has not shown for this many conversations has ended.
const MAX_RANK: usize = 40;

/// How many bytes of a term stand for it where it is compared alone.
const STEM_START: usize = 5;

const MAX_HABITS: usize = 8;

/// One clause that gives an order.
struct Order<'a> {
    rank: usize,
    quote: &'a Quote,
    clause: String,
    said: Directive,
}

pub(super) fn standing(
    sources: &[&Source],
    retractions: &Retractions,
    rules: &[Fact],
) -> Vec<Fact> {
    let orders = orders(sources);
    let mut by_pair: BTreeMap<(bool, &str, &str), Vec<&Order<'_>>> = BTreeMap::new();
    for order in &orders {
        let terms: Vec<_> = order.said.terms.iter().collect();
        let is_negated = order.said.cues.has(Cue::Negation);
        for (index, first) in terms.iter().enumerate() {
            // A prohibition is worded in many ways: "do not assume", "make no assumptions".
            if is_negated && !first.is_routine && order.said.terms.telling().len() == 1 {
                let start = first
                    .text
                    .get(..STEM_START)
                    .filter(|start| start.is_ascii())
                    .unwrap_or(&first.text);
                by_pair.entry((true, start, start)).or_default().push(order);
            }
            // So is the choice of a tool: "use Bazel here", "use Bazel to build it".
            let cues = order.said.cues;
            if index == 0
                && !is_negated
                && !first.is_routine
                && cues.has(Cue::Adoption)
                && cues.has(Cue::Process)
            {
                by_pair.entry((false, &first.text, &first.text)).or_default().push(order);
            }
            for second in terms[index + 1..].iter().take(2) {
                let is_on_process = is_negated && order.said.cues.has(Cue::Risky);
                if is_on_process || !first.is_routine || !second.is_routine {
                    let (a, b) = (first.text.as_str(), second.text.as_str());
                    by_pair.entry((is_negated, a.min(b), a.max(b))).or_default().push(order);
                }
            }
        }
    }
    let mut groups: Vec<_> = by_pair.into_iter().filter(|(_, group)| is_habit(group)).collect();
    // Having had to forbid something twice says as much as having asked for it many times.
    groups.sort_by_key(|((is_negated, ..), group)| {
        Reverse(conversations(group.iter().copied()) * if *is_negated { 4 } else { 1 })
    });

    let mut told: Vec<Terms> = rules.iter().map(|rule| Terms::of(&rule.subject)).collect();
    let mut used = BTreeSet::new();
    let mut facts = Vec::new();
    for ((_, a, b), group) in groups {
        let fresh = group.iter().filter(|order| used.insert((order.rank, &order.clause))).count();
        let is_told = |terms: &Terms| {
            [a, b].iter().all(|key| terms.iter().any(|term| term.text.starts_with(key)))
        };
        if fresh * 2 <= group.len() || told.iter().any(is_told) {
            continue;
        }
        let (newest, example) = (group[0], most_typical(&group));
        if retractions.end(&example.said, newest.rank, newest.quote.step) {
            continue;
        }
        let count = conversations(group.iter().copied());
        let words = Quote::new(wording(example, &group), example.quote.step);
        let lead = format!("Asked in {count} conversations: ");
        facts.push(sources[example.rank].quote(FactKind::Habit, &lead, &words));
        told.push(Terms::of(&words.text));
    }
    facts.truncate(MAX_HABITS);
    facts
}

/// The newest first.
fn orders<'a>(sources: &[&'a Source]) -> Vec<Order<'a>> {
    let mut orders = Vec::new();
    for (rank, source) in sources.iter().enumerate() {
        for quote in source.checkpoint.orders.iter().rev() {
            for (clause, terms) in short_orders(&Sentence::new(&quote.text)) {
                let said = Directive { terms, cues: clause.cues };
                orders.push(Order { rank, quote, clause: clause.text.clone(), said });
            }
        }
    }
    orders
}

fn conversations<'a>(orders: impl Iterator<Item = &'a Order<'a>>) -> usize {
    orders.map(|order| order.rank).collect::<BTreeSet<_>>().len()
}

fn is_habit(group: &[&Order<'_>]) -> bool {
    let count = |keep: &dyn Fn(&Order<'_>) -> bool| {
        conversations(group.iter().copied().filter(|order| keep(order)))
    };
    let has = |order: &Order<'_>, cue| order.said.cues.has(cue);
    let is_stressed = |order: &Order<'_>| {
        (has(order, Cue::Negation) || has(order, Cue::Insistence)) && !has(order, Cue::Temporary)
    };
    let is_repeated_whole = |order: &&Order<'_>| {
        let terms = &order.said.terms;
        terms.telling().len() >= 2
            && count(&|other| other.said.terms == *terms) >= MIN_CONVERSATIONS
    };
    let is_stressed_again = |order: &&Order<'_>| {
        let is_alike = |other: &Order<'_>| {
            let (own, others) = (order.said.terms.telling(), other.said.terms.telling());
            let is_short = own.len() <= 1
                && others.len() <= 1
                && (has(order, Cue::Process) || has(order, Cue::Risky));
            is_short || (own.len() > 1 && own.is_within(&others, 60) && others.is_within(&own, 60))
        };
        count(&|other| is_stressed(other) && !has(other, Cue::Pointing) && is_alike(other))
            >= MIN_CONVERSATIONS - 1
    };
    let on_process = count(&|order| has(order, Cue::Process) && !has(order, Cue::Temporary));
    group.len() > 1
        && group[0].rank < MAX_RANK
        && (on_process >= MIN_CONVERSATIONS.max(count(&|_| true) / 2)
            || group.iter().any(is_stressed_again)
            || group.iter().any(is_repeated_whole))
}

/// In how many conversations of the group `term` is said.
fn spread(term: &str, group: &[&Order<'_>]) -> usize {
    conversations(group.iter().copied().filter(|order| order.said.terms.contains(term)))
}

/// The order that has the most of what the others say, and the least of its own task.
fn most_typical<'a>(group: &[&'a Order<'a>]) -> &'a Order<'a> {
    let score = |order: &&&Order<'_>| {
        let weights = order.said.terms.iter().map(|term| match spread(&term.text, group) {
            1 if term.is_routine => -1,
            1 => -3,
            count => 2 * count.min(3) as i32,
        });
        let cues = [
            (Cue::Insistence, 5),
            (Cue::Condition, 5),
            (Cue::Lapse, -8),
            (Cue::Pointing, -6),
            (Cue::Temporary, -20),
        ];
        let wording =
            cues.iter().filter(|(cue, _)| order.said.cues.has(*cue)).map(|(_, weight)| *weight);
        let numbers =
            order.clause.split(' ').filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        weights.chain(wording).sum::<i32>() - 6 * numbers.count() as i32
    };
    // Of equal scores the last one wins, which is then the newest.
    group.iter().rev().max_by_key(score).unwrap_or(&group[0])
}

/// The whole sentence, unless the rest of it is about that day's task or gives leave for something.
fn wording<'a>(example: &'a Order<'_>, group: &[&Order<'_>]) -> &'a str {
    let sentence = Sentence::new(&example.quote.text);
    let is_particular =
        [Cue::Risky, Cue::Temporary, Cue::Pointing].iter().any(|&cue| sentence.has(cue))
            || sentence.terms().iter().any(|term| spread(&term.text, group) == 0);
    if is_particular { &example.clause } else { &example.quote.text }
}
