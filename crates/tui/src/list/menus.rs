//! The menus that narrow the list to a project, an agent or a time.

use eddy_view::words::count;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use trajectory_format::ForeignPath;

use crate::action::Facet;
use crate::filters::Filters;
use crate::line::Line;
use crate::picker::{Choice, MenuItem, Picker};
use crate::theme::{DIM, PLAIN};
use crate::worker::Facets;

/// A label, how many conversations there are if that is known, and the filters after the choice.
type Value = (Line, Option<usize>, Filters);

pub fn menu(facet: Facet, facets: &Facets, filters: &Filters, now: &ZonedDateTime) -> Picker {
    let (title, values) = match facet {
        Facet::Project => ("Project", projects(facets, filters)),
        Facet::Agent => ("Agent", agents(facets, filters)),
        Facet::Time => ("Time", times(facets, filters, now)),
    };
    let selected = values.iter().position(|(.., own)| own == filters).unwrap_or(0);
    let items = values.into_iter().map(|(label, number, filters)| MenuItem {
        label,
        detail: number.map(|n| Line::new(&count(n, "conversation"), DIM)).unwrap_or_default(),
        choice: Choice::Filters(filters),
    });
    Picker::new(title, items.collect(), selected)
}

fn projects(facets: &Facets, filters: &Filters) -> Vec<Value> {
    let with = |project| Filters { project, ..filters.clone() };
    let mut values = vec![(Line::new("All projects", PLAIN), None, with(None))];
    for (root, number) in &facets.projects {
        let label =
            Line::new(ForeignPath::new(root).name(), PLAIN).with("  ", PLAIN).with(root, DIM);
        values.push((label, Some(*number), with(Some(root.clone()))));
    }
    values
}

fn agents(facets: &Facets, filters: &Filters) -> Vec<Value> {
    let with = |agents| Filters { agents, ..filters.clone() };
    let mut values = vec![(Line::new("All agents", PLAIN), None, with(Vec::new()))];
    for (agent, number) in &facets.agents {
        let label = Line::new(eddy_agent_logs::display_name(agent), PLAIN);
        values.push((label, Some(*number), with(vec![agent.clone()])));
    }
    values
}

fn times(facets: &Facets, filters: &Filters, now: &ZonedDateTime) -> Vec<Value> {
    let with = |since, until| Filters { since, until, ..filters.clone() };
    let start = |day: Date| -> Option<Timestamp> { now.time_zone().to_timestamp(day.into()).ok() };
    let mut values = vec![(Line::new("Any time", PLAIN), None, with(None, None))];
    for (label, days) in [("Today", 0), ("The last 7 days", 6), ("The last 30 days", 29)] {
        let since = now.date().checked_sub(days.days()).ok().and_then(start);
        values.push((Line::new(label, PLAIN), None, with(since, None)));
    }
    for &(first, number) in &facets.months {
        let next = first.checked_add(1.month()).ok().and_then(start);
        let until = next.and_then(|next| next.checked_sub(1.microsecond()).ok());
        let label = Line::new(&first.strftime("%Y-%m  %B").to_string(), PLAIN);
        values.push((label, Some(number), with(start(first), until)));
    }
    values
}
