//! Finds the rows that lie off the live branch.

use std::collections::HashMap;
use std::ops::Range;

use trajectory_format::builder::{Builder, References, Slot};

use crate::logs::json::Json;

#[derive(Default)]
pub struct Tree {
    /// For each row, the number of its parent and the slots that it has filled.
    rows: Vec<(Option<usize>, Range<Slot>)>,
    numbers: HashMap<String, usize>,
    /// The id of the last row.
    pub tip: Option<String>,
}

impl Tree {
    /// The tree of a later piece. Its first row stands for the live branch so far.
    pub fn after(tip: Option<String>) -> Self {
        Self {
            rows: vec![(None, 0..0)],
            numbers: tip.iter().map(|id| (id.clone(), 0)).collect(),
            tip,
        }
    }

    /// A row follows the one before it if its parent is lost, or if it names none as in version 1.
    pub fn add(
        &mut self,
        id: Option<String>,
        parent: Json,
        slots: Range<Slot>,
        references: &mut References,
    ) {
        let previous = self.rows.len().checked_sub(1).filter(|_| !parent.is_null());
        let known = self.numbers.get(&*parent.text()).copied();
        if parent.is_null() {
            references.ask(References::START);
        } else if known.is_none() {
            references.ask(format_args!("row {}", parent.text()));
        }
        self.tip.clone_from(&id);
        if let Some(id) = id {
            references.give(format_args!("row {id}"));
            self.numbers.insert(id, self.rows.len());
        }
        self.rows.push((known.or(previous), slots));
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
