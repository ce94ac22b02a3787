//! Reads steps in order, so that one need not repeat what the last has shown.

use std::collections::HashMap;

use trajectory_format::{Step, TodoState};

use crate::entry::{Entry, Part};

/// Makes an [`Entry`] of each step of one conversation.
///
/// Agents write their whole to-do list again for each item that they add or tick. Of such a list,
/// the entry has only the items that changed. A list that drops an item is shown whole.
#[derive(Clone, Debug, Default)]
pub struct StepReader {
    /// The last to-do list at each depth, since a sub-agent keeps its own.
    todos: HashMap<u8, Vec<(TodoState, String)>>,
}

impl StepReader {
    /// Outlines the next step, which has this number.
    pub fn entry<'a>(&mut self, number: usize, step: &'a Step) -> Entry<'a> {
        let mut entry = Entry::of(number, step);
        if let Some(Part::Todos(todos)) = entry.parts.last_mut() {
            let last = self.todos.insert(step.depth, todos.clone()).unwrap_or_default();
            if last.iter().all(|(_, text)| todos.iter().any(|todo| todo.1 == *text)) {
                todos.retain(|todo| !last.contains(todo));
            }
            if todos.is_empty() {
                entry.parts.pop();
            }
        }
        entry
    }
}
