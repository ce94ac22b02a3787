//! What several commands say of the sources.

use std::error::Error;
use std::iter;

use anyhow::Result;
use eddy::{Filter, Memory, MemoryError, SkippedRows, SourceReport};

use crate::output::{DIM, Page, WARN, count, say};

/// How many files of one kind of problem are named, except by `doctor`.
const NAMED_PROBLEMS: usize = 10;

/// Tells an empty history from one in which nothing matches.
pub fn say_no_match(page: &mut Page, memory: &Memory, filtered: bool) -> Result<()> {
    if memory.archive().list(&Filter::default(), 1)?.is_empty() {
        return say_nothing_found(page, memory);
    }
    say!(
        page,
        "No conversation matches.{}",
        if filtered { " Try without the filters." } else { "" }
    );
    Ok(())
}

/// Says that there is no history, and which of the agents' folders are there.
pub fn say_nothing_found(page: &mut Page, memory: &Memory) -> Result<()> {
    let mut sources = memory.archive().sources()?;
    sources.retain(|source| source.exists);
    match sources.is_empty() {
        true => say!(page, "No conversations found, and no agent has history in its usual place."),
        false => say!(page, "No conversations found. eddy looked in:"),
    }
    let width = agent_width(&sources);
    for source in &sources {
        say!(page, "  {:<width$} {}", source.agent, eddy_quote::plain(source.path.as_str()));
    }
    say_problems(page, &sources, false);
    say_skipped(page, &sources, false);
    say!(page, "\nIf your history is elsewhere, name it under `[folders]` in config.toml,");
    say!(page, "as in `claude = \"/mnt/old-home\"`. `eddy doctor` shows where that file goes.");
    say!(page, "To try eddy on a sample history, run `eddy --demo`.");
    Ok(())
}

/// The width of a column of the agents' names.
pub fn agent_width(sources: &[SourceReport]) -> usize {
    sources.iter().map(|source| source.agent.name().len()).max().unwrap_or(0)
}

/// Counts and names the sources that could not be read.
pub fn say_problems(page: &mut Page, sources: &[SourceReport], name_all: bool) {
    let (unauthentic, unreadable): (Vec<_>, Vec<_>) = sources
        .iter()
        .flat_map(|source| &source.problems)
        .partition(|problem| problem.failed_authentication);
    for (problems, noun, what) in [
        (
            unauthentic,
            "trajectory",
            "failed authentication (cut short, altered, or sealed with another key)",
        ),
        (unreadable, "source", "could not be read"),
    ] {
        if problems.is_empty() {
            continue;
        }
        say!(page, "\n{WARN}{} {what}:{WARN:#}", count(problems.len(), noun));
        let named = if name_all { problems.len() } else { NAMED_PROBLEMS };
        for problem in problems.iter().take(named) {
            let reason = if problem.failed_authentication {
                String::new()
            } else {
                format!(": {}", problem.reason)
            };
            say!(page, "  {}", eddy_quote::one_line(&format!("{}{reason}", problem.path)));
        }
        if problems.len() > named {
            say!(page, "  and {} more, which `eddy doctor` names", problems.len() - named);
        }
    }
}

/// Names the logs that seem to have changed their format. Others of which rows were passed over
/// are counted, or with `name_all` named too.
pub fn say_skipped(page: &mut Page, sources: &[SourceReport], name_all: bool) {
    let (drifted, others): (Vec<_>, Vec<_>) =
        sources.iter().flat_map(|source| &source.skipped).partition(|log| log.rows.drift.is_some());
    if !drifted.is_empty() {
        let logs = count(drifted.len(), "log");
        say!(page, "\n{WARN}The format of {logs} seems to have changed:{WARN:#}");
        say_logs(page, &drifted, if name_all { usize::MAX } else { NAMED_PROBLEMS });
        say!(page, "Keep those files: a later eddy that knows the format reads them again.");
    }
    if others.is_empty() {
        return;
    }
    let rows = |log: &&SkippedRows| causes(log).map(|(rows, _)| u64::from(rows)).sum::<u64>();
    let (rows, logs) =
        (count(others.iter().map(rows).sum::<u64>(), "row"), count(others.len(), "log"));
    if name_all {
        say!(page, "\nPassed over {rows} in {logs}, and read the rest:");
        say_logs(page, &others, usize::MAX);
    } else {
        say!(page, "{DIM}Passed over {rows} in {logs}, which `eddy doctor` names.{DIM:#}");
    }
}

fn say_logs(page: &mut Page, logs: &[&SkippedRows], limit: usize) {
    for log in logs.iter().take(limit) {
        let counts = causes(log).map(|(rows, cause)| format!("{} {cause}", count(rows, "row")));
        let facts: Vec<_> = log.rows.drift.iter().cloned().chain(counts).collect();
        say!(page, "  {}", eddy_quote::one_line(&format!("{}: {}", log.path, facts.join("; "))));
    }
    if logs.len() > limit {
        say!(page, "  and {} more, which `eddy doctor` names", logs.len() - limit);
    }
}

/// How many of a log's rows were passed over, for each cause.
fn causes(log: &SkippedRows) -> impl Iterator<Item = (u32, String)> {
    let damaged = [(log.rows.torn, "torn".to_owned()), (log.rows.overlong, "too long".to_owned())];
    let unknown = log
        .rows
        .unknown
        .iter()
        .map(|(kind, &rows)| (rows, format!("of the unknown kind `{kind}`")));
    damaged.into_iter().chain(unknown).filter(|&(rows, _)| rows > 0)
}

/// Says that the latest turns may be missing, and why.
pub fn say_behind(page: &mut Page, error: &MemoryError) {
    let causes = iter::successors(Some(error as &dyn Error), |&error| error.source());
    let cause = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    say!(
        page,
        "{WARN}This may be behind:{WARN:#} eddy cannot write to its data folder, so it uses what is \
         archived ({}).",
        eddy_quote::one_line(&cause)
    );
}

/// Says what `exclude` hides but does not remove.
pub fn say_hidden(page: &mut Page, hidden: usize) {
    if hidden > 0 {
        let hidden = count(hidden, "archived conversation");
        say!(
            page,
            "`exclude` hides {hidden}. To remove them for good, run `eddy forget --project DIR`."
        );
    }
}
