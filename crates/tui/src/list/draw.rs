//! The list's screen. The preview stands beside the conversations, or on a narrow terminal below.

use eddy_view::words::{count, date};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use trajectory_format::Agent;

use super::List;
use super::preview::{preview, snippet};
use crate::action::{Action, Facet};
use crate::filters::Filters;
use crate::keys;
use crate::line::Line;
use crate::screen::{Area, GUTTER, Screen, gutter};
use crate::theme::{ACCENT, BOLD, DIM, NOTICE, PLAIN};
use crate::worker::Row;

/// From this width on, the preview stands beside the list.
const WIDE_COLUMNS: usize = 120;

/// Below this many rows, a narrow terminal has no preview.
const PREVIEW_ROWS: usize = 12;

/// The most that the columns of the project and of the agent take.
const NAME_COLUMNS: usize = 16;

impl List {
    /// `catch_up` tells of a catch-up that is running.
    pub fn draw(
        &mut self,
        screen: &mut Screen,
        area: Area,
        now: &ZonedDateTime,
        catch_up: Option<&str>,
    ) {
        let (top, rest) = area.split_top(1);
        let status = self.status(catch_up).cut(area.width / 2);
        let (field, right) = top.split_left(top.width.saturating_sub(status.width() + 2));
        let placeholder = "Search prompts, replies, commands, output and edits";
        self.field.draw(screen, field, Line::new(" › ", ACCENT.bold()), placeholder);
        screen.put(right, 0, Line::new(" ", PLAIN).then(&status));
        let (filters, body) = rest.split_top(1);
        screen.put_buttons(filters, self.filter_buttons(now.time_zone()));

        let body = screen.rule_above(body);
        if self.listing.rows.is_empty() {
            return screen.put(
                body,
                1,
                gutter(false).with(self.why_empty(catch_up.is_some()), DIM),
            );
        }
        let pane = if area.width >= WIDE_COLUMNS {
            let (rows, pane) = body.split_left(body.width * 11 / 20);
            self.draw_rows(screen, rows, now, true);
            screen.rule_beside(pane)
        } else {
            let height = if body.height < PREVIEW_ROWS { body.height } else { body.height / 2 };
            let (rows, pane) = body.split_top(height);
            self.draw_rows(screen, rows, now, false);
            screen.rule_above(pane)
        };
        let pane = Area { width: pane.width.saturating_sub(1), ..pane }.split_left(1).1;
        let Some(row) = self.selected() else { return };
        let outline = self.preview.as_ref().filter(|(key, _)| *key == row.summary.key);
        let lines = preview(row, outline.and_then(|(_, own)| own.as_ref()), pane, now.time_zone());
        lines.into_iter().enumerate().for_each(|(row, line)| screen.put(pane, row, line));
    }

    fn status(&self, catch_up: Option<&str>) -> Line {
        let listing = &self.listing;
        let mut notes = Vec::from_iter(catch_up.map(str::to_owned));
        if !listing.corrections.is_empty() {
            notes.push(format!("showing {}", listing.corrections.join(", ")));
        }
        if listing.loosened {
            notes.push("no such phrase".to_owned());
        }
        let total = match (listing.rows.len(), listing.more) {
            (rows, true) => format!("{rows}+ conversations"),
            (rows, false) => count(rows, "conversation"),
        };
        let with_note = |line: Line, note: &String| line.with(note, NOTICE).with(" · ", DIM);
        notes.iter().fold(Line::default(), with_note).with(&total, DIM)
    }

    fn filter_buttons(&self, zone: &TimeZone) -> Vec<(Line, Action)> {
        let Filters { project, agents, since, until } = &self.search.filters;
        let project = project.as_ref().map(|given| self.listing.project.as_ref().unwrap_or(given));
        let agents = agents.iter().map(Agent::name).collect::<Vec<_>>().join(", ");
        let time = match [since, until].map(|time| time.map(|time| date(time, zone))) {
            [Some(since), Some(until)] => Some(format!("{since} to {until}")),
            [Some(since), None] => Some(format!("since {since}")),
            [None, until] => until.map(|until| format!("until {until}")),
        };
        let buttons = [
            (Facet::Project, project.cloned(), "all projects"),
            (Facet::Agent, Some(agents).filter(|names| !names.is_empty()), "all agents"),
            (Facet::Time, time, "any time"),
        ];
        let buttons = buttons.into_iter().map(|(facet, value, unset)| {
            let action = Action::Narrow(facet);
            let value = value.map_or(Line::new(unset, DIM), |set| Line::new(&set, NOTICE.bold()));
            let key = Line::new(keys::first_for(keys::LIST, action), ACCENT);
            (key.with(" ", PLAIN).then(&value), action)
        });
        buttons.collect()
    }

    fn why_empty(&self, is_catching_up: bool) -> &'static str {
        match &self.answered {
            None => "",
            _ if is_catching_up => "Nothing yet. eddy is still catching up with your agents.",
            Some(search) if search.filters != Filters::default() => {
                "No conversation matches. Try without the filters."
            }
            Some(search) if !search.words.trim().is_empty() => "No conversation matches.",
            Some(_) => "No conversations found. `eddy doctor` shows where eddy looks.",
        }
    }

    /// With `has_room`, each hit has its best match below it.
    fn draw_rows(&mut self, screen: &mut Screen, area: Area, now: &ZonedDateTime, has_room: bool) {
        let rows = &self.listing.rows;
        let has_snippets = has_room && rows.iter().take(1).any(|row| !row.matches.is_empty());
        let height = 1 + usize::from(has_snippets);
        let window = self.cursor.window(rows.len(), area.height / height);
        let widest = |text: fn(&Row) -> &str| {
            let widths = rows[window.clone()].iter().map(|row| Line::new(text(row), PLAIN).width());
            widths.max().unwrap_or(0).min(NAME_COLUMNS)
        };
        // A column that would say the same in every row leaves its room to the titles.
        let (filters, facets) = (&self.search.filters, &self.facets);
        let has_projects = filters.project.is_none() && facets.projects.len() != 1;
        let has_agents = filters.agents.len() != 1 && facets.agents.len() != 1;
        let columns = [
            if has_projects { widest(|row| &row.project) } else { 0 },
            if has_agents { widest(|row| row.summary.agent.name()) } else { 0 },
        ];
        let width = area.width.saturating_sub(GUTTER + 1);
        for (place, index) in window.enumerate() {
            let (row, is_selected) = (&rows[index], index == self.cursor.index);
            let mut lines = vec![row_line(row, is_selected, columns, width, now)];
            if has_snippets {
                let best = row.matches.first().map(snippet).unwrap_or_default();
                lines.push(Line::new("  ", PLAIN).then(&best.dimmed()).cut(width));
            }
            for (offset, line) in lines.iter().enumerate() {
                let line = gutter(is_selected).then(line);
                screen.put_target(area, place * height + offset, line, Action::ClickRow(index));
            }
        }
    }
}

fn row_line(
    row: &Row,
    is_selected: bool,
    columns: [usize; 2],
    width: usize,
    now: &ZonedDateTime,
) -> Line {
    let summary = &row.summary;
    let title = if summary.title.is_empty() { "(untitled)" } else { &summary.title };
    let age = summary.updated.map(|updated| age(updated, now)).unwrap_or_default();
    let project = Line::new(&row.project, if row.is_here { ACCENT } else { DIM });
    let mut facts = Line::default();
    for (name, columns) in [project, Line::new(summary.agent.name(), DIM)].into_iter().zip(columns)
    {
        if columns > 0 {
            facts = facts.then(&name.fit(columns)).with("  ", PLAIN);
        }
    }
    facts.push(&format!("{age:>7}"), DIM);
    // Where the facts would squeeze the title, only the age is kept.
    let facts = if facts.width() > width / 2 { Line::new(&age, DIM) } else { facts };
    Line::new(title, if is_selected { BOLD } else { PLAIN }).spread(facts, width)
}

/// "5m ago", "3h ago", "2d ago", "Mar 11" within a year, else "2025-03".
fn age(time: Timestamp, now: &ZonedDateTime) -> String {
    const DAY: i64 = 24 * 60;
    let local = now.time_zone().to_datetime(time);
    match now.timestamp().duration_since(time).as_mins() {
        ..1 => "now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..DAY => format!("{}h ago", minutes / 60),
        minutes if minutes < 7 * DAY => format!("{}d ago", minutes / DAY),
        minutes if minutes < 360 * DAY => local.strftime("%b %-d").to_string(),
        _ => local.strftime("%Y-%m").to_string(),
    }
}
