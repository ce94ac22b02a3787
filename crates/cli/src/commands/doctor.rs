//! `eddy doctor`.

use std::process::ExitCode;

use anyhow::Result;
use camino::Utf8Path;
use eddy::{ARCHIVE_FILE, ArchiveError, Health};
use serde_json::json;

use super::install::WhichAgents;
use super::install::checkup::checkup;
use crate::context::Context;
use crate::output::{self, BAD, BOLD, DIM, GOOD, Page, WARN, say};
use crate::sources::{agent_width, say_behind, say_hidden, say_problems, say_skipped};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichAgents,
}

/// Exits with 1 when anything is broken or has drifted.
pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let archive = context.config().data_dir.join(ARCHIVE_FILE);
    let mut behind = Page::default();
    let checked = context.open_memory().and_then(|mut memory| {
        let health = context.eddy.check_memory(&mut memory)?;
        if let Some(cause) = memory.behind() {
            say_behind(&mut behind, cause);
        }
        Ok((health, memory.behind().is_some()))
    });
    let ((health, is_behind), trouble) = match checked {
        Ok(found) => (found, None),
        Err(error) => (Default::default(), Some(explain(error, &archive))),
    };
    let installed = checkup(context, &args.which.agent)?;
    let ok = trouble.is_none() && !is_behind && health.is_ok() && installed.ok;

    if context.json {
        output::json(&json!({
            "ok": ok,
            "archive": {"path": archive, "problem": trouble, "hidden": health.hidden, "behind": is_behind},
            "config": context.config().file,
            "unmatched_exclusions": health.unmatched_exclusions,
            "sources": health.sources,
            "installed": installed.json,
        }))?;
    } else {
        let mut page = Page::default();
        say!(page, "{BOLD}Archive{BOLD:#}   {}", eddy_quote::plain(archive.as_str()));
        let defaults =
            if context.config().file.exists() { "" } else { " (absent, so the defaults hold)" };
        say!(
            page,
            "{BOLD}Settings{BOLD:#}  {}{DIM}{defaults}{DIM:#}",
            eddy_quote::plain(context.config().file.as_str())
        );
        match &trouble {
            Some(trouble) => page.block(trouble, 2, BAD),
            None => say_sources(&mut page, &health),
        }
        say!(page, "{behind}\n{}", installed.text);
        let (style, verdict) = match (ok, installed.is_pending) {
            (true, false) => (GOOD, "All is well."),
            (true, true) => (WARN, "All is in place. What is pending waits for your approval."),
            (false, _) => (WARN, "Something above needs your attention."),
        };
        say!(page, "{style}{verdict}{style:#}");
        page.print()?;
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn explain(error: eddy::Error, archive: &Utf8Path) -> String {
    let advice = match &error {
        eddy::Error::Archive(ArchiveError::DamagedArchive(_)) => format!(
            "eddy will not overwrite it. To recover:\n\
             1. Move {archive} into a new folder.\n\
             2. Run `eddy restore DIR` on that folder, to save what is still readable.\n\
             3. Run it on your backup too, if you have one."
        ),
        other => other.hint().into_owned(),
    };
    format!("{:#}\n{advice}", anyhow::Error::new(error))
}

fn say_sources(page: &mut Page, health: &Health) {
    say!(page, "\n{BOLD}Sources{BOLD:#}");
    if health.sources.is_empty() {
        say!(page, "  No agent has history in its usual place.");
    }
    let width = agent_width(&health.sources);
    for source in &health.sources {
        let path = eddy_quote::plain(source.path.as_str());
        let left_out = if source.left_out > 0 {
            format!(", {} excluded or forgotten", source.left_out)
        } else {
            String::new()
        };
        match source.exists {
            true => say!(
                page,
                "  {:<width$} {path}  {GOOD}{}: {}{GOOD:#}{left_out}",
                source.agent,
                source.holds,
                source.conversations
            ),
            false => say!(page, "  {DIM}{:<width$} {path}  not there{DIM:#}", source.agent),
        }
    }
    say_hidden(page, health.hidden);
    for entry in &health.unmatched_exclusions {
        let entry = eddy_quote::one_line(entry);
        say!(page, "{WARN}`exclude` has an entry that matches nothing so far:{WARN:#} {entry}");
    }
    say_problems(page, &health.sources, true);
    say_skipped(page, &health.sources, true);
}
