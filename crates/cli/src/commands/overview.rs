//! `eddy` with no command.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use eddy_recall::Filter;
use serde_json::json;
use trajectory_format::Form;

use crate::context::Context;
use crate::output::{self, BOLD, DIM, Page, count, date, say};
use crate::sources::{say_nothing_found, say_problems};

const LATEST: usize = 5;

pub fn run(context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let all = memory.archive().list(&Filter::default(), usize::MAX)?;
    let dialogues: Vec<_> = all.iter().filter(|summary| summary.form == Form::Dialogue).collect();
    let projects: BTreeSet<_> =
        dialogues.iter().filter_map(|summary| summary.project.as_ref()).collect();
    let mut agents: BTreeMap<_, usize> = BTreeMap::new();
    for summary in &dialogues {
        *agents.entry(summary.agent.clone()).or_default() += 1;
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
    if documents > 0 {
        parts.push(format!("memories and plans {documents}"));
    }
    say!(page, "{DIM}{}{DIM:#}\n", parts.join(" · "));
    for summary in latest {
        page.conversation(&memory, summary)?;
    }
    say_problems(&mut page, &memory.archive().sources()?, false);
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
