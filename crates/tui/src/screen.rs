//! What the terminal is to show, and what a click on each part of it does.

use std::ops::Range;

use crate::action::Action;
use crate::line::Line;
use crate::theme::{ACCENT, DIM, PLAIN};

/// A rectangle of the screen, in columns and rows.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    /// Its first `rows` rows, and the rest.
    pub fn split_top(self, rows: usize) -> (Self, Self) {
        let height = rows.min(self.height);
        (Self { height, ..self }, Self { y: self.y + height, height: self.height - height, ..self })
    }

    /// Its first `columns` columns, and the rest.
    pub fn split_left(self, columns: usize) -> (Self, Self) {
        let width = columns.min(self.width);
        (Self { width, ..self }, Self { x: self.x + width, width: self.width - width, ..self })
    }
}

#[derive(Default)]
pub struct Screen {
    pub rows: Vec<Line>,
    /// The column and row at which text is typed.
    pub caret: Option<(usize, usize)>,
    /// The row and columns of all that can be clicked.
    targets: Vec<(usize, Range<usize>, Action)>,
}

impl Screen {
    pub fn new(height: usize) -> Self {
        Self { rows: vec![Line::default(); height], ..Self::default() }
    }

    /// Writes one row of an area, cut to fit. Areas that stand side by side are drawn from the left.
    pub fn put(&mut self, area: Area, row: usize, line: Line) {
        if row < area.height {
            let whole = &mut self.rows[area.y + row];
            *whole = std::mem::take(whole).fit(area.x).then(&line.cut(area.width));
        }
    }

    /// Like [`put`](Self::put), for a row that can be clicked.
    pub fn put_target(&mut self, area: Area, row: usize, line: Line, action: Action) {
        if row < area.height {
            self.put(area, row, line);
            self.targets.push((area.y + row, area.x..area.x + area.width, action));
        }
    }

    /// Writes buttons side by side in the area's first row.
    pub fn put_buttons(&mut self, mut area: Area, buttons: Vec<(Line, Action)>) {
        for (label, action) in buttons {
            let (own, rest) = area.split_left(label.width() + BUTTON_GAP);
            self.put_target(own, 0, Line::new(" ", PLAIN).then(&label), action);
            area = rest;
        }
    }

    /// Draws a rule along the top of an area, and returns the rest.
    pub fn rule_above(&mut self, area: Area) -> Area {
        self.put(area, 0, Line::new(&"─".repeat(area.width), DIM));
        area.split_top(1).1
    }

    /// Draws a rule along the left of an area, and returns the rest.
    pub fn rule_beside(&mut self, area: Area) -> Area {
        (0..area.height).for_each(|row| self.put(area, row, Line::new("│", DIM)));
        area.split_left(1).1
    }

    pub fn action_at(&self, x: usize, y: usize) -> Option<Action> {
        let hit = self.targets.iter().find(|(row, columns, _)| *row == y && columns.contains(&x));
        hit.map(|(.., action)| *action)
    }
}

/// The columns between two buttons.
pub const BUTTON_GAP: usize = 2;

/// The columns that [`gutter`] takes.
pub const GUTTER: usize = 2;

/// The start of a row, which shows whether it is selected.
pub fn gutter(is_selected: bool) -> Line {
    if is_selected { Line::new("▌ ", ACCENT) } else { Line::new("  ", PLAIN) }
}
