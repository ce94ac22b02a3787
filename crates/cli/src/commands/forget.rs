//! `eddy forget`.

use anyhow::Result;
use eddy::{Forgetting, Memory, Selection, Unforgotten};
use jiff::Timestamp;
use serde_json::json;

use crate::context::Context;
use crate::failure::bad_usage;
use crate::output::{self, ID, LISTED, Page, WARN, count, say, say_paths, to_stderr};
use crate::when;

#[derive(clap::Args)]
pub struct Args {
    /// Ids, or the starts of ids
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// This project's conversations and notes: a folder's name, or a path such as `.`
    #[arg(long, short, value_name = "NAME|DIR")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    project: Option<String>,
    /// Those that had ended by then: 2026-03-14, 2026-03, or an age such as 6mo
    #[arg(long, value_name = "WHEN", value_parser = when::end)]
    until: Option<Timestamp>,
    /// Only list what would go
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Let these ids come back from the agents' files and from backups
    #[arg(long, conflicts_with_all = ["project", "until", "dry_run"])]
    undo: bool,
    /// With --undo: everything that was forgotten
    #[arg(long, requires = "undo", conflicts_with = "ids")]
    all: bool,
    /// List the ids that are forgotten
    #[arg(long, conflicts_with_all = ["ids", "project", "until", "undo"])]
    list: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if !args.dry_run && !args.list {
        context.refuse_demo("forget")?;
    }
    match args {
        Args { list: true, .. } => list(context),
        Args { undo: true, all: false, ids, .. } if ids.is_empty() => Err(bad_usage(
            "--undo needs ids, or --all",
            "`eddy forget --list` shows what is forgotten.",
        )),
        Args { undo: true, .. } => undo(args, context),
        Args { project: None, until: None, ids, .. } if ids.is_empty() => {
            Err(bad_usage("nothing was named to forget", "Give ids, --project or --until."))
        }
        _ => forget(args, context),
    }
}

fn forget(args: &Args, context: &Context) -> Result<()> {
    let mut memory = context.memory()?;
    let selection =
        Selection { ids: args.ids.clone(), project: args.project.clone(), until: args.until };
    let plan = context.eddy.plan_forgetting(&memory, selection)?;

    let limit = if args.dry_run { usize::MAX } else { LISTED };
    let mut page = Page::default();
    say_conversations(&mut page, &memory, &plan, limit)?;
    if !args.dry_run && !plan.is_empty() {
        if !args.yes {
            to_stderr(&std::mem::take(&mut page))?;
            output::confirm(&format!("Forget {} for good?", extent(&plan)), false)?;
        }
        context.eddy.forget(&mut memory, &plan)?;
    }

    if context.json {
        let mut report = serde_json::to_value(&plan)?;
        report["dry_run"] = args.dry_run.into();
        return output::json(&report);
    }
    for id in &plan.already_forgotten {
        say!(page, "{ID}{}{ID:#} is already forgotten.", eddy_quote::one_line(id));
    }
    match (plan.is_empty(), args.dry_run) {
        (true, _) if !plan.already_forgotten.is_empty() => {}
        (true, _) => say!(page, "Nothing in the archive matches, so nothing was forgotten."),
        (false, true) => say!(page, "Would forget {}. Nothing was changed.", extent(&plan)),
        (false, false) => {
            say!(page, "Forgot {}.", extent(&plan));
            say!(page, "A backup or an export keeps its copy until you next write to its folder.");
        }
    }
    if !plan.forks.is_empty() {
        say!(
            page,
            "{WARN}These forks still hold the turns that they took over.{WARN:#} Forget them too if those must go:"
        );
        plan.forks.iter().try_for_each(|fork| page.conversation(&memory, fork))?;
    }
    if !plan.originals.is_empty() {
        say!(page, "The agents' own copies are untouched:");
        say_paths(&mut page, &plan.originals, limit);
    }
    page.print()
}

pub(super) fn say_conversations(
    page: &mut Page,
    memory: &Memory,
    plan: &Forgetting,
    limit: usize,
) -> Result<()> {
    let all = || plan.conversations.iter().chain(&plan.attached);
    all().take(limit).try_for_each(|summary| page.conversation(memory, summary))?;
    if let more @ 1.. = all().skip(limit).count() {
        say!(page, "and {more} more, which --dry-run lists");
    }
    Ok(())
}

pub(super) fn extent(plan: &Forgetting) -> String {
    let parts = [
        (plan.conversations.len(), "conversation"),
        (plan.attached.len(), "attached plan, sub-agent run or copy"),
        (plan.notes, "note"),
    ];
    let parts = parts.into_iter().filter(|(number, _)| *number > 0);
    parts.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ")
}

fn list(context: &Context) -> Result<()> {
    let forgotten = context.memory()?.archive().forgotten()?;
    if context.json {
        return output::json(&json!({"forgotten": forgotten}));
    }
    let mut page = Page::default();
    if forgotten.is_empty() {
        say!(page, "Nothing is forgotten.");
    }
    for id in &forgotten {
        say!(page, "{}", eddy_quote::one_line(id));
    }
    page.print()
}

fn undo(args: &Args, context: &Context) -> Result<()> {
    let mut memory = context.memory()?;
    let ids = if args.all { memory.archive().forgotten()? } else { args.ids.clone() };
    let unforgotten = context.eddy.unforget(&mut memory, &ids)?;
    if context.json {
        return output::json(&unforgotten);
    }
    let Unforgotten { conversations: back, without_source: missing, .. } = unforgotten;
    let mut page = Page::default();
    back.iter().try_for_each(|summary| page.conversation(&memory, summary))?;
    say!(page, "Brought back {}.", count(back.len(), "conversation"));
    if !missing.is_empty() {
        say!(
            page,
            "No longer forgotten, but in no source that eddy reads: {}. `eddy restore DIR` can \
             bring that back from an earlier backup.",
            eddy_quote::line(&missing.join(", "), 400)
        );
    }
    page.print()
}
