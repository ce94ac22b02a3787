//! Finds the turns that were rewound.
//!
//! Rows also branch where tools ran side by side, so only a branch of whole turns counts.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use crate::draft::Slot;
use crate::json::Json;

/// The number of a turn. Turn 0 is all that comes before the first prompt.
type Turn = usize;

#[derive(Default)]
pub struct Turns {
    /// The turn of every row, by the hash of its id: most rows are not kept.
    rows: HashMap<u64, Turn>,
    hasher: RandomState,
    /// The turn that each turn from 1 on follows.
    parents: Vec<Turn>,
    slots: Vec<(Slot, Turn)>,
    is_linked: bool,
}

impl Turns {
    pub fn knows(&self, uuid: &str) -> bool {
        self.turn_of(uuid).is_some()
    }

    /// Files a row and the slots that it has filled.
    pub fn add(&mut self, uuid: &str, parent: Json, starts_turn: bool, slots: Range<Slot>) {
        let linked = self.turn_of(&parent.text());
        self.is_linked |= linked.is_some();
        let starts_over = starts_turn && self.is_linked && parent.is_null();
        // A row whose parent is lost, or was compacted away, carries on from the latest turn.
        let mut turn = linked.unwrap_or(if starts_over { 0 } else { self.parents.len() });
        if starts_turn {
            self.parents.push(turn);
            turn = self.parents.len();
        }
        if !uuid.is_empty() {
            self.rows.insert(self.hasher.hash_one(uuid), turn);
        }
        self.slots.extend(slots.map(|slot| (slot, turn)));
    }

    /// The slots of the turns that do not lead to the last one.
    pub fn rewound(&self) -> impl Iterator<Item = Slot> {
        let mut turn = self.parents.len();
        let mut stands = vec![false; turn + 1];
        stands[0] = true;
        while turn > 0 {
            stands[turn] = true;
            turn = self.parents[turn - 1];
        }
        self.slots.iter().filter(move |(_, turn)| !stands[*turn]).map(|(slot, _)| *slot)
    }

    fn turn_of(&self, uuid: &str) -> Option<Turn> {
        self.rows.get(&self.hasher.hash_one(uuid)).copied()
    }
}
