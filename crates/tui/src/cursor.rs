//! The selected row of a list that scrolls.

use std::ops::Range;

use crate::action::{Action, Direction};

#[derive(Default)]
pub struct Cursor {
    pub index: usize,
    top: usize,
    /// How many rows fitted when the list was last drawn.
    page: usize,
}

impl Cursor {
    /// Follows an action that moves, in a list of `length` rows.
    pub fn apply(&mut self, action: Action, length: usize) {
        let (direction, rows) = match action {
            Action::Line(direction) | Action::Wheel(direction) => (direction, 1),
            Action::Page(direction) => (direction, self.page),
            Action::End(direction) => (direction, length),
            _ => return,
        };
        self.index = match direction {
            Direction::Up => self.index.saturating_sub(rows),
            Direction::Down => (self.index + rows).min(length.saturating_sub(1)),
        };
    }

    /// The rows to draw where `page` of them fit. The selected one is among them.
    pub fn window(&mut self, length: usize, page: usize) -> Range<usize> {
        self.page = page.max(1);
        let lowest = (self.index + 1).saturating_sub(self.page);
        self.top = self.top.clamp(lowest, self.index).min(length.saturating_sub(self.page));
        self.top..length.min(self.top + page)
    }
}
