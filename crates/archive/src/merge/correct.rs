//! Replaces what an older reader made of a source with what a better one makes of it.

use std::collections::{HashSet, VecDeque};
use std::mem;

use jiff::Timestamp;
use trajectory_format::{Status, Step, Text};

use super::matcher::Matcher;
use super::places::Places;
use super::update::{add_aliases, add_calls, revert};
use crate::draft::{Draft, Line, Pager};

/// What shows which of the old steps the source still holds.
pub(super) struct Evidence<'a> {
    /// The times of all rows that the new reader saw, sorted. It may have made no step of some.
    pub row_times: &'a [Timestamp],
    /// Whether `new` is all of the very file that the old steps came from.
    pub is_whole: bool,
}

/// Adds to `new` what only `old` has, and returns those steps.
///
/// An old step gives way when the source still has its row, as its time or its id shows. For
/// example, a notice that was taken for a prompt goes, although no new step takes its place. A
/// step that was reverted, cleared or cut from the source stays.
pub(super) fn correct(
    old: Draft,
    new: &mut Draft,
    evidence: &Evidence<'_>,
    pager: &Pager<'_>,
) -> Vec<Line<Step>> {
    let times = |cleared: bool| -> HashSet<_> {
        let steps = new.steps.iter().filter(|step| !cleared || step.status == Status::Cleared);
        steps.filter_map(|step| step.at).collect()
    };
    let (step_times, cleared_times) = (times(false), times(true));
    let has_row =
        |at: &Timestamp| step_times.contains(at) || evidence.row_times.binary_search(at).is_ok();
    let ids: HashSet<_> = new.steps.iter().filter_map(|step| Some((step.kind, step.id?))).collect();
    let reverted: HashSet<_> =
        new.steps.iter().filter(|step| step.reverted).map(|step| (step.kind, step.at)).collect();

    // Steps without times go by their order. A file that has not shrunk still holds them all.
    let mut matcher = Matcher::new(&old.steps, false, pager);
    for step in new.steps.iter().filter(|step| step.at.is_none()) {
        matcher.find(step);
    }
    let unmatched: HashSet<_> = matcher.into_missed().collect();
    let has_all = evidence.is_whole
        && new.steps.len() >= old.steps.iter().filter(|step| !step.reverted).count();

    let (mut kept, mut replaced) = (VecDeque::new(), Vec::new());
    let mut restored_times = HashSet::new();
    for (number, mut step) in old.steps.into_iter().enumerate() {
        let is_held = match step.at {
            Some(at) if step.reverted => reverted.contains(&(step.kind, Some(at))),
            Some(at) if cleared_times.contains(&at) => {
                restored_times.insert(at);
                pager.edit(&mut step, |step| step.status = Status::Cleared);
                kept.push_back((number, step));
                continue;
            }
            Some(at) => has_row(&at),
            None if step.reverted => {
                !unmatched.contains(&number) && reverted.contains(&(step.kind, None))
            }
            None => {
                has_all
                    || !unmatched.contains(&number)
                    || step.id.is_some_and(|id| ids.contains(&(step.kind, id)))
            }
        };
        if is_held {
            replaced.push(step);
        } else {
            if evidence.is_whole {
                revert(&mut step, pager);
            }
            kept.push_back((number, step));
        }
    }
    new.steps.retain(|step| step.at.is_none_or(|at| !restored_times.contains(&at)));
    keep_users_redactions(&replaced, &mut new.steps, pager);

    let leftovers: Vec<_> = kept.iter().map(|(_, step)| step.clone()).collect();
    let mut steps = Vec::new();
    for step in mem::take(&mut new.steps) {
        while let Some((_, earlier)) =
            kept.pop_front_if(|(number, old)| match old.at.zip(step.at) {
                Some((old, new)) => old < new,
                None => *number <= steps.len(),
            })
        {
            steps.push(earlier);
        }
        steps.push(step);
    }
    steps.extend(kept.into_iter().map(|(_, step)| step));
    new.steps = steps;

    let mut calls = old.calls;
    let call_ids: HashSet<_> = new.calls.iter().filter_map(|call| call.id).collect();
    calls.retain(|call| {
        !call.at.as_ref().is_some_and(has_row) && !call.id.is_some_and(|id| call_ids.contains(&id))
    });
    add_calls(&mut calls, mem::take(&mut new.calls), false);
    new.calls = calls;

    let (old, new) = (old.head, &mut new.head);
    if leftovers.iter().any(|step| step.stands) {
        new.started = new.started.into_iter().chain(old.started).min();
        new.updated = new.updated.max(old.updated);
    }
    if old.title.as_deref().is_some_and(|title| users_markers(title) > 0) {
        new.title = old.title;
    }
    new.project = new.project.take().or(old.project);
    new.branch = new.branch.take().or(old.branch);
    new.parent = new.parent.take().or(old.parent);
    add_aliases(new, old.aliases.into_iter().chain([old.id]));
    leftovers
}

/// What a pattern of the user's has removed stays removed, although the pattern may be gone.
fn keep_users_redactions(replaced: &[Line<Step>], steps: &mut [Line<Step>], pager: &Pager<'_>) {
    let mut places = Places::of(replaced.iter().map(|old| (old.kind, old.at)));
    for step in steps {
        let old = places.take((step.kind, step.at)).map(|place| &replaced[place]);
        let Some(old) = old.filter(|old| !old.is(step)) else { continue };
        let mut old = pager.load(old).into_owned();
        let removed = markers_in(&mut old);
        if removed > 0 {
            pager.edit(step, |step| {
                if removed > markers_in(step) {
                    step.body = old.body;
                }
            });
        }
    }
}

fn markers_in(step: &mut Step) -> usize {
    let mut count = 0;
    step.body.visit_texts(&mut |text| match text {
        Text::Plain(text) => count += users_markers(text),
        Text::Json(value) => count += users_markers(&value.to_string()),
    });
    count
}

fn users_markers(text: &str) -> usize {
    eddy_redact::markers(text).filter(|marker| marker.is_custom()).count()
}
