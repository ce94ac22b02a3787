//! A session's nodes as a list in which each message stands once.
//!
//! Devin copies a chain of messages whenever it rebuilds the model's context, so most rows repeat
//! an earlier one. Only the first bytes of those are read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;

use rusqlite::blob::Blob;
use rusqlite::{Connection, MAIN_DB, Statement};
use serde_json::Value;

use super::columns::{column_or_null, json};
use crate::builder::{MAX_STEPS, TOO_MANY_STEPS, Tally};
use crate::{Error, json};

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

/// The messages of a session in the order of their making, without the system prompts.
pub(super) fn messages(
    db: &Connection,
    session: &str,
    head: Option<i64>,
    tally: &mut Tally,
) -> Result<Vec<Message>, Error> {
    let mut forest = Forest::load(db, session, tally)?;
    let newest = forest.nodes.keys().next_back().copied();
    if let Some(head) = head.filter(|head| forest.nodes.contains_key(head)).or(newest) {
        forest.mark_line(head, Position::default())?;
    }
    forest.mark_subagents(subagent_heads(db, session)?)?;
    forest.mark_rest()?;
    let placed = forest.entries.into_iter().filter(|entry| entry.json.is_object());
    Ok(placed
        .map(|it| Message {
            json: it.json,
            place: it.place.unwrap_or_default(),
            summary_of: it.summary_of,
        })
        .collect())
}

struct Forest<'db> {
    nodes: BTreeMap<i64, Node>,
    entries: Vec<Entry>,
    /// The nodes whose ancestors have been placed.
    walked: HashSet<i64>,
    metadata: Statement<'db>,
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

impl<'db> Forest<'db> {
    fn load(db: &'db Connection, session: &str, tally: &mut Tally) -> Result<Self, Error> {
        let metadata = column_or_null(db, "message_nodes", "metadata")?;
        let select =
            |columns| db.prepare(&format!("SELECT {columns} FROM message_nodes WHERE rowid = ?"));
        let mut whole = select(format!("chat_message, {metadata} AS metadata"))?;
        let mut forest = Self {
            nodes: BTreeMap::new(),
            entries: Vec::new(),
            walked: HashSet::new(),
            metadata: select(format!("{metadata} AS metadata"))?,
        };

        let mut outline = db.prepare(
            "SELECT rowid, node_id, parent_node_id, octet_length(chat_message) FROM message_nodes
             WHERE session_id = ? ORDER BY node_id",
        )?;
        let mut rows = outline.query([session])?;
        let mut by_id = HashMap::new();
        let mut blob = None;
        while let Some(columns) = rows.next()? {
            let (row, Ok(node)) = (columns.get(0)?, columns.get(1)) else { continue };
            let size = columns.get(3).unwrap_or(0);
            let id = match leading_id(db, &mut blob, row) {
                Some(id) => Some(id),
                None => whole.query_row([row], |it| {
                    Ok(json(it, "chat_message")["message_id"].as_str().map(str::to_owned))
                })?,
            };
            let fresh = forest.entries.len();
            let entry = id
                .filter(|id| !id.is_empty())
                .map_or(fresh, |id| *by_id.entry(id).or_insert(fresh));
            if entry == fresh {
                forest.entries.push(Entry { fullest: (row, size), ..Entry::default() });
            } else if size > forest.entries[entry].fullest.1 {
                forest.entries[entry].fullest = (row, size);
            }
            forest.nodes.insert(node, Node { row, parent: columns.get(2).ok(), entry });
            if forest.entries.len() > MAX_STEPS {
                return Err(TOO_MANY_STEPS);
            }
        }

        for entry in &mut forest.entries {
            whole.query_row([entry.fullest.0], |row| {
                let metadata = json(row, "metadata");
                entry.summary_of = metadata["summarized_from"].as_i64();
                if metadata["is_system_prefix"] != true {
                    entry.json = json(row, "chat_message");
                    if !entry.json.is_object() {
                        tally.torn();
                    }
                }
                Ok(())
            })?;
        }
        Ok(forest)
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
                let metadata =
                    self.metadata.query_row([node.row], |row| Ok(json(row, "metadata")))?;
                entry.summary_of = metadata["summarized_from"].as_i64();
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
    message["metadata"]["is_user_input"] == true
}

fn subagent_heads(db: &Connection, session: &str) -> Result<Vec<i64>, Error> {
    if !db.column_exists(None, "subagent_heads", "chain_node_id")? {
        return Ok(Vec::new());
    }
    let mut heads = db.prepare("SELECT chain_node_id FROM subagent_heads WHERE session_id = ?")?;
    let heads = heads.query_map([session], |row| Ok(row.get::<_, i64>(0).ok()))?;
    Ok(heads.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

/// The message's id if that is its first key, as Devin writes it. Reads only the row's start.
fn leading_id<'db>(db: &'db Connection, kept: &mut Option<Blob<'db>>, row: i64) -> Option<String> {
    let mut blob = match kept.take() {
        Some(mut blob) => blob.reopen(row).map(|()| blob).ok()?,
        None => db.blob_open(MAIN_DB, "message_nodes", "chat_message", row, true).ok()?,
    };
    let mut start = [0; 128];
    let length = blob.read(&mut start).ok()?;
    *kept = Some(blob);
    let value = start[..length].strip_prefix(br#"{"message_id":"#)?;
    json::parse(&value[..memchr::memchr(b',', value)?]).ok()
}
