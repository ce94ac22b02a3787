//! Brings a new reading of a source into the copy that the archive has of it.

use std::collections::HashMap;
use std::mem;

use trajectory_format::{Conversation, ModelCall, Step};

use super::matcher::Matcher;
use super::payload::{differ_only_in_redaction, has_lost_output, join};
use super::places::Places;
use crate::draft::{Draft, Line, Pager};

/// How a new reading relates to the archived copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    /// All of the same file again, so a step that is missing was taken back.
    Whole,
    /// The same file, which need not hold every step.
    Part,
    /// All of another file, which may be older. Where the two have parted, the newer one stands.
    Duplicate,
    /// Another part of it or a backup, which may be older, and takes nothing back.
    Beside,
}

/// Updates matched steps in place and appends the others, so that no step's number changes.
pub(super) fn update(
    kept: &mut Draft,
    new: Draft,
    overlap: Overlap,
    times_are_fixed: bool,
    pager: &Pager<'_>,
) {
    let before = kept.steps.clone();
    let is_other_file = matches!(overlap, Overlap::Duplicate | Overlap::Beside);
    let is_older = is_other_file && new.head.updated < kept.head.updated;
    let mut matcher = Matcher::new(&before, times_are_fixed, pager);
    let matches: Vec<_> = new.steps.iter().map(|step| matcher.find(step)).collect();
    let missed: Vec<_> = matcher.into_missed().collect();
    let known_until = matches.iter().rposition(|places| !places.is_empty());
    let have_parted = overlap == Overlap::Duplicate
        && missed.iter().any(|&place| before[place].stands)
        && new.steps.iter().zip(&matches).any(|(step, at)| at.is_empty() && !step.is_emptied);

    for (number, (mut step, places)) in new.steps.into_iter().zip(matches).enumerate() {
        // An emptied step among known ones had nothing to show: a poll, say, or a bare tool call.
        if places.is_empty() && !(step.is_emptied && Some(number) < known_until) {
            if have_parted && is_older {
                revert(&mut step, pager);
            }
            kept.steps.push(step);
            continue;
        }
        for place in places.filter(|&place| !before[place].is(&step)) {
            pager.edit(&mut kept.steps[place], |old| {
                let step = pager.load(&step).into_owned();
                let side_branch = old.side_branch && step.side_branch;
                join(old, step);
                if is_older {
                    join(old, pager.load(&before[place]).into_owned());
                }
                if is_other_file {
                    // A fork does not take back what another fork went on from.
                    old.side_branch = side_branch;
                }
            });
        }
    }
    if overlap == Overlap::Whole || (have_parted && !is_older) {
        missed.into_iter().for_each(|place| revert(&mut kept.steps[place], pager));
    }

    if kept.steps.len() > before.len() || !before.iter().zip(&kept.steps).all(|(a, b)| a.is(b)) {
        kept.head.updated = kept.head.updated.max(new.head.updated);
    }
    add_calls(&mut kept.calls, new.calls, is_older);
    update_head(&mut kept.head, new.head, is_older);
}

pub(super) fn revert(step: &mut Line<Step>, pager: &Pager<'_>) {
    if !step.reverted {
        pager.edit(step, |step| step.reverted = true);
    }
}

/// Replaces all but this many steps and calls with a `tail` that was read from the same bytes and more.
pub(crate) fn replace_end(
    kept: &mut Conversation,
    steps: usize,
    calls: usize,
    mut tail: Conversation,
) {
    // A long output lies in a file of its own, which the agent may have deleted since.
    let old: HashMap<_, _> = kept.steps[steps..]
        .iter()
        .filter_map(|step| Some(((step.kind(), step.id.as_ref()?), step)))
        .collect();
    for step in &mut tail.steps {
        let same = step.id.as_ref().and_then(|id| old.get(&(step.kind(), id)));
        if let Some(fuller) = same.filter(|old| has_lost_output(old, step)) {
            step.body = fuller.body.clone();
        }
    }
    kept.steps.splice(steps.., mem::take(&mut tail.steps));
    kept.calls.splice(calls.., mem::take(&mut tail.calls));
    kept.updated = tail.updated;
    update_head(kept, tail, false);
}

fn update_head(kept: &mut Conversation, new: Conversation, is_older: bool) {
    kept.started = kept.started.into_iter().chain(new.started).min();
    for (old, new) in [
        (&mut kept.title, new.title),
        (&mut kept.project, new.project),
        (&mut kept.branch, new.branch),
        (&mut kept.remote, new.remote),
        (&mut kept.opening, new.opening),
        (&mut kept.project_hash, new.project_hash),
    ] {
        let same =
            old.as_ref().zip(new.as_ref()).is_some_and(|(a, b)| differ_only_in_redaction(a, b));
        *old = if is_older || same { old.take().or(new) } else { new.or(old.take()) };
    }
    for (old, new) in [
        (&mut kept.parent, new.parent),
        (&mut kept.forked_from, new.forked_from),
        (&mut kept.copy_of, new.copy_of),
    ] {
        *old = new.or(old.take());
    }
    for (old, new) in [(&mut kept.folders, new.folders), (&mut kept.restarts, new.restarts)] {
        let added: Vec<_> = new.into_iter().filter(|item| !old.contains(item)).collect();
        old.extend(added);
    }
    add_aliases(kept, new.aliases.into_iter().chain([new.id]));
}

pub(super) fn add_aliases(kept: &mut Conversation, ids: impl Iterator<Item = String>) {
    for id in ids {
        if id != kept.id && !kept.aliases.contains(&id) {
            kept.aliases.push(id);
        }
    }
}

/// Tokens that were spent stay spent, and a call that is read again counts once.
///
/// Of two readings of a call the one with more output stands, else the newer.
pub(super) fn add_calls(
    kept: &mut Vec<Line<ModelCall>>,
    new: Vec<Line<ModelCall>>,
    is_older: bool,
) {
    let key = |call: &Line<ModelCall>| match call.id {
        Some(id) => (Some(id), None, 0),
        // A running total of cost has no tokens, and its time moves on.
        None if call.input_tokens == 0 => (None, None, 0),
        None => (None, call.at, call.input_tokens),
    };
    let mut places = Places::of(kept.iter().map(key));
    for call in new {
        let Some(place) = places.take(key(&call)) else {
            kept.push(call);
            continue;
        };
        let (output, known) = (call.output_tokens, kept[place].output_tokens);
        if output > known || (output == known && !is_older) {
            kept[place] = call;
        }
    }
}
