//! A session's nodes as a list in which each message stands once.
//!
//! Devin copies a chain of messages whenever it rebuilds the model's context, so most rows repeat
//! an earlier one. Those are never parsed.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use crate::Error;
use crate::builder::{MAX_STEPS, TOO_MANY_STEPS, Tally};

/// One message and where it lies.
pub(super) struct Message {
    pub(super) json: Value,
    pub(super) place: Position,
    /// The last node of the history that this message sums up.
    pub(super) summary_of: Option<i64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) depth: u8,
    pub(super) side_branch: bool,
}

/// The run of a sub-agent that the conversation itself started.
const RUN: Position = Position { depth: 1, side_branch: false };

/// The nodes of one session. A store fills it with [`add`](Self::add), then [`load`](Self::load).
pub(super) struct Forest<'s> {
    nodes: BTreeMap<i64, Node>,
    entries: Vec<Entry>,
    by_message_id: HashMap<String, usize>,
    /// The nodes whose ancestors have been placed.
    walked: HashSet<i64>,
    /// Gives the metadata of a row.
    metadata: Box<dyn FnMut(i64) -> Result<Value, Error> + 's>,
}

/// What is known of a node without parsing its message.
pub(super) struct Outline {
    /// The store's key for it.
    pub(super) row: i64,
    pub(super) id: i64,
    pub(super) parent: Option<i64>,
    pub(super) message_id: Option<String>,
    /// The size of its message.
    pub(super) size: i64,
}

#[derive(Clone, Copy)]
struct Node {
    row: i64,
    parent: Option<i64>,
    entry: usize,
}

/// A message, however many nodes hold it.
#[derive(Default)]
struct Entry {
    /// The row and size of the longest copy; earlier ones lack the details of their tool calls.
    fullest: (i64, i64),
    json: Value,
    place: Option<Position>,
    summary_of: Option<i64>,
}

impl<'s> Forest<'s> {
    pub(super) fn new(metadata: impl FnMut(i64) -> Result<Value, Error> + 's) -> Self {
        let (nodes, entries, by_message_id, walked) = Default::default();
        Self { nodes, entries, by_message_id, walked, metadata: Box::new(metadata) }
    }

    /// Takes the nodes in the order of their ids.
    pub(super) fn add(&mut self, outline: Outline) -> Result<(), Error> {
        let Outline { row, id, parent, message_id, size } = outline;
        let fresh = self.entries.len();
        let entry = (message_id.filter(|id| !id.is_empty()))
            .map_or(fresh, |id| *self.by_message_id.entry(id).or_insert(fresh));
        if entry == fresh {
            self.entries.push(Entry { fullest: (row, size), ..Entry::default() });
        } else if size > self.entries[entry].fullest.1 {
            self.entries[entry].fullest = (row, size);
        }
        self.nodes.insert(id, Node { row, parent, entry });
        if self.entries.len() > MAX_STEPS { Err(TOO_MANY_STEPS) } else { Ok(()) }
    }

    /// Reads each message once, from the row that has most of it.
    pub(super) fn load(
        &mut self,
        mut message: impl FnMut(i64) -> Result<Value, Error>,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        for entry in &mut self.entries {
            let metadata = (self.metadata)(entry.fullest.0)?;
            entry.summary_of = metadata["summarized_from"].as_i64();
            if metadata["is_system_prefix"] != true {
                entry.json = message(entry.fullest.0)?;
                if !entry.json.is_object() {
                    tally.torn();
                }
            }
        }
        Ok(())
    }

    /// The messages in the order of their making, without the system prompts. `head` is the last
    /// node of the conversation, and `runs` are those of its sub-agents.
    pub(super) fn into_messages(
        mut self,
        head: Option<i64>,
        runs: Vec<i64>,
    ) -> Result<Vec<Message>, Error> {
        let newest = self.nodes.keys().next_back().copied();
        if let Some(head) = head.filter(|head| self.nodes.contains_key(head)).or(newest) {
            self.mark_line(head, Position::default())?;
        }
        self.mark_subagents(runs)?;
        self.mark_rest()?;
        let message = |Entry { json, place, summary_of, .. }| {
            json.is_object().then(|| Message { json, place: place.unwrap_or_default(), summary_of })
        };
        Ok(self.entries.into_iter().filter_map(message).collect())
    }

    /// Places the messages from `head` back to the start, through every compaction, and returns
    /// those that had no place before.
    fn mark_line(&mut self, head: i64, place: Position) -> Result<Vec<usize>, Error> {
        let mut marked = Vec::new();
        let mut pending = vec![head];
        while let Some(id) = pending.pop() {
            let Some(node) = self.nodes.get(&id).filter(|_| self.walked.insert(id)) else {
                continue;
            };
            let entry = &mut self.entries[node.entry];
            if entry.place.is_none() {
                entry.place = Some(place);
                marked.push(node.entry);
            }
            // Copies of a message need not agree on their metadata.
            if entry.summary_of.is_none() && entry.json.is_object() && entry.fullest.0 != node.row {
                entry.summary_of = (self.metadata)(node.row)?["summarized_from"].as_i64();
            }
            pending.extend(node.parent.into_iter().chain(entry.summary_of));
        }
        Ok(marked)
    }

    /// Places the runs that the store lists, and those that placed messages point to.
    fn mark_subagents(&mut self, listed: Vec<i64>) -> Result<(), Error> {
        let mut runs: Vec<_> = listed.into_iter().map(|head| (head, RUN)).collect();
        runs.extend(self.entries.iter().filter_map(Entry::run));
        while let Some((head, place)) = runs.pop() {
            let marked = self.mark_line(head, place)?;
            runs.extend(marked.into_iter().filter_map(|entry| self.entries[entry].run()));
        }
        Ok(())
    }

    /// What is left is a side branch if it descends from placed talk or from a typed prompt.
    /// Otherwise it is a run that nothing points to.
    fn mark_rest(&mut self) -> Result<(), Error> {
        // A sub-agent's task can be marked as typed, but its chain shares nothing with ours.
        let has_subagents = self.entries.iter().any(Entry::starts_run);
        let mut attached = HashSet::new();
        let mut branches = HashMap::new();
        let mut found = Vec::new();
        for (id, node) in &self.nodes {
            let entry = &self.entries[node.entry];
            if entry.place.is_some_and(|place| place.depth == 0)
                || node.parent.is_some_and(|parent| attached.contains(&parent))
            {
                attached.insert(*id);
            }
            let from_user = is_typed(&entry.json) && (attached.contains(id) || !has_subagents);
            let above = node.parent.and_then(|parent| branches.get(&parent).copied());
            let speaks = matches!(entry.json["role"].as_str(), Some("user" | "assistant" | "tool"));
            let branch = match entry.place {
                Some(place) if speaks => Some(Position { side_branch: true, ..place }),
                None if is_hand_off(&entry.json) => Some(RUN),
                _ if from_user => above.or(Some(Position { depth: 0, side_branch: true })),
                _ => above,
            };
            branches.extend(branch.map(|branch| (*id, branch)));
            found.push((node.entry, branch.unwrap_or(RUN)));
        }
        // A run that was started on a side branch lies there too.
        for &(entry, place) in found.iter().filter(|(_, place)| place.side_branch) {
            if let (None, Some(head)) = (self.entries[entry].place, self.entries[entry].run_head())
            {
                self.mark_line(head, place.deeper())?;
            }
        }
        for (entry, place) in found {
            self.entries[entry].place.get_or_insert(place);
        }
        Ok(())
    }
}

impl Position {
    fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_add(1), ..self }
    }
}

impl Entry {
    fn starts_run(&self) -> bool {
        let mut calls = self.json["tool_calls"].as_array().into_iter().flatten();
        calls.any(|call| call["name"] == "run_subagent")
    }

    /// The last node of the sub-agent's run whose result this is.
    fn run_head(&self) -> Option<i64> {
        self.json["metadata"]["extensions"]["subagent/chain_node_id"].as_i64()
    }

    fn run(&self) -> Option<(i64, Position)> {
        Some((self.run_head()?, self.place?.deeper()))
    }
}

/// Whether the user typed this message; Devin also speaks in the user's role.
pub(super) fn is_typed(message: &Value) -> bool {
    message["metadata"]["is_user_input"] == true && !is_hand_off(message)
}

/// Whether the leading model of a Fusion session wrote this task for the other one.
pub(super) fn is_hand_off(message: &Value) -> bool {
    let mark = &message["metadata"]["extensions"]["subagent/handoff"];
    !mark.is_null() && *mark != false
}
