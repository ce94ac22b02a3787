//! Which rows of a conversation are in view, and which step is selected.
//!
//! A position is a step and a row of it, never a row of the whole, so a move costs the same in a
//! conversation of any length.

use super::document::Document;
use crate::action::{Direction, Place};

/// How many rows a key or the wheel scrolls.
pub const SCROLL_ROWS: usize = 3;

/// How many rows stay above a step that is jumped to.
const CONTEXT_ROWS: usize = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub place: Place,
    pub row: usize,
}

#[derive(Default)]
pub struct Viewport {
    top: Position,
    pub selected: Place,
    pub height: usize,
}

impl Viewport {
    /// The rows in view. After a resize or a fold, it first moves so that the selection is in view.
    pub fn settle(&mut self, document: &mut Document) -> Vec<Position> {
        self.top.row = self.top.row.min(document.rows(self.top.place).len() - 1);
        self.set_top(document, self.top);
        if !self.visible(document).iter().any(|position| position.place == self.selected) {
            self.set_top(document, Position { place: self.selected, row: 0 });
        }
        self.visible(document)
    }

    /// Selects the neighbouring step, once all of the selected one has been in view.
    pub fn step(&mut self, document: &mut Document, direction: Direction) {
        let last_row = document.rows(self.selected).len() - 1;
        let row = if direction == Direction::Up { 0 } else { last_row };
        if !self.visible(document).contains(&Position { place: self.selected, row }) {
            return self.scroll(document, direction, SCROLL_ROWS);
        }
        if let Some(place) = document.neighbour(self.selected, direction) {
            self.selected = place;
            self.reveal(document, direction, self.height / 2);
        }
    }

    /// Scrolls until `rows` rows of the selected step are in view, or all of it. They are its first
    /// if it was reached going down.
    pub fn reveal(&mut self, document: &mut Document, direction: Direction, rows: usize) {
        let (place, length) = (self.selected, document.rows(self.selected).len());
        let rows = rows.clamp(1, length);
        self.top = match direction {
            Direction::Up => self.top.min(Position { place, row: length - rows }),
            Direction::Down => {
                self.top.max(self.top_above(document, Position { place, row: rows - 1 }))
            }
        };
    }

    /// The selection follows when it would leave the view, and goes to the end when the view is there.
    pub fn scroll(&mut self, document: &mut Document, direction: Direction, rows: usize) {
        let (before, top) = (self.top, walk(document, self.top, direction, rows));
        self.set_top(document, top);
        let visible = self.visible(document);
        let (first, last) = (visible[0].place, visible[visible.len() - 1].place);
        self.selected = match direction {
            Direction::Up if self.top == before => first,
            Direction::Down if self.top == before => last,
            _ => self.selected.clamp(first, last),
        };
    }

    /// Selects a step, and shows its start, or its best match if that lies far down.
    pub fn jump(&mut self, document: &mut Document, place: Place) {
        self.selected = place;
        let rows = document.rows(place);
        let best = (0..rows.len()).rev().max_by_key(|&row| rows[row].highlights()).unwrap_or(0);
        let row = if best + 2 * CONTEXT_ROWS < self.height { 0 } else { best };
        self.show(document, Position { place, row });
    }

    /// Scrolls to a match of the selected step that is out of view. Returns whether there is one.
    pub fn show_hidden_match(&mut self, document: &mut Document, direction: Direction) -> bool {
        let (place, rows) = (self.selected, document.rows(self.selected));
        let visible = self.visible(document);
        let matching = (0..rows.len()).filter(|&row| rows[row].highlights() > 0);
        let mut matching = matching.map(|row| Position { place, row });
        let hidden = match direction {
            Direction::Up => matching.rfind(|position| *position < visible[0]),
            Direction::Down => matching.find(|position| *position > visible[visible.len() - 1]),
        };
        let Some(position) = hidden else { return false };
        self.show(document, position);
        true
    }

    /// Selects the first or the last step, and shows that end.
    pub fn jump_to_end(&mut self, document: &mut Document, direction: Direction) {
        let Some(place) = document.end(direction) else { return };
        let row = if direction == Direction::Up { 0 } else { document.rows(place).len() - 1 };
        self.selected = place;
        self.set_top(document, Position { place, row });
    }

    fn show(&mut self, document: &mut Document, position: Position) {
        let top = walk(document, position, Direction::Up, CONTEXT_ROWS.min(self.height / 4));
        self.set_top(document, top);
    }

    /// No rows are left empty at the bottom while others are hidden above.
    fn set_top(&mut self, document: &mut Document, top: Position) {
        let bottom = walk(document, top, Direction::Down, self.height.saturating_sub(1));
        self.top = self.top_above(document, bottom);
    }

    /// The top at which `bottom` is the last row in view.
    fn top_above(&self, document: &mut Document, bottom: Position) -> Position {
        walk(document, bottom, Direction::Up, self.height.saturating_sub(1))
    }

    /// It is never empty.
    fn visible(&self, document: &mut Document) -> Vec<Position> {
        let all = std::iter::successors(Some(self.top), |&at| next(document, at, Direction::Down));
        all.take(self.height.max(1)).collect()
    }
}

/// So many rows further, or the end.
fn walk(document: &mut Document, from: Position, direction: Direction, rows: usize) -> Position {
    let all = std::iter::successors(Some(from), |&at| next(document, at, direction));
    all.take(rows + 1).last().unwrap_or(from)
}

fn next(document: &mut Document, at: Position, direction: Direction) -> Option<Position> {
    let Position { place, row } = at;
    match direction {
        Direction::Up if row > 0 => Some(Position { place, row: row - 1 }),
        Direction::Down if row + 1 < document.rows(place).len() => {
            Some(Position { place, row: row + 1 })
        }
        _ => {
            let place = document.neighbour(place, direction)?;
            let row = if direction == Direction::Up { document.rows(place).len() - 1 } else { 0 };
            Some(Position { place, row })
        }
    }
}
