//! Whether a group of like orders, newest first, shows a habit.

use super::order::{Order, conversations, spread};
use crate::checkpoint::Checkpoint;
use crate::text::{Cue, Sentence, Terms};

/// In how many conversations an order must be given. A prohibition or a reminder needs one fewer.
const MIN_CONVERSATIONS: usize = 3;

/// A habit that has not shown for this many conversations has ended.
const MAX_RANK: usize = 40;

/// A plain order that comes up less than once in this many conversations is an occasional task.
const MAX_INTERVAL: usize = 12;

pub(super) fn is_habit(group: &[&Order<'_>]) -> bool {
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
    // A complaint that something was left out shows that it was expected unasked.
    let is_missed_again = |order: &&Order<'_>| {
        let is_alike = |other: &Order<'_>| {
            other.rank != order.rank
                && other.quote.text != order.quote.text
                && has(other, Cue::Process)
                && order.said.terms.telling().shared(&other.said.terms) >= 2
        };
        has(order, Cue::Lapse) && has(order, Cue::Process) && count(&is_alike) > 0
    };
    let on_process = count(&|order| has(order, Cue::Process) && !has(order, Cue::Temporary));
    group.len() > 1
        && group[0].rank < MAX_RANK
        && (on_process >= MIN_CONVERSATIONS.max(count(&|_| true) / 2)
            || group.iter().any(is_stressed_again)
            || group.iter().any(is_missed_again)
            || group.iter().any(is_repeated_whole))
}

/// Whether the orders came with work on unrelated files, and never became its subject. Then they
/// are about how work is done, whatever their words.
pub(super) fn is_across_tasks(pair: [&str; 2], group: &[&Order<'_>]) -> bool {
    let mut tasks: Vec<_> =
        group.iter().map(|order| order.checkpoint).filter(|one| !one.files.is_empty()).collect();
    tasks.dedup_by_key(|one| &one.id);
    if tasks.len() < MIN_CONVERSATIONS || group[0].rank >= MAX_RANK {
        return false;
    }
    let edits = |task: &Checkpoint, path: &str| task.files.iter().any(|file| file.path == path);
    let is_shared =
        |path: &str| tasks.iter().filter(|task| edits(task, path)).count() * 2 > tasks.len();
    let is_subject = |task: &&&Checkpoint| {
        let record = task
            .commits
            .iter()
            .map(|one| one.subject.as_str())
            .chain(task.files.iter().map(|one| one.path.as_str()));
        let terms = Terms::of(&record.collect::<Vec<_>>().join(" ").replace('/', " ")).telling();
        pair.iter().any(|term| terms.contains(term))
    };
    !tasks.iter().flat_map(|task| &task.files).any(|file| is_shared(&file.path))
        && tasks.iter().filter(is_subject).count() * 3 < tasks.len()
}

/// Whether plain orders are tasks that come up now and then: they are far apart, or they are few and
/// each has an object of its own, as "bump the version to 2.1" has, or is a part of a release.
pub(super) fn is_occasional(group: &[&Order<'_>]) -> bool {
    let stresses = [Cue::Negation, Cue::Insistence, Cue::Lapse, Cue::Adoption];
    let is_stressed = |order: &&Order<'_>| stresses.iter().any(|&cue| order.said.cues.has(cue));
    let is_particular = |order: &&Order<'_>| {
        order.numbers() > 0
            || Sentence::new(&order.quote.text).has(Cue::Risky)
            || order.said.terms.telling().iter().any(|term| spread(&term.text, group) == 1)
    };
    let count = conversations(group.iter().copied());
    let is_rare = count * MAX_INTERVAL <= group[group.len() - 1].rank - group[0].rank;
    !group.iter().any(is_stressed)
        && (is_rare || (count <= MIN_CONVERSATIONS && group.iter().all(is_particular)))
}
