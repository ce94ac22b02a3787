//! Picks the rows that a folded step still shows.

use std::cmp::Reverse;

use eddy_view::words::count;

use crate::line::Line;
use crate::theme::{DIM, ERROR};

/// How many rows with matches are kept, each with its two neighbours.
const MATCHING_ROWS: usize = 3;

/// How many rows of the error are kept.
const ERROR_ROWS: usize = 3;

/// Which rows are kept.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fold {
    /// How many at the start.
    pub head: usize,
    /// How many at the end.
    pub tail: usize,
    /// The first that name the error.
    pub error: bool,
    /// Those around the best matches.
    pub excerpts: bool,
}

/// The rows that are kept. A row tells of each gap.
pub fn fold(rows: Vec<Line>, Fold { head, tail, error, excerpts }: Fold) -> Vec<Line> {
    let length = rows.len();
    let mut is_kept: Vec<_> = (0..length).map(|row| row < head || row + tail >= length).collect();
    for row in (0..length).filter(|&row| error && rows[row].has_style(ERROR)).take(ERROR_ROWS) {
        is_kept[row] = true;
    }
    let mut matching: Vec<_> =
        (0..length).filter(|&row| excerpts && rows[row].highlights() > 0).collect();
    matching.sort_by_key(|&row| Reverse(rows[row].highlights()));
    for row in matching.into_iter().take(MATCHING_ROWS) {
        is_kept[row.saturating_sub(1)..length.min(row + 2)].fill(true);
    }
    if !is_kept.contains(&true) {
        return Vec::new();
    }
    let (mut rows, mut shown) = (rows.into_iter(), Vec::new());
    for run in is_kept.chunk_by(|a, b| a == b) {
        let own: Vec<_> = rows.by_ref().take(run.len()).collect();
        // To hide one row would take one row.
        if run[0] || run.len() == 1 {
            shown.extend(own);
        } else {
            shown.push(Line::new(&format!("… {}", count(run.len(), "more line")), DIM.italic()));
        }
    }
    shown
}
