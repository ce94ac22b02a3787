//! `eddy doctor`.

use std::process::ExitCode;

use anyhow::Result;
use camino::Utf8Path;
use eddy_archive::ARCHIVE_FILE;
use eddy_archive::SourceReport;
use serde_json::json;

use super::install::checkup::checkup;
use crate::context::Context;
use crate::output::{self, BAD, BOLD, DIM, GOOD, Page, WARN, say};
use crate::sources::{say_hidden, say_problems};

/// What an archive in good order tells of the sources.
#[derive(Default)]
struct Findings {
    sources: Vec<SourceReport>,
    hidden: usize,
}

/// Exits with 1 when anything needs the user's attention.
pub fn run(context: &Context) -> Result<ExitCode> {
    let archive = context.config().data_dir.join(ARCHIVE_FILE);
    let (findings, trouble) = match examine(context) {
        Ok(findings) => (findings, None),
        Err(error) => (Findings::default(), Some(explain(error, &archive))),
    };
    let installed = checkup(context)?;
    let ok = trouble.is_none()
        && installed.ok
        && findings.sources.iter().all(|source| source.problems.is_empty());

    if context.json {
        output::json(&json!({
            "ok": ok,
            "archive": {"path": archive, "problem": trouble, "hidden": findings.hidden},
            "config": context.config().file,
            "sources": findings.sources,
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
            None => say_sources(&mut page, &findings),
        }
        say!(page, "\n{}", installed.text);
        let (style, verdict) = if ok {
            (GOOD, "All is well.")
        } else {
            (WARN, "Something above needs your attention.")
        };
        say!(page, "{style}{verdict}{style:#}");
        page.print()?;
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(context: &Context) -> eddy::Result<Findings> {
    let mut memory = context.open_memory()?;
    // First, so that nothing is written into a damaged archive.
    memory.archive().verify()?;
    context.eddy.finish_forgetting(&memory)?;
    memory.catch_up()?;
    Ok(Findings { sources: memory.archive().sources()?, hidden: memory.archive().hidden()?.len() })
}

fn explain(error: eddy::Error, archive: &Utf8Path) -> String {
    let advice = match &error {
        eddy::Error::Archive(eddy_archive::Error::DamagedArchive(_)) => format!(
            "eddy will not overwrite it. To recover:\n\
             1. Move {archive} into a new folder.\n\
             2. Run `eddy restore DIR` on that folder, to save what is still readable.\n\
             3. Run it on your backup too, if you have one."
        ),
        other => other.hint().into_owned(),
    };
    format!("{:#}\n{advice}", anyhow::Error::new(error))
}

fn say_sources(page: &mut Page, findings: &Findings) {
    say!(page, "\n{BOLD}Sources{BOLD:#}");
    for source in
        findings.sources.iter().filter(|source| source.exists || source.holds == "conversations")
    {
        let path = eddy_quote::plain(source.path.as_str());
        let left_out = if source.left_out > 0 {
            format!(", {} excluded or forgotten", source.left_out)
        } else {
            String::new()
        };
        match source.exists {
            true => say!(
                page,
                "  {:<8} {path}  {GOOD}{}: {}{GOOD:#}{left_out}",
                source.agent,
                source.holds,
                source.conversations
            ),
            false => say!(page, "  {DIM}{:<8} {path}  not there{DIM:#}", source.agent),
        }
    }
    say_hidden(page, findings.hidden);
    say_problems(page, &findings.sources, true);
}
