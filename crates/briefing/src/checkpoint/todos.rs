//! The agent's plan and to-do list as they were left.

use eddy_shell::StepOutcome;
use trajectory_format::{Body, Origin, Step, TodoState};

use super::items::{Quote, push_bounded};
use super::record::Checkpoint;
use super::turn::Turn;
use crate::text::{MAX_SENTENCE, clip};

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    // What was ticked off for edits that the user rejected is still to do.
    let counts_ticks = !turn.came_to_nothing();
    let mut has_worked_since = false;
    for event in &turn.events {
        if plan_text(event.step).is_some() {
            checkpoint.plan = Some(event.number);
        }
        has_worked_since |= event.is_kept_edit() || matches!(event.step.body, Body::Tool(_));
        let Body::Plan { todos, .. } = &event.step.body else { continue };
        if todos.is_empty() || event.step.depth > 0 {
            continue;
        }
        has_worked_since = false;
        let was_open = std::mem::take(&mut checkpoint.todos);
        let last_done = todos.iter().rposition(|todo| todo.state == TodoState::Completed);
        for (index, todo) in todos.iter().enumerate() {
            // An item that was begun, and then passed by the ones after it, only lacks its tick.
            if todo.state == TodoState::InProgress && Some(index) < last_done {
                continue;
            }
            let quote = Quote::new(&clip(&todo.text, MAX_SENTENCE), event.number);
            let is_listed = |list: &[Quote]| list.iter().any(|one| one.text == quote.text);
            if todo.state != TodoState::Completed || (!counts_ticks && is_listed(&was_open)) {
                push_bounded(&mut checkpoint.todos, quote);
            } else if !is_listed(&checkpoint.finished) {
                push_bounded(&mut checkpoint.finished, quote);
            }
        }
    }
    // Agents often do the rest and report it without a last look at their list. With a check
    // still failing, the rest has not been done.
    let has_committed_since =
        |todo: &Quote| checkpoint.commits.iter().any(|one| one.step > todo.step);
    let is_from_earlier = checkpoint.todos.first().is_some_and(|todo| todo.step < turn.start());
    let is_outdated = has_worked_since
        || (is_from_earlier && turn.did_work())
        || checkpoint.todos.first().is_some_and(has_committed_since);
    if is_outdated && turn.closing().is_some() && checkpoint.failures.is_empty() {
        checkpoint.todos.clear();
    }
}

/// A plan in prose that the agent wrote, or that was handed to it.
pub(crate) fn plan_text(step: &Step) -> Option<&str> {
    let text = match &step.body {
        Body::Plan { text, .. } if StepOutcome::of(step).took_effect() => text,
        Body::Prompt { text } if step.origin == Origin::Plan => text,
        _ => return None,
    };
    (step.depth == 0 && !text.is_empty()).then_some(text)
}
