//! `eddy blame`.

use anyhow::Result;
use camino::Utf8Path;
use eddy::work::{Blamed, FileEdit};
use eddy_view::words;

use crate::context::Context;
use crate::failure::bad_usage;
use crate::output::{self, BOLD, DIM, Page, WARN, date_and_time, say, styled};
use crate::questions::{Reach, say_diff, say_footer};

/// How much of a prompt is printed without `--full`, in characters.
const PROMPT_CHARS: usize = 300;

const INDENT: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// A file, which need not exist any more
    path: String,
    #[command(flatten)]
    reach: Reach,
    /// Print whole prompts and diffs
    #[arg(long)]
    full: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let path = match args.path.strip_prefix("~/") {
        Some(rest) => context.eddy.environment().home.join(rest).into_string(),
        None => args.path.clone(),
    };
    let memory = context.memory()?;
    let question = args.reach.question(path, "eddy blame src/main.rs", context, &memory)?;
    let blame = memory.blame(&question, Some(&context.current_dir()?))?;
    let path = eddy_quote::one_line(&blame.path);
    if blame.conversations.is_empty() && Utf8Path::new(&blame.path).is_dir() {
        return Err(bad_usage(format!("{path} is a folder"), "Name a file in it."));
    }
    if context.json {
        return output::json(&blame);
    }
    let mut page = Page::default();
    if blame.conversations.is_empty() && !blame.more {
        args.reach.say_none(&mut page, &memory, &format!("No conversation changed {path}."))?;
        return page.print();
    }
    if blame.by_ending {
        say!(
            page,
            "{WARN}No conversation changed {path}; showing files whose path ends so.{WARN:#}"
        );
    }
    for blamed in &blame.conversations {
        page.conversation(&memory, &blamed.summary)?;
        say_edits(&mut page, blamed, args.full);
        say!(page);
    }
    say_footer(&mut page, blame.more, context);
    page.print()
}

/// The newest turn comes first. Within a turn, the prompt and its edits are in their own order.
fn say_edits(page: &mut Page, blamed: &Blamed, full: bool) {
    for turn in blamed.edits.chunk_by(|a, b| a.prompt == b.prompt) {
        for prompt in [&turn[0].earlier_prompt, &turn[0].prompt].into_iter().flatten() {
            let text = eddy_quote::line(&prompt.text, if full { usize::MAX } else { PROMPT_CHARS });
            say!(page, "  {DIM}{:>4}{DIM:#} {BOLD}prompt{BOLD:#}  {text}", prompt.step);
        }
        for FileEdit { step, at, path, change, outcome, diff, .. } in turn.iter().rev() {
            let verb = words::verb(*change);
            let (path, at) =
                (eddy_quote::one_line(path), at.map(date_and_time).unwrap_or_default());
            let outcome = styled(&(*outcome).into());
            say!(
                page,
                "  {DIM}{step:>4}{DIM:#} {BOLD}{verb:<6}{BOLD:#}  {path}  {outcome}  {DIM}{at}{DIM:#}"
            );
            say_diff(page, diff, INDENT, full);
        }
    }
}
