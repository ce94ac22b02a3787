//! How every reader puts a conversation together.
//!
//! ```
//! use trajectory_format::builder::{self, Builder, Meta};
//! use trajectory_format::{Agent, Options, Step};
//!
//! let mut builder = Builder::new(Agent::new("mine"));
//! for text in ["Hello", "Again"] {
//!     let meta = Meta { id: Some("m".into()), ..Meta::default() };
//!     builder.add(meta, builder::prompt(text.into()).map(Step::new));
//! }
//! let conversation = builder.finish(&Options::default())?.conversation.unwrap();
//! assert_eq!(conversation.steps[1].id.as_deref(), Some("m#2"));
//! # Ok::<(), trajectory_format::Error>(())
//! ```

mod bodies;
mod carry;
mod head;
mod ids;

use std::collections::HashMap;
use std::mem;

use jiff::Timestamp;
use serde_json::{Value, json};

pub(crate) use self::bodies::{add_failure, emptied, question, todo_list};
pub use self::bodies::{cost, prompt, questions, reply, thinking, todo_state, todos};
pub use self::carry::{Carry, References};
pub(crate) use self::ids::UniqueIds;
pub use self::ids::{is_global, opening};
pub use crate::reading::Tally;
use crate::{
    Actor, Agent, Body, Conversation, Error, Kind, ModelCall, Options, Origin, Reading, Step, Text,
    Tool, Usage,
};

/// The most steps that one conversation may have.
pub const MAX_STEPS: usize = 1_000_000;
/// The most text that one conversation may have, in bytes.
pub const MAX_TEXT_BYTES: usize = 1 << 30;

pub(crate) const TOO_MANY_STEPS: Error = Error::TooLarge { limit: MAX_STEPS as u64, unit: "steps" };

/// What the steps of one message or call have in common.
#[derive(Clone, Debug, Default)]
pub struct Meta {
    /// Their [`Step::id`].
    pub id: Option<String>,
    /// Their [`Step::at`].
    pub at: Option<Timestamp>,
    /// Their [`Step::folder`].
    pub folder: Option<String>,
    /// Their [`Step::depth`].
    pub depth: u8,
    /// Their [`Step::side_branch`].
    pub side_branch: bool,
}

/// A place in the conversation, held for the steps of one message or call.
pub type Slot = usize;

/// Steps in the order in which they began, open to change until [`finish`](Self::finish).
#[derive(Debug, Default)]
pub struct Builder {
    /// Everything but the steps.
    pub head: Conversation,
    /// The rows seen so far.
    pub tally: Tally,
    /// What ties this piece of a log to others.
    pub references: References,
    /// What the pieces before this one came to.
    earlier: Carry,
    slots: Vec<(Meta, Vec<Step>)>,
    /// The slots that no [`rewind`](Self::rewind) has taken back, in order.
    standing: Vec<Slot>,
    /// The place of each counted call in `head.calls`, by its key.
    calls: HashMap<String, usize>,
    names_every_step: bool,
    steps: usize,
    text_bytes: usize,
}

impl Builder {
    /// An empty conversation with this agent.
    pub fn new(agent: Agent) -> Self {
        Self { head: Conversation { agent, ..Conversation::default() }, ..Self::default() }
    }

    /// Gives a step that has no id one that is made of its time, or else of its number.
    #[must_use]
    pub fn naming_every_step(self) -> Self {
        Self { names_every_step: true, ..self }
    }

    /// Goes on after an earlier piece of the log. Slots are numbered from 0 again.
    pub fn resume(&mut self, mut earlier: Carry) {
        (self.head, self.tally) = (mem::take(&mut earlier.head), mem::take(&mut earlier.tally));
        self.earlier = earlier;
    }

    /// How many slots the earlier pieces of the log have taken.
    pub fn earlier_slots(&self) -> usize {
        self.earlier.slots
    }

    /// How many slots the log has taken, in this piece and in earlier ones.
    pub fn all_slots(&self) -> usize {
        self.earlier.slots + self.slots.len()
    }

    /// Whether the log has a step, in this piece or in an earlier one.
    pub fn has_steps(&self) -> bool {
        self.earlier.has_steps || self.steps > 0
    }

    /// The slot that [`add`](Self::add) gives next.
    pub fn next_slot(&self) -> Slot {
        self.slots.len()
    }

    /// Takes the next slot. Without steps, it holds the place of a call whose result is to come.
    pub fn add(&mut self, meta: Meta, steps: impl IntoIterator<Item = Step>) -> Slot {
        let slot = self.next_slot();
        self.slots.push((meta, Vec::new()));
        self.standing.push(slot);
        self.set(slot, Vec::from_iter(steps));
        slot
    }

    /// Replaces the steps of a slot.
    pub fn set(&mut self, slot: Slot, mut steps: Vec<Step>) {
        let old = &mut self.slots[slot].1;
        self.steps = self.steps.saturating_sub(old.len()) + steps.len();
        self.text_bytes = self.text_bytes.saturating_sub(text_bytes(old)) + text_bytes(&mut steps);
        *old = steps;
    }

    /// The steps of a slot, to change in place.
    pub fn steps(&mut self, slot: Slot) -> &mut [Step] {
        &mut self.slots[slot].1
    }

    /// What the steps of a slot have in common.
    pub fn meta(&mut self, slot: Slot) -> &mut Meta {
        &mut self.slots[slot].0
    }

    /// Moves this slot and all that came after it to a side branch, unless it is on one.
    pub fn rewind(&mut self, from: Slot) {
        if self.slots.get(from).is_none_or(|(meta, _)| meta.side_branch) {
            return;
        }
        while let Some(slot) = self.standing.pop_if(|slot| *slot >= from) {
            self.meta(slot).side_branch = true;
        }
    }

    /// Counts a call that is reported only once, unless it has used nothing.
    pub fn add_call(&mut self, call: ModelCall) {
        if call.usage != Usage::default() {
            self.head.calls.push(call);
        }
    }

    /// Counts a call. Of several reports with one key, the one with the most output is final.
    pub fn count(&mut self, key: String, call: ModelCall) {
        let calls = &mut self.head.calls;
        let index = *self.calls.entry(key).or_insert(calls.len());
        match calls.get_mut(index) {
            None => calls.push(call),
            Some(known) if known.usage.output_tokens <= call.usage.output_tokens => {
                known.usage = call.usage;
            }
            Some(_) => {}
        }
    }

    /// Checks the size of what was added so far.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] past [`MAX_STEPS`] or [`MAX_TEXT_BYTES`].
    pub fn check_limits(&self) -> Result<(), Error> {
        if self.steps.max(self.slots.len()).max(self.head.calls.len()) > MAX_STEPS {
            return Err(TOO_MANY_STEPS);
        }
        if self.text_bytes > MAX_TEXT_BYTES {
            return Err(Error::TooLarge { limit: MAX_TEXT_BYTES as u64, unit: "bytes of text" });
        }
        Ok(())
    }

    /// The conversation, in which no two steps of a kind share an id. It may have no steps.
    ///
    /// # Errors
    ///
    /// As [`check_limits`](Self::check_limits).
    pub fn finish(self, options: &Options) -> Result<Reading, Error> {
        self.finish_piece(options).map(|(reading, ..)| reading)
    }

    /// Like [`finish`](Self::finish), with what the next piece needs. The steps and calls are those
    /// of this piece, and all else holds for the log up to here.
    ///
    /// # Errors
    ///
    /// As [`check_limits`](Self::check_limits).
    pub fn finish_piece(
        mut self,
        options: &Options,
    ) -> Result<(Reading, Carry, References), Error> {
        self.check_limits()?;
        let (slots, has_steps) = (self.all_slots(), self.has_steps());
        let mut conversation = self.head;
        conversation.steps.reserve(self.steps);
        let mut ids = HashMap::<Kind, UniqueIds>::new();
        for (Meta { mut id, at, mut folder, depth, side_branch }, steps) in self.slots {
            if id.is_none() && self.names_every_step {
                id = Some(at.map(|at| at.to_string()).unwrap_or_default());
            }
            folder.take_if(|folder| head::is_project(&conversation, folder));
            for mut step in steps {
                if depth > 0 {
                    let is_first = conversation.steps.is_empty() && !self.earlier.has_steps;
                    hand_to_sub_agent(&mut step, is_first, &mut conversation.title, options);
                }
                if let Some(id) = &id {
                    self.references.claim(id);
                }
                let id = id.clone().map(|id| ids.entry(step.kind()).or_default().claim(id));
                let folder = folder.clone();
                conversation.steps.push(Step { id, at, folder, depth, side_branch, ..step });
            }
        }
        let recorded_start = conversation.started;
        head::complete(&mut conversation);
        let earliest = conversation.started.into_iter().chain(self.earlier.earliest).min();
        conversation.started = recorded_start.or(earliest);
        let head = Conversation { started: recorded_start, ..conversation.head() };
        let carry = Carry { head, tally: self.tally.carried(), slots, has_steps, earliest };
        Ok((self.tally.into_reading(Some(conversation)), carry, self.references))
    }
}

/// The title of a sub-agent's own conversation.
pub fn sub_agent_title(task: &str) -> String {
    format!("Sub-agent: {task}")
}

/// What a sub-agent is told comes from a model, so it is no prompt. A conversation that opens
/// with such a task is named after it.
fn hand_to_sub_agent(
    step: &mut Step,
    is_first: bool,
    title: &mut Option<String>,
    options: &Options,
) {
    let Body::Prompt { text } = &step.body else { return };
    if is_first && title.is_none() {
        let steps = vec![Step::new(Body::Prompt { text: options.apply(text).into_owned() })];
        let heading = Conversation { steps, ..Conversation::default() }.heading();
        *title = Some(sub_agent_title(&heading));
    }
    let arguments = json!({ "prompt": text });
    step.body = Body::Tool(Tool { name: "subagent".to_owned(), arguments, ..Tool::default() });
    (step.actor, step.origin) = (Actor::Agent, Origin::default());
}

fn text_bytes(steps: &mut [Step]) -> usize {
    let mut bytes = 0;
    for step in steps {
        step.body.visit_texts(&mut |text| match text {
            Text::Plain(text) => bytes += text.len(),
            Text::Json(value) => bytes += json_bytes(value),
        });
    }
    bytes
}

/// About how much memory a value takes.
fn json_bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(json_bytes).sum(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| key.len() + json_bytes(value)).sum()
            }
            _ => 0,
        }
}
