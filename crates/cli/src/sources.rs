//! What several commands say of the sources.

use anyhow::Result;
use eddy_archive::SourceReport;
use eddy_recall::{Filter, Memory};

use crate::output::{Page, WARN, count, say};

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

/// Says that there is no history, and where eddy looked.
pub fn say_nothing_found(page: &mut Page, memory: &Memory) -> Result<()> {
    let sources = memory.archive().sources()?;
    say!(page, "No conversations found. eddy looked in:");
    for source in
        sources.iter().filter(|source| matches!(source.holds, "conversations" | "transcripts"))
    {
        say!(page, "  {:<8} {}", source.agent, eddy_quote::plain(source.path.as_str()));
    }
    say_problems(page, &sources, false);
    say!(page, "\nIf your history is elsewhere, set EDDY_WINDSURF_ROOT or EDDY_DEVIN_DB.");
    say!(page, "To try eddy on a sample history, run `eddy --demo`.");
    Ok(())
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
