//! What the user typed while the agent was busy.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, Slot};
use trajectory_format::{Body, Step};

use super::input::Input;
use super::rows::Row;

/// Two records of one prompt lie no further apart than this.
pub const NEAR_SLOTS: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Queue {
    /// Messages, and whether each is a prompt.
    waiting: VecDeque<(String, bool)>,
    /// Prompts that left the queue in mid-turn. Some versions record them nowhere else.
    #[serde(skip)]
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
        let (slots, before, all) =
            (builder.next_slot(), builder.earlier_slots(), builder.all_slots());
        // The two may lie on both sides of a cut. A length stands for the text.
        for slot in (0..slots).filter(|slot| *slot < NEAR_SLOTS || slot + NEAR_SLOTS >= slots) {
            let Some(text) = prompt(builder.steps(slot)) else { continue };
            let (is_taken, length) = (self.taken.contains(&slot), text.len());
            builder.references.ask(format_args!("prompt {before} {} {length}", !is_taken));
            builder.references.give(format_args!("prompt {all} {is_taken} {length}"));
        }
        for &slot in &self.taken {
            let Some(text) = prompt(builder.steps(slot)) else { continue };
            let near = slot.saturating_sub(NEAR_SLOTS)..slots.min(slot + NEAR_SLOTS + 1);
            let mut others = near.filter(|other| !self.taken.contains(other));
            if others.any(|other| prompt(builder.steps(other)).as_ref() == Some(&text)) {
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
