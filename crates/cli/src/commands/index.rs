//! `eddy index`.

use std::io::{self, Write};

use anyhow::Result;
use eddy::Memory;
use eddy_archive::Rescrub;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Page, count, say};
use crate::sources::{say_hidden, say_nothing_found, say_problems, say_skipped};

#[derive(clap::Args)]
pub struct Args {
    /// Read every source again and build the index anew; the archive loses nothing
    #[arg(long)]
    rebuild: bool,
    /// Apply your `redact` patterns to what is already archived, for good
    #[arg(long, conflicts_with = "rebuild")]
    rescrub: bool,
    /// Do not ask before scrubbing
    #[arg(long, short, requires = "rescrub")]
    yes: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let mut memory = context.open_memory()?;
    let found = if args.rebuild { memory.rebuild()? } else { memory.catch_up()? };
    if args.rescrub {
        return rescrub(&mut memory, args.yes, context);
    }
    memory.embed_all()?;
    let sources = memory.archive().sources()?;
    let total = memory.archive().dialogues()?;
    let hidden = memory.archive().hidden()?.len();
    if context.json {
        return output::json(&json!({
            "conversations": total,
            "added": found.added,
            "updated": found.updated,
            "hidden": hidden,
            "failed_authentication": sources.iter().map(|source| source.failed_authentication).sum::<u32>(),
            "unreadable": sources.iter().map(|source| source.unreadable).sum::<u32>(),
            "problems": sources.iter().flat_map(|source| &source.problems).collect::<Vec<_>>(),
            "skipped": sources.iter().flat_map(|source| &source.skipped).collect::<Vec<_>>(),
        }));
    }
    let mut page = Page::default();
    if total == 0 && sources.iter().all(|source| source.conversations + source.left_out == 0) {
        say_nothing_found(&mut page, &memory)?;
        return page.print();
    }
    say!(
        page,
        "{} archived and indexed: {} new, {} updated.",
        count(total, "conversation"),
        found.added,
        found.updated
    );
    say_hidden(&mut page, hidden);
    say_problems(&mut page, &sources, false);
    say_skipped(&mut page, &sources, false);
    page.print()
}

fn rescrub(memory: &mut Memory, yes: bool, context: &Context) -> Result<()> {
    let counts = |found: &Rescrub| {
        format!("{} in {}", count(found.passages, "passage"), count(found.records, "conversation"))
    };
    // A preview costs as much as the scrubbing, so it is made only for the question.
    let preview = if yes { None } else { Some(memory.archive().preview_rescrub()?) };
    if let Some(found) = preview.filter(|found| found.passages > 0) {
        let counts = counts(&found);
        writeln!(
            io::stderr(),
            "Your patterns match {counts}. The archive may hold the only copy."
        )?;
        output::confirm("Replace them for good?", false)?;
    }
    let found = match preview {
        Some(nothing) if nothing.passages == 0 => nothing,
        _ => memory.change(|archive, lock| archive.rescrub(lock))?,
    };
    memory.embed_all()?;
    match found.passages {
        _ if context.json => output::json(&found),
        0 => output::text("Nothing in the archive matches the rules or your patterns.\n"),
        _ => output::text(&format!("Replaced {}.\n", counts(&found))),
    }
}
