//! `eddy` with no command, and what other commands say of the sources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use eddy_recall::{Filter, Memory, SourceReport, quote};
use serde_json::json;
use trajectory_format::Form;

use crate::context::Context;
use crate::output::{self, BOLD, DIM, Page, WARN, count, date, say};

const LATEST: usize = 5;

/// How many files of one kind of problem are named, except by `doctor`.
const NAMED_PROBLEMS: usize = 10;

pub fn overview(context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let all = memory.list(&Filter::default(), usize::MAX)?;
    let dialogues: Vec<_> = all.iter().filter(|summary| summary.form == Form::Dialogue).collect();
    let projects: BTreeSet<_> =
        dialogues.iter().filter_map(|summary| summary.project.as_ref()).collect();
    let mut agents: BTreeMap<_, usize> = BTreeMap::new();
    for summary in &dialogues {
        *agents.entry(summary.agent).or_default() += 1;
    }
    let (documents, latest) =
        (all.len() - dialogues.len(), &dialogues[..dialogues.len().min(LATEST)]);
    if context.json {
        return output::json(&json!({
            "conversations": dialogues.len(),
            "memories_and_plans": documents,
            "projects": projects.len(),
            "agents": agents,
            "latest": latest,
        }));
    }

    let mut page = Page::default();
    if all.is_empty() {
        say_nothing_found(&mut page, &memory)?;
        return page.print();
    }
    let since = dialogues.iter().filter_map(|summary| summary.started).min();
    let since = since.map(|first| format!(", since {}", date(first))).unwrap_or_default();
    let (conversations, projects) =
        (count(dialogues.len(), "conversation"), count(projects.len(), "project"));
    say!(page, "eddy remembers {BOLD}{conversations}{BOLD:#} in {projects}{since}.");
    let mut parts: Vec<_> =
        agents.iter().map(|(agent, number)| format!("{agent} {number}")).collect();
    parts.extend((documents > 0).then(|| format!("memories and plans {documents}")));
    say!(page, "{DIM}{}{DIM:#}\n", parts.join(" · "));
    for summary in latest {
        page.conversation(&memory, summary)?;
    }
    say_problems(&mut page, &memory.sources()?, false);
    say!(page, "\nTry next:");
    for (command, purpose) in [
        ("search WORDS", "find a conversation"),
        ("show ID", "read one"),
        ("brief", "see where this project stands"),
        ("install", "let the agent use this memory"),
        ("--help", "list all commands"),
    ] {
        say!(page, "  {} {command:<14}{DIM}{purpose}{DIM:#}", context.program());
    }
    page.print()
}

/// Says that there is no history, and where eddy looked.
pub fn say_nothing_found(page: &mut Page, memory: &Memory) -> Result<()> {
    let sources = memory.sources()?;
    say!(page, "No conversations found. eddy looked in:");
    for source in
        sources.iter().filter(|source| matches!(source.holds, "conversations" | "transcripts"))
    {
        say!(page, "  {:<8} {}", source.agent, quote::plain(source.path.as_str()));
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
            say!(page, "  {}", quote::one_line(&format!("{}{reason}", problem.path)));
        }
        if problems.len() > named {
            say!(page, "  and {} more, which `eddy doctor` names", problems.len() - named);
        }
    }
}
