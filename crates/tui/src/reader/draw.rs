//! The reader's screen: a header, the steps, and on a wide terminal the outline beside them.

use super::Reader;
use crate::action::{Action, Landmark};
use crate::line::Line;
use crate::outline::{facts, node_at};
use crate::screen::{Area, GUTTER, Screen, gutter};
use crate::theme::{BAD, BOLD, DIM, NOTICE, PLAIN};

/// From this width on, the outline stands beside the steps.
const WIDE_COLUMNS: usize = 110;
const MAX_OUTLINE_COLUMNS: usize = 46;

impl Reader {
    /// `parents` are the titles of the conversations that this one is a sub-agent of.
    pub fn draw(&mut self, screen: &mut Screen, area: Area, parents: &[String]) {
        let (header, body) = area.split_top(2);
        let body = screen.rule_above(body);
        let has_outline = area.width >= WIDE_COLUMNS;
        let columns = if has_outline { (area.width * 3 / 10).min(MAX_OUTLINE_COLUMNS) } else { 0 };
        let (outline, steps) = body.split_left(columns);

        self.document.set_width(steps.width.saturating_sub(GUTTER + 1 + usize::from(has_outline)));
        self.viewport.height = steps.height;
        self.pursue_goal();

        self.draw_header(screen, header, parents);
        if has_outline {
            self.draw_outline(screen, outline);
            let steps = screen.rule_beside(steps);
            self.draw_steps(screen, steps);
        } else {
            self.draw_steps(screen, steps);
        }
    }

    fn draw_header(&self, screen: &mut Screen, area: Area, parents: &[String]) {
        let width = area.width.saturating_sub(1);
        let mut title = Line::new(" ", PLAIN);
        for parent in parents {
            title = title.then(&Line::new(parent, DIM).cut(width / 4)).with(" › ", DIM);
        }
        screen.put_target(area, 0, title.with(&self.summary.title, BOLD).cut(width), Action::Back);
        let facts = Line::new(" ", PLAIN).then(&facts(&self.summary, self.document.zone()));
        let status = self.status();
        let facts = facts.cut(width.saturating_sub(status.width() + 2));
        screen.put(area, 1, facts.fit(width.saturating_sub(status.width())).then(&status));
    }

    fn status(&self) -> Line {
        let selected = self.viewport.selected;
        let mut status = Line::default();
        if !self.document.outline.is_whole {
            status.push("reading… ", NOTICE);
        } else if !self.words.trim().is_empty() {
            let matches = self.document.landmarks(Landmark::Match);
            let text = match (matches.binary_search(&selected), matches.len()) {
                (Ok(index), all) => format!("match {}/{all}", index + 1),
                (Err(_), all) => format!("{all} matching"),
            };
            status = status.with(&text, NOTICE).with(" · ", DIM);
        }
        let turns = self.document.outline.turns.as_slice();
        if let failures @ 1.. = turns.iter().map(|turn| turn.failures).sum::<usize>() {
            status = status.with(&format!("{failures} failed"), BAD).with(" · ", DIM);
        }
        let last = self.summary.steps.saturating_sub(1);
        status.with(&format!("step {}/{last}", selected.step), DIM)
    }

    /// The selected turn is kept in the upper part, with those before it as far as they fit.
    fn draw_outline(&self, screen: &mut Screen, area: Area) {
        let nodes = self.document.outline.nodes();
        let current = node_at(&nodes, self.viewport.selected);
        let width = area.width.saturating_sub(GUTTER + 1);
        let near = current.saturating_sub(area.height)..nodes.len().min(current + area.height);
        let rows: Vec<_> = near
            .flat_map(|index| nodes[index].lines(width).into_iter().map(move |line| (index, line)))
            .collect();
        let first = rows.iter().position(|(index, _)| *index == current).unwrap_or(0);
        let top = first.saturating_sub(area.height / 3).min(rows.len().saturating_sub(area.height));
        for (row, (index, line)) in rows.into_iter().skip(top).enumerate() {
            let line = gutter(index == current).then(&line.cut(width));
            screen.put_target(area, row, line, Action::GoTo(nodes[index].place()));
        }
    }

    fn draw_steps(&mut self, screen: &mut Screen, area: Area) {
        if self.document.get(self.viewport.selected).is_none() {
            return;
        }
        for (row, position) in self.viewport.settle(&mut self.document).into_iter().enumerate() {
            let line = &self.document.rows(position.place)[position.row];
            let is_gap = position.row == 0 && line.is_empty();
            let line = gutter(position.place == self.viewport.selected && !is_gap).then(line);
            screen.put_target(area, row, line, Action::ClickStep(position.place));
        }
    }
}
