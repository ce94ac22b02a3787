//! The words that stand for a group of like orders.

use super::order::{Order, spread};
use crate::text::{Cue, Sentence};

/// The order that has the most of what the others say, and the least of its own task.
pub(super) fn most_typical<'a>(group: &[&'a Order<'a>]) -> &'a Order<'a> {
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
        weights.chain(wording).sum::<i32>() - 6 * order.numbers() as i32
    };
    // Of equal scores the last one wins, which is then the newest.
    group.iter().rev().max_by_key(score).unwrap_or(&group[0])
}

/// The whole sentence, unless the rest of it is about that day's task, gives leave for something, or
/// is another order.
pub(super) fn wording<'a>(example: &'a Order<'_>, group: &[&Order<'_>]) -> &'a str {
    let sentence = Sentence::new(&example.quote.text);
    let is_particular =
        [Cue::Risky, Cue::Temporary, Cue::Pointing].iter().any(|&cue| sentence.has(cue))
            || sentence.terms().iter().any(|term| spread(&term.text, group) == 0);
    let orders = sentence.clauses.iter().filter(|clause| clause.cues.has(Cue::Order));
    if is_particular || orders.count() > 1 { &example.clause } else { &example.quote.text }
}
