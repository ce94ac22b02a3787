//! Answers from the work itself: `blame`, `how`, `fix`, and `mcp`.

mod blame;
mod fix;
mod how;
mod mcp;

use anyhow::Result;
use eddy_recall::work::{Outcome, Question};
use eddy_recall::{Filter, Memory};

use crate::browse::say_nothing_found;
use crate::context::Context;
use crate::failure::bad_usage;
use crate::filters::Filters;
use crate::output::{BAD, DIM, GOOD, Page, WARN, count, say};

/// How many lines of a diff are printed without `--full`.
const DIFF_LINES: usize = 24;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the conversations that changed a file, with their prompts and diffs
    Blame(blame::Args),
    /// List the command lines that really ran and succeeded
    How(how::Args),
    /// Find an error in earlier work, and what was done until the command passed
    Fix(fix::Args),
    /// Serve the memory to an agent over MCP, on standard input and output
    Mcp,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Blame(args) => blame::run(&args, context),
            Self::How(args) => how::run(&args, context),
            Self::Fix(args) => fix::run(&args, context),
            Self::Mcp => mcp::run(context),
        }
    }
}

/// The flags that the three questions share.
#[derive(clap::Args)]
struct Reach {
    #[command(flatten)]
    filters: Filters,
    /// How many entries to show
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
}

impl Reach {
    /// `example` is a whole command, to show if `text` is blank.
    fn question(&self, text: String, example: &str, context: &Context) -> Result<Question> {
        if text.trim().is_empty() {
            return Err(bad_usage(
                "there is nothing to look for",
                format!("For example: {example}"),
            ));
        }
        Ok(Question {
            text,
            filter: self.filters.to_filter(context)?,
            offset: 0,
            limit: self.limit,
        })
    }

    /// Tells an empty history from one that lacks the answer.
    fn say_none(&self, page: &mut Page, memory: &Memory, sentence: &str) -> Result<()> {
        if memory.list(&Filter::default(), 1)?.is_empty() {
            return say_nothing_found(page, memory);
        }
        let wider = if self.filters.is_empty() { "" } else { " Try without the filters." };
        say!(page, "{sentence}{wider}");
        Ok(())
    }
}

fn say_footer(page: &mut Page, more: bool, context: &Context) {
    let more = if more { " There are more: raise --limit." } else { "" };
    say!(page, "{DIM}Read a step with `{} show ID --step N`.{more}{DIM:#}", context.program());
}

fn say_diff(page: &mut Page, diff: &str, indent: usize, full: bool) {
    let shown = if full { usize::MAX } else { DIFF_LINES };
    page.diff(&diff.split_inclusive('\n').take(shown).collect::<String>(), indent);
    let rest = diff.lines().count().saturating_sub(shown);
    if rest > 0 {
        say!(page, "{:indent$}{DIM}… {}; --full shows all{DIM:#}", "", count(rest, "more line"));
    }
}

fn styled(outcome: Outcome) -> String {
    let style = match outcome {
        _ if outcome.took_effect() => GOOD,
        Outcome::Failed | Outcome::Rejected => BAD,
        _ => WARN,
    };
    format!("{style}{outcome}{style:#}")
}
