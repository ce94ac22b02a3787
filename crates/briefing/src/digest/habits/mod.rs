//! What the user asks for in one conversation after another. This needs no word list.
//!
//! Two orders count as the same when they have a pair of neighbouring terms in common. So do two
//! requests about the same screen, which is why the orders must also be about how the work is done,
//! have the very same terms, or come with unrelated work.

mod evidence;
mod example;
mod order;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use self::evidence::{is_across_tasks, is_habit, is_occasional};
use self::example::{most_typical, wording};
use self::order::{Order, conversations, orders};
use super::retractions::Retractions;
use crate::checkpoint::Quote;
use crate::fact::{Fact, FactKind, Source};
use crate::text::{Cue, Terms};

/// How many bytes of a term stand for it where it is compared alone.
const STEM_START: usize = 5;

const MAX_HABITS: usize = 8;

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
    let mut groups: Vec<_> = by_pair
        .into_iter()
        .filter(|((_, a, b), group)| {
            (is_habit(group) || is_across_tasks([a, b], group)) && !is_occasional(group)
        })
        .collect();
    // Having had to forbid something twice says as much as having asked for it many times.
    groups.sort_by_key(|((is_negated, ..), group)| {
        Reverse(conversations(group.iter().copied()) * if *is_negated { 4 } else { 1 })
    });

    let mut told: Vec<Terms> = rules.iter().map(|rule| Terms::of(&rule.subject)).collect();
    let mut used = BTreeSet::new();
    let mut facts = Vec::new();
    for ((_, a, b), group) in groups {
        let fresh = group.iter().filter(|order| used.insert((order.rank, &order.clause))).count();
        // The pair's routine half, such as "run", does not make it another habit.
        let telling = group[0].said.terms.telling();
        let mut keys = Vec::from([a, b]);
        if keys.iter().any(|key| telling.contains(key)) {
            keys.retain(|key| telling.contains(key));
        }
        let is_told = |terms: &Terms| {
            keys.iter().all(|key| terms.iter().any(|term| term.text.starts_with(key)))
        };
        if fresh * 2 <= group.len() || told.iter().any(is_told) {
            continue;
        }
        let (newest, example) = (group[0], most_typical(&group));
        let repeats = |terms: &Terms| example.said.terms.telling().shared(terms) >= 2;
        if told.iter().any(repeats)
            || retractions.end(&example.said, newest.rank, newest.quote.step)
        {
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
