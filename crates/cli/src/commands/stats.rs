//! `eddy stats`.

use anyhow::Result;
use eddy_view::words::{short_number, tokens};
use eddy_view::{Group, Stats, Totals};
use trajectory_format::Usage;
use unicode_width::UnicodeWidthStr;

use crate::context::Context;
use crate::filters::Filters;
use crate::output::{self, BOLD, DIM, ID, Page, count, folder_name, say};

const BAR_CELLS: usize = 16;
const NAME_CHARS: usize = 24;
const MONTHS: usize = 24;
const ROWS: usize = 10;

/// One table with a bar in each row.
struct Chart<'a> {
    title: &'a str,
    /// Each row has its name as it is shown.
    rows: Vec<(String, &'a Totals)>,
    left_out: usize,
    measure: (&'a str, fn(&Totals) -> u32),
}

pub fn run(filters: &Filters, context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let stats = context.eddy.stats(&memory, &filters.to_filter(context, &memory)?)?;
    if context.json {
        return output::json(&stats);
    }
    let mut page = Page::default();
    if stats.total.conversations == 0 {
        say!(page, "There is no conversation to count.");
        return page.print();
    }
    say_totals(&mut page, &stats);

    let prompts: (_, fn(&Totals) -> u32) = ("prompts", |totals| totals.prompts);
    let recent = &stats.months[stats.months.len().saturating_sub(MONTHS)..];
    let charts = [
        Chart {
            left_out: stats.months.len() - recent.len(),
            ..chart("Month", recent, MONTHS, prompts)
        },
        chart("Project", &stats.projects, ROWS, prompts),
        chart("Agent", &stats.agents, ROWS, prompts),
        chart("Model", &stats.models, ROWS, ("calls", |totals| totals.calls)),
    ];
    let names = charts.iter().flat_map(|chart| &chart.rows).map(|(name, _)| name.width());
    let width = names.fold("Project".len(), usize::max);
    let has_cost = !cost(stats.total.usage).is_empty();
    for chart in charts.iter().filter(|chart| !chart.rows.is_empty()) {
        say_chart(&mut page, chart, width, has_cost);
    }
    page.print()
}

fn say_totals(page: &mut Page, stats: &Stats) {
    let Totals { conversations, prompts, usage, .. } = stats.total;
    say!(
        page,
        "{BOLD}{}{BOLD:#}, {}",
        count(conversations, "conversation"),
        count(prompts, "prompt")
    );
    for (label, value) in [
        ("Tokens", tokens(usage)),
        ("Recorded cost", cost(usage)),
        ("Only in eddy", count(stats.only_in_eddy, "conversation")),
    ] {
        if !value.is_empty() {
            say!(page, "{DIM}{label}:{DIM:#} {value}");
        }
    }
}

fn chart<'a>(
    title: &'a str,
    groups: &'a [Group],
    limit: usize,
    measure: (&'a str, fn(&Totals) -> u32),
) -> Chart<'a> {
    let shown = &groups[..groups.len().min(limit)];
    let row = |group: &'a Group| {
        let name = group.name.as_deref().unwrap_or("(unknown)");
        let is_name_shared = shown.iter().any(|other| {
            other.name != group.name
                && other.name.as_deref().map(folder_name) == Some(folder_name(name))
        });
        let name = match is_name_shared {
            true => tail(&eddy_quote::one_line(name)),
            false => eddy_quote::line(folder_name(name), NAME_CHARS),
        };
        (name, &group.totals)
    };
    Chart {
        title,
        rows: shown.iter().map(row).collect(),
        left_out: groups.len() - shown.len(),
        measure,
    }
}

fn say_chart(page: &mut Page, chart: &Chart<'_>, width: usize, has_cost: bool) {
    let (title, (unit, measure)) = (chart.title, chart.measure);
    let cost_title = if has_cost { "  cost" } else { "" };
    say!(
        page,
        "\n{BOLD}{title:width$}{BOLD:#}  {DIM}{:BAR_CELLS$} {unit:>7} {:>6} {:>7} {:>7} {:>7}{cost_title}{DIM:#}",
        "",
        "convs",
        "in",
        "cached",
        "out"
    );
    let most = chart.rows.iter().map(|(_, totals)| measure(totals)).max().unwrap_or(0);
    for (name, totals) in &chart.rows {
        let row = format!(
            "{name}{}  {ID}{:BAR_CELLS$}{ID:#} {:>7} {:>6} {:>7} {:>7} {:>7}  {}",
            " ".repeat(width - name.width()),
            bar(measure(totals), most),
            measure(totals),
            totals.conversations,
            short_number(totals.usage.input_tokens),
            short_number(
                totals.usage.cache_read_tokens.saturating_add(totals.usage.cache_write_tokens)
            ),
            short_number(totals.usage.output_tokens),
            cost(totals.usage)
        );
        say!(page, "{}", row.trim_end());
    }
    if chart.left_out > 0 {
        say!(page, "{DIM}and {} more, which --json lists{DIM:#}", chart.left_out);
    }
}

fn bar(value: u32, most: u32) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (value as usize * BAR_CELLS * 8).div_ceil(most.max(1) as usize);
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

/// The end of a path, which tells two folders of one name apart.
fn tail(path: &str) -> String {
    match path.char_indices().nth_back(NAME_CHARS - 2) {
        Some((cut, _)) if cut > 1 => format!("…{}", &path[cut..]),
        _ => path.to_owned(),
    }
}

/// The sources count in units that cannot be added to each other.
fn cost(usage: Usage) -> String {
    let parts =
        [(usage.cost_usd, "$", ""), (usage.credits, "", " credits"), (usage.acu, "", " ACU")];
    let parts = parts.into_iter().filter(|(amount, ..)| *amount > 0.0);
    let parts = parts.map(|(amount, before, after)| format!("{before}{amount:.2}{after}"));
    parts.collect::<Vec<_>>().join(" + ")
}
