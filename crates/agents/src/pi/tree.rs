//! Finds the rows that lie off the live branch.

use std::collections::HashMap;
use std::ops::Range;

use trajectory_format::builder::{Builder, Slot};

use crate::logs::json::Json;

#[derive(Default)]
pub struct Tree {
    /// For each row, the number of its parent and the slots that it has filled.
    rows: Vec<(Option<usize>, Range<Slot>)>,
    numbers: HashMap<String, usize>,
}

impl Tree {
    /// A row follows the one before it if its parent is lost, or if it names none as in version 1.
    pub fn add(&mut self, id: Option<String>, parent: Json, slots: Range<Slot>) {
        let previous = self.rows.len().checked_sub(1).filter(|_| !parent.is_null());
        let parent = self.numbers.get(&*parent.text()).copied().or(previous);
        if let Some(id) = id {
            self.numbers.insert(id, self.rows.len());
        }
        self.rows.push((parent, slots));
    }

    pub fn set_left_branches_aside(self, builder: &mut Builder) {
        let mut live = self.rows.len().checked_sub(1);
        for (number, (parent, slots)) in self.rows.into_iter().enumerate().rev() {
            if live == Some(number) {
                live = parent;
            } else {
                slots.for_each(|slot| builder.meta(slot).side_branch = true);
            }
        }
    }
}
