//! What the user typed while the agent was busy.

use std::collections::{HashSet, VecDeque};

use trajectory_format::builder::{Builder, Slot};
use trajectory_format::{Body, Step};

use super::rows::Row;

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<String>,
    /// Prompts that left the queue in mid-turn. Some versions record them nowhere else.
    pub taken: HashSet<Slot>,
}

impl Queue {
    /// Carries out an operation, and returns the message that it took out in mid-turn.
    pub fn apply(&mut self, row: &Row) -> Option<String> {
        match &*row.operation.text() {
            "enqueue" => self.waiting.push_back(row.content.joined()),
            "dequeue" => drop(self.waiting.pop_front()),
            "remove" => {
                let named = row.content.string();
                let place = self.waiting.iter().position(|text| Some(text) == named.as_ref());
                let waiting = self.waiting.remove(place.unwrap_or(0));
                return named.or(waiting);
            }
            _ => self.waiting.clear(),
        }
        None
    }

    /// Drops each prompt that was taken from the queue and has a row of its own too.
    pub fn drop_repeats(&self, builder: &mut Builder) {
        if self.taken.is_empty() {
            return;
        }
        let others = (0..builder.next_slot()).filter(|slot| !self.taken.contains(slot));
        let recorded: HashSet<_> = others.filter_map(|slot| prompt(builder.steps(slot))).collect();
        for &slot in &self.taken {
            if prompt(builder.steps(slot)).is_some_and(|text| recorded.contains(&text)) {
                builder.set(slot, Vec::new());
            }
        }
    }
}

fn prompt(steps: &[Step]) -> Option<String> {
    match steps {
        [Step { body: Body::Prompt { text }, .. }] => Some(text.clone()),
        _ => None,
    }
}
