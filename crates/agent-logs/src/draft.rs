//! A conversation while its log is being read.

use std::collections::HashMap;
use std::fmt::Display;

use jiff::Timestamp;
use serde_json::json;
use trajectory_format::{Actor, Agent, Body, Conversation, ModelCall, Options, Step, Tool};

/// Stands between a sub-agent's own name and its session in the id of its conversation.
const OF: &str = "-of-";

/// The id of a sub-agent whose name is unique only within a session.
pub fn sub_agent_id(name: &str, session: &str) -> String {
    format!("{name}{OF}{session}")
}

pub fn sub_agent_title(task: impl Display) -> String {
    format!("Sub-agent: {task}")
}

/// The session that the conversation with this id belongs to.
pub fn session_of(id: &str) -> &str {
    id.rsplit_once(OF).map_or(id, |(_, session)| session)
}

/// Whether an id is long enough to be random, and so to mean the same thing in any file.
pub fn is_global(id: &str) -> bool {
    id.len() >= 20
}

/// What the steps of one message or call have in common.
#[derive(Clone, Default)]
pub struct Stamp {
    pub id: Option<String>,
    pub at: Option<Timestamp>,
    pub depth: u8,
}

impl Stamp {
    /// An alias for a conversation that opens with this message. A log that was forked or resumed
    /// from it starts with a copy of the message, so the two become one conversation.
    pub fn alias(&self) -> Option<String> {
        let id = self.id.as_ref().filter(|id| is_global(id))?;
        Some(format!("{id}.{}", self.at?.as_millisecond()))
    }
}

/// A place in the conversation, held for the steps of one message or call.
pub type Slot = usize;

struct Entry {
    stamp: Stamp,
    steps: Vec<Step>,
    side_branch: bool,
}

/// Steps in the order in which they began, open to change until [`finish`](Self::finish).
pub struct Draft {
    /// Everything but the steps.
    pub head: Conversation,
    entries: Vec<Entry>,
    /// The slots that no [`rewind`](Self::rewind) has taken back, in order.
    standing: Vec<Slot>,
    calls: HashMap<String, usize>,
}

impl Draft {
    pub fn new(agent: Agent) -> Self {
        let head = Conversation { agent, ..Conversation::default() };
        Self { head, entries: Vec::new(), standing: Vec::new(), calls: HashMap::new() }
    }

    /// The slot that [`add`](Self::add) gives next.
    pub fn next_slot(&self) -> Slot {
        self.entries.len()
    }

    pub fn add(&mut self, stamp: Stamp, steps: impl IntoIterator<Item = Step>) -> Slot {
        let slot = self.next_slot();
        self.entries.push(Entry { stamp, steps: Vec::from_iter(steps), side_branch: false });
        self.standing.push(slot);
        slot
    }

    pub fn steps(&mut self, slot: Slot) -> &mut Vec<Step> {
        &mut self.entries[slot].steps
    }

    pub fn set_aside(&mut self, slot: Slot) {
        self.entries[slot].side_branch = true;
    }

    /// Sets aside this slot and all that came after it, unless it has been set aside before.
    pub fn rewind(&mut self, from: Slot) {
        if self.entries[from].side_branch {
            return;
        }
        while let Some(slot) = self.standing.pop_if(|slot| *slot >= from) {
            self.set_aside(slot);
        }
    }

    /// Makes every step a sub-agent's.
    pub fn nest(&mut self) {
        for entry in &mut self.entries {
            entry.stamp.depth = 1;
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

    /// The conversation, with an id on every step that no other step of its kind has.
    pub fn finish(self, options: &Options) -> Option<Conversation> {
        let mut conversation = self.head;
        let mut uses = HashMap::new();
        for Entry { stamp, steps, side_branch } in self.entries {
            let name = stamp.id.or_else(|| stamp.at.map(|at| at.to_string())).unwrap_or_default();
            for mut step in steps {
                if stamp.depth > 0 {
                    hand_to_sub_agent(&mut step, &mut conversation, options);
                }
                let count = uses.entry((step.kind(), name.clone())).or_insert(0_usize);
                *count += 1;
                let is_plain = *count == 1 && !name.is_empty() && !name.contains('#');
                let id = Some(if is_plain { name.clone() } else { format!("{name}#{count}") });
                let (at, depth) = (stamp.at, stamp.depth);
                conversation.steps.push(Step { id, at, depth, side_branch, ..step });
            }
        }
        let times =
            conversation.steps.iter().filter_map(|step| step.at).chain(conversation.updated);
        (conversation.started, conversation.updated) =
            (times.clone().chain(conversation.started).min(), times.max());
        conversation.aliases.retain(|alias| *alias != conversation.id);
        conversation.aliases.sort();
        conversation.aliases.dedup();
        (!conversation.steps.is_empty()).then_some(conversation)
    }
}

/// What a sub-agent is told comes from a model, so it is no prompt. The first task is its title.
fn hand_to_sub_agent(step: &mut Step, conversation: &mut Conversation, options: &Options) {
    let Body::Prompt { text } = &step.body else { return };
    if conversation.steps.is_empty() && conversation.title.is_none() {
        let steps = vec![Step::new(Body::Prompt { text: options.apply(text).into_owned() })];
        let heading = Conversation { steps, ..Conversation::default() }.heading();
        conversation.title = Some(sub_agent_title(heading));
    }
    let arguments = json!({ "prompt": text });
    step.body = Body::Tool(Tool { name: "task".to_owned(), arguments, ..Tool::default() });
    step.actor = Actor::Agent;
}
