//! Finds the turns that were rewound.
//!
//! Rows also branch where tools ran side by side, so only a branch of whole turns counts. One
//! session in two terminals branches in the same way, but there both branches stand.

use std::collections::{HashMap, VecDeque};

use eddy_files::stamp;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, References, Slot};
use trajectory_format::{Kind, Status};

use crate::logs::json::Json;

/// How many of the last rows the next piece can follow without this one.
const RECENT_ROWS: usize = 24;

/// The name that a piece gives if a branch in it stands only for lack of checkpoints.
const NO_CHECKPOINTS: &str = "no checkpoints";

struct Turn {
    /// The number of the turn that it follows.
    parent: usize,
    is_followed: bool,
    /// Whether it went on beside another branch.
    is_concurrent: bool,
}

pub struct Turns {
    /// Turn 0 is all that comes before the first prompt of the piece.
    turns: Vec<Turn>,
    /// The turn of every row, by the hash of its id: most rows are not kept.
    rows: HashMap<i64, usize>,
    slots: Vec<(Slot, usize)>,
    state: State,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// The last rows of the latest turn.
    recent: VecDeque<i64>,
    is_linked: bool,
    /// Whether Claude Code keeps the copies of files from which a rewind restores them.
    has_checkpoints: bool,
}

impl Turns {
    pub fn new() -> Self {
        Self {
            turns: vec![Turn { parent: 0, is_followed: false, is_concurrent: false }],
            rows: HashMap::new(),
            slots: Vec::new(),
            state: State::default(),
        }
    }

    pub fn suspend(&self) -> State {
        self.state.clone()
    }

    pub fn resume(&mut self, state: State) {
        self.rows.extend(state.recent.iter().map(|&row| (row, 0)));
        self.state = state;
    }

    pub fn note_checkpoint(&mut self, builder: &mut Builder) {
        builder.references.ask(NO_CHECKPOINTS);
        self.state.has_checkpoints = true;
    }

    pub fn knows(&self, uuid: &str) -> bool {
        self.turn_of(uuid).is_some()
    }

    /// Files a row and the slots that it has filled, from `first` on.
    pub fn add(
        &mut self,
        uuid: &str,
        parent: Json,
        starts_turn: bool,
        first: Slot,
        builder: &mut Builder,
    ) {
        let slots = first..builder.next_slot();
        let (linked, latest) = (self.turn_of(&parent.text()), self.turns.len() - 1);
        self.state.is_linked |= linked.is_some();
        let starts_over = starts_turn && self.state.is_linked && parent.is_null();
        if starts_over {
            builder.references.ask(References::START);
        } else if linked.is_none() && parent.is_text() {
            builder.references.ask(parent.text());
        }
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
            self.state.recent.clear();
        }
        if !uuid.is_empty() {
            builder.references.claim(uuid);
            let row = stamp::digest(0, uuid);
            self.rows.insert(row, turn);
            if turn >= latest {
                self.state.recent.push_front(row);
                self.state.recent.truncate(RECENT_ROWS);
            }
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
        for &(slot, turn) in self.slots.iter().filter(|_| !self.state.has_checkpoints) {
            let mut steps = builder.steps(slot).iter();
            stands[turn] |= steps.any(|it| it.kind() == Kind::Edit && it.status == Status::Done);
        }
        if stands.iter().zip(&leads_on).any(|(has_edits, leads_on)| *has_edits && !leads_on) {
            builder.references.give(NO_CHECKPOINTS);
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
        self.rows.get(&stamp::digest(0, uuid)).copied()
    }
}
