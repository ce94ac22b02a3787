//! A Markdown table, with its cells wrapped so that it fits.

use crate::line::Line;
use crate::theme::DIM;

const BETWEEN: &str = " │ ";
const BETWEEN_COLUMNS: usize = 3;

/// A column is not squeezed below this. A table that is then too wide is wrapped as a whole.
const MIN_COLUMN: usize = 6;

/// The first row of `cells` is the head.
pub fn table(cells: &[Vec<Line>], width: usize) -> Vec<Line> {
    let widths = column_widths(cells, width);
    let mut rows = Vec::new();
    for (number, cells) in cells.iter().enumerate() {
        let wrapped: Vec<_> =
            cells.iter().zip(&widths).map(|(cell, &own)| cell.wrap(own)).collect();
        for row in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::default();
            for (column, (cell, &own)) in wrapped.iter().zip(&widths).enumerate() {
                if column > 0 {
                    line.push(BETWEEN, DIM);
                }
                line = line.then(&cell.get(row).cloned().unwrap_or_default().fit(own));
            }
            rows.push(line);
        }
        if number == 0 {
            let rules: Vec<_> = widths.iter().map(|&own| "─".repeat(own)).collect();
            rows.push(Line::new(&rules.join("─┼─"), DIM));
        }
    }
    rows
}

/// Narrow columns keep their width, and the wide ones share the rest evenly.
fn column_widths(cells: &[Vec<Line>], width: usize) -> Vec<usize> {
    let widest = |column| cells.iter().filter_map(|row| row.get(column)).map(Line::width).max();
    let columns = cells.first().map_or(0, Vec::len);
    let wanted: Vec<_> = (0..columns).map(|column| widest(column).unwrap_or(0).max(1)).collect();
    let room = width.saturating_sub(BETWEEN_COLUMNS * columns.saturating_sub(1));
    let fits = |&cap: &usize| wanted.iter().map(|&own| own.min(cap)).sum::<usize>() <= room;
    let cap = (MIN_COLUMN..=room).rev().find(fits).unwrap_or(MIN_COLUMN);
    wanted.into_iter().map(|own| own.min(cap)).collect()
}
