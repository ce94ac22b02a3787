//! Finds the turns that were rewound.
//!
//! Rows also branch where tools ran side by side, so only a branch of whole turns counts. One
//! session in two terminals branches in the same way, but there both branches stand.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use trajectory_format::builder::{Builder, Slot};
use trajectory_format::{Kind, Status};

use crate::logs::json::Json;

struct Turn {
    /// The number of the turn that it follows.
    parent: usize,
    is_followed: bool,
    /// Whether it went on beside another branch.
    is_concurrent: bool,
}

pub struct Turns {
    /// Turn 0 is all that comes before the first prompt.
    turns: Vec<Turn>,
    /// The turn of every row, by the hash of its id: most rows are not kept.
    rows: HashMap<u64, usize>,
    hasher: RandomState,
    slots: Vec<(Slot, usize)>,
    is_linked: bool,
    /// Whether Claude Code keeps the copies of files from which a rewind restores them.
    pub has_checkpoints: bool,
}

impl Turns {
    pub fn new() -> Self {
        Self {
            turns: vec![Turn { parent: 0, is_followed: false, is_concurrent: false }],
            rows: HashMap::new(),
            hasher: RandomState::new(),
            slots: Vec::new(),
            is_linked: false,
            has_checkpoints: false,
        }
    }

    pub fn knows(&self, uuid: &str) -> bool {
        self.turn_of(uuid).is_some()
    }

    /// Files a row and the slots that it has filled.
    pub fn add(&mut self, uuid: &str, parent: Json, starts_turn: bool, slots: Range<Slot>) {
        let (linked, latest) = (self.turn_of(&parent.text()), self.turns.len() - 1);
        self.is_linked |= linked.is_some();
        let starts_over = starts_turn && self.is_linked && parent.is_null();
        // A row whose parent is lost, or was compacted away, carries on from the latest turn.
        let mut turn = linked.unwrap_or(if starts_over { 0 } else { latest });
        // A rewind never comes back to the tip of the branch that it left.
        if turn != latest && !self.turns[turn].is_followed && !slots.is_empty() {
            self.turns[turn].is_concurrent = true;
            self.turns[latest].is_concurrent = true;
        }
        if starts_turn {
            self.turns[turn].is_followed = true;
            self.turns.push(Turn { parent: turn, is_followed: false, is_concurrent: false });
            turn = latest + 1;
        }
        if !uuid.is_empty() {
            self.rows.insert(self.hasher.hash_one(uuid), turn);
        }
        self.slots.extend(slots.map(|slot| (slot, turn)));
    }

    /// Moves the turns that were taken back to a side branch.
    pub fn set_rewound_aside(&self, builder: &mut Builder) {
        let mut leads_on = vec![false; self.turns.len() - 1];
        leads_on.push(true);
        self.mark_ancestors(&mut leads_on);

        // Without checkpoints, the edits of a branch that was left are still in the files.
        let mut stands = vec![false; self.turns.len()];
        for &(slot, turn) in self.slots.iter().filter(|_| !self.has_checkpoints) {
            let mut steps = builder.steps(slot).iter();
            stands[turn] |= steps.any(|it| it.kind() == Kind::Edit && it.status == Status::Done);
        }
        for (number, turn) in self.turns.iter().enumerate() {
            stands[number] |= stands[turn.parent] && !leads_on[turn.parent];
        }
        for (number, turn) in self.turns.iter().enumerate() {
            stands[number] |= leads_on[number] || turn.is_concurrent;
        }
        self.mark_ancestors(&mut stands);
        for &(slot, turn) in &self.slots {
            builder.meta(slot).side_branch = !stands[turn];
        }
    }

    fn mark_ancestors(&self, marks: &mut [bool]) {
        for (number, turn) in self.turns.iter().enumerate().rev() {
            marks[turn.parent] |= marks[number];
        }
    }

    fn turn_of(&self, uuid: &str) -> Option<usize> {
        self.rows.get(&self.hasher.hash_one(uuid)).copied()
    }
}
