//! `eddy blame`.

use anyhow::Result;
use camino::Utf8Path;
use eddy::work::{Blame, Blamed, FileEdit, Quote, Work};
use eddy_view::words;

use crate::context::Context;
use crate::failure::bad_usage;
use crate::output::{self, BOLD, DIM, ID, Page, WARN, count, date_and_time, say, styled};
use crate::questions::{Reach, say_footer};

/// What is printed without `--full`: the requests of one conversation, and the length of a line.
const REQUESTS: usize = 3;
const LINE_CHARS: usize = 240;

const INDENT: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// A file, which need not exist any more; or PATH:LINE, for the edit that wrote that line
    #[arg(required_unless_present = "commit")]
    path: Option<String>,
    /// The conversations behind this commit, in place of a file
    #[arg(long, value_name = "HASH", conflicts_with = "path")]
    commit: Option<String>,
    #[command(flatten)]
    reach: Reach,
    /// Print whole prompts, and every edit with its diff
    #[arg(long)]
    full: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let path = args.path.as_ref().map(|path| context.eddy.environment().expand_home(path));
    let asked = path.or(args.commit.clone()).unwrap_or_default();
    let (memory, base) = (context.memory()?, context.current_dir()?);
    let question = args.reach.question(asked, "eddy blame src/main.rs", context, &memory)?;
    let blame = match args.commit {
        Some(_) => memory.blame_commit(&question, Some(&base))?,
        None => memory.blame(&question, Some(&base))?,
    };
    let path = eddy_quote::one_line(&blame.path);
    if args.commit.is_none() && Utf8Path::new(&blame.path).is_dir() {
        return Err(bad_usage(format!("{path} is a folder"), "Name a file in it."));
    }
    if context.json {
        return output::json(&blame);
    }
    let mut page = Page::default();
    say_subject(&mut page, &blame);
    if blame.conversations.is_empty() && !blame.more {
        let none = match (&blame.line, &blame.commit) {
            (Some(_), _) => "No recorded edit wrote this line.".to_owned(),
            (None, Some(_)) => "No conversation wrote or made this commit.".to_owned(),
            (None, None) => format!("No conversation changed {path}."),
        };
        args.reach.say_none(&mut page, &memory, &none)?;
        return page.print();
    }
    for blamed in &blame.conversations {
        page.conversation(&memory, &blamed.summary)?;
        say_conversation(&mut page, &blame, blamed, args.full);
        say!(page);
    }
    if !args.full {
        say!(page, "{DIM}--full shows the diffs.{DIM:#}");
    }
    say_footer(&mut page, blame.more, context);
    page.print()
}

fn say_subject(page: &mut Page, blame: &Blame) {
    let path = eddy_quote::one_line(&blame.path);
    if blame.by_ending {
        say!(
            page,
            "{WARN}No conversation changed {path}; showing files whose path ends so.{WARN:#}"
        );
    }
    if let Some(line) = &blame.line {
        say!(
            page,
            "{DIM}Line {}:{DIM:#} {}",
            line.number,
            eddy_quote::line(&line.text, LINE_CHARS)
        );
    }
    if let Some(commit) = &blame.commit {
        let title = if blame.line.is_some() { "Last changed in" } else { "Commit" };
        let at = commit.at.map(date_and_time).unwrap_or_default();
        let commit = eddy_quote::line(&commit.headline(), LINE_CHARS);
        say!(page, "{DIM}{title}{DIM:#} {commit}  {DIM}{at}{DIM:#}");
    }
    for former in &blame.former_paths {
        say!(page, "{DIM}Renamed from {}{DIM:#}", eddy_quote::one_line(former));
    }
    if blame.line.is_some() || blame.commit.is_some() || !blame.former_paths.is_empty() {
        say!(page);
    }
}

fn say_conversation(page: &mut Page, blame: &Blame, blamed: &Blamed, full: bool) {
    let shown = if full { usize::MAX } else { REQUESTS };
    for work in blamed.work().take(shown) {
        if full {
            say_in_full(page, work);
        } else {
            let (first, top) = (&work.0[work.0.len() - 1], blamed.summary.project.as_deref());
            say_quote(page, "asked", first.request.as_ref(), LINE_CHARS);
            say_quote(page, "reason", first.reason.as_ref(), LINE_CHARS);
            let extent = work.extent(top.unwrap_or_default(), blame.has_several_files());
            say_row(page, first.step, "change", &eddy_quote::line(&extent, LINE_CHARS));
        }
        for commit in work.commits().into_iter().filter(|it| Some(*it) != blame.commit.as_ref()) {
            let commit = eddy_quote::line(&commit.headline(), LINE_CHARS);
            say!(page, "{:INDENT$}{BOLD}commit{BOLD:#}  {ID}{commit}{ID:#}", "");
        }
    }
    if let rest @ 1.. = blamed.work().count().saturating_sub(shown) {
        say!(page, "{:INDENT$}{DIM}… and {}{DIM:#}", "", count(rest, "earlier request"));
    }
    say_quote(page, "asked", blamed.request.as_ref(), LINE_CHARS);
    if let Some(step) = blamed.committed {
        say_row(page, step, "commit", "made here");
    }
}

/// The prompts and their edits, in their own order.
fn say_in_full(page: &mut Page, work: Work<'_>) {
    let first = &work.0[work.0.len() - 1];
    let task = first.earlier_prompt.as_ref().or(first.prompt.as_ref()).or(first.request.as_ref());
    say_quote(page, "asked", task, usize::MAX);
    say_quote(page, "reason", first.reason.as_ref(), usize::MAX);
    for turn in work.0.chunk_by(|a, b| a.prompt == b.prompt).rev() {
        say_quote(page, "then", turn[0].prompt.as_ref().filter(|it| Some(*it) != task), usize::MAX);
        for FileEdit { step, at, path, change, outcome, diff, .. } in turn.iter().rev() {
            let (path, at) =
                (eddy_quote::one_line(path), at.map(date_and_time).unwrap_or_default());
            let outcome = styled(&(*outcome).into());
            say_row(
                page,
                *step,
                words::verb(*change),
                &format!("{path}  {outcome}  {DIM}{at}{DIM:#}"),
            );
            page.diff(diff, INDENT);
        }
    }
}

fn say_quote(page: &mut Page, label: &str, quote: Option<&Quote>, chars: usize) {
    if let Some(quote) = quote {
        say_row(page, quote.step, label, &eddy_quote::line(&quote.text, chars));
    }
}

fn say_row(page: &mut Page, step: u32, label: &str, text: &str) {
    say!(page, "  {DIM}{step:>4}{DIM:#} {BOLD}{label:<6}{BOLD:#}  {text}");
}
