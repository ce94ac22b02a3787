//! `eddy` with no command.

use anyhow::Result;
use eddy::Overview;

use crate::context::Context;
use crate::output::{self, BOLD, DIM, Page, count, date, say};
use crate::sources::{say_nothing_found, say_problems};

pub fn run(context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let overview = Overview::of(&memory)?;
    if context.json {
        return output::json(&overview);
    }

    let mut page = Page::default();
    if overview.is_empty() {
        say_nothing_found(&mut page, &memory)?;
        return page.print();
    }
    let since = overview.since.map(|first| format!(", since {}", date(first))).unwrap_or_default();
    let conversations = count(overview.conversations, "conversation");
    let projects = count(overview.projects, "project");
    say!(page, "eddy remembers {BOLD}{conversations}{BOLD:#} in {projects}{since}.");
    let agents = overview.agents.iter().map(|(agent, &number)| (agent.name(), number));
    let others =
        [("sub-agents", overview.sub_agents), ("memories and plans", overview.memories_and_plans)];
    let parts = agents.chain(others).filter(|&(_, number)| number > 0);
    let parts: Vec<_> = parts.map(|(name, number)| format!("{name} {number}")).collect();
    say!(page, "{DIM}{}{DIM:#}\n", parts.join(" · "));
    for listed in &overview.latest {
        page.listed(&memory, listed, 0)?;
    }
    say_problems(&mut page, &memory.archive().sources()?, false);
    say!(page, "\nTry next:");
    for (command, purpose) in [
        ("browse", "search, read and resume them"),
        ("search WORDS", "find a conversation"),
        ("show ID", "read one"),
        ("brief", "see where this project stands"),
        ("install", "let the agent use this memory"),
        ("--help", "list all commands"),
    ] {
        if command == "install" && (context.is_demo() || context.eddy.is_installed()) {
            continue;
        }
        say!(page, "  {} {command:<14}{DIM}{purpose}{DIM:#}", context.program());
    }
    page.print()
}
