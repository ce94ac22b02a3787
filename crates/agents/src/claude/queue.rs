//! What the user typed while the agent was busy.

use std::collections::{HashSet, VecDeque};

use trajectory_format::builder::{Builder, Slot};
use trajectory_format::{Body, Step};

use super::input::Input;
use super::rows::Row;

#[derive(Default)]
pub struct Queue {
    /// Messages, and whether each is a prompt.
    waiting: VecDeque<(String, bool)>,
    /// Prompts that left the queue in mid-turn. Some versions record them nowhere else.
    pub taken: HashSet<Slot>,
}

impl Queue {
    /// Carries out an operation, and returns the message that it took out in mid-turn.
    pub fn apply(&mut self, row: &Row) -> Option<String> {
        match &*row.operation.text() {
            "enqueue" => {
                let text = row.content.joined();
                let is_prompt = matches!(Input::of(&[text.as_str().into()]), Input::Prompt(..));
                self.waiting.push_back((text, is_prompt));
            }
            "dequeue" => drop(self.take(None)),
            "remove" => {
                let named = row.content.string();
                return self.take(named.as_deref()).or(named);
            }
            _ => self.waiting.clear(),
        }
        None
    }

    /// Most rows do not name the message that leaves. Prompts go before notices.
    fn take(&mut self, named: Option<&str>) -> Option<String> {
        let place = match named {
            Some(named) => self.waiting.iter().position(|(text, _)| text == named)?,
            None => self.waiting.iter().position(|(_, is_prompt)| *is_prompt).unwrap_or(0),
        };
        self.waiting.remove(place).map(|(text, _)| text)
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
