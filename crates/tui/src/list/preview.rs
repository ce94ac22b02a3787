//! What the selected conversation holds: its matches, its turns with their work, and how it ended.

use eddy::{Highlighter, Match};
use jiff::tz::TimeZone;

use crate::line::Line;
use crate::outline::{Outline, facts};
use crate::render::markdown;
use crate::screen::Area;
use crate::theme::{BOLD, DIM, NOTICE, PLAIN};
use crate::worker::Row;

/// The columns before a snippet, which name its step's kind.
const LABEL_COLUMNS: usize = 9;

/// In a lower pane, no rows are spent on the title, on gaps or on the last reply.
const TALL_ROWS: usize = 14;

/// How many rows the last reply gets before turns are left out for it.
const REPLY_ROWS: usize = 8;

pub fn preview(row: &Row, outline: Option<&Outline>, area: Area, zone: &TimeZone) -> Vec<Line> {
    let Area { width, height, .. } = area;
    let is_tall = height >= TALL_ROWS;
    let mut lines = Vec::new();
    if is_tall {
        lines.extend(Line::new(&row.summary.title, BOLD).wrap(width).into_iter().take(2));
    }
    lines.push(facts(&row.summary, zone));
    if let Some(sub_agent) = &row.sub_agent {
        lines.push(Line::new("↳ ", DIM).with(&sub_agent.title, DIM));
    }
    // The title is in view already.
    for found in row.matches.iter().filter(|found| found.kind.is_some()) {
        if is_tall {
            lines.push(Line::default());
        }
        let rows = snippet(found).wrap(width.saturating_sub(LABEL_COLUMNS));
        let mut label = Line::new(found.label(), DIM);
        for row in rows.iter().take(if is_tall { 4 } else { 2 }) {
            lines.push(std::mem::take(&mut label).fit(LABEL_COLUMNS).then(row));
        }
    }
    let Some(outline) = outline else { return lines };

    let mut reply = Vec::new();
    if is_tall {
        lines.push(Line::default());
        let has_room = lines.len() + REPLY_ROWS <= height;
        if has_room && outline.is_whole && !outline.last_reply.is_empty() {
            reply = vec![Line::default(), Line::new("Last reply", DIM.bold())];
            reply.extend(markdown(&outline.last_reply, PLAIN, width, &mut Highlighter::of("")));
        }
    }
    let room = height.saturating_sub(lines.len());
    lines.extend(turns(outline, width, room - reply.len().min(REPLY_ROWS).min(room / 2)));
    lines.extend(reply);
    lines
}

pub fn snippet(found: &Match) -> Line {
    let line = Line::new(&found.snippet, PLAIN);
    // The ranges count bytes, so they hold only if the line has taken the snippet as it is.
    let line =
        if line.text() == found.snippet { line.highlighted(&found.highlights) } else { line };
    match found.marks().trim() {
        "" => line,
        marks => Line::new(marks, NOTICE).with(" ", PLAIN).then(&line),
    }
}

/// The first turns, as many as fit in `room` rows.
fn turns(outline: &Outline, width: usize, room: usize) -> Vec<Line> {
    let (nodes, mut lines) = (outline.nodes(), Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        let (own, left) = (node.lines(width), nodes.len() - index);
        if lines.len() + own.len() + usize::from(left > 1) > room {
            lines.push(Line::new(&format!("   … and {left} more"), DIM.italic()));
            break;
        }
        lines.extend(own);
    }
    lines
}
