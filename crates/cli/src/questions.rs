//! What `blame`, `how` and `fix` share: their flags, and the pieces of their answers.

use anyhow::Result;
use eddy::work::Question;
use eddy::{Filter, Memory};

use crate::context::Context;
use crate::failure::bad_usage;
use crate::filters::Filters;
use crate::output::{DIM, Page, count, say};
use crate::sources::say_nothing_found;

/// How many lines of a diff are printed without `--full`.
const DIFF_LINES: usize = 24;

/// The flags that the three questions share.
#[derive(clap::Args)]
pub struct Reach {
    #[command(flatten)]
    pub filters: Filters,
    /// How many entries to show
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
}

impl Reach {
    /// `example` is a whole command, to show if `text` is blank.
    pub fn question(
        &self,
        text: String,
        example: &str,
        context: &Context,
        memory: &Memory,
    ) -> Result<Question> {
        if text.trim().is_empty() {
            return Err(bad_usage(
                "there is nothing to look for",
                format!("For example: {example}"),
            ));
        }
        Ok(Question {
            text,
            filter: self.filters.to_filter(context, memory)?,
            offset: 0,
            limit: self.limit,
        })
    }

    /// Tells an empty history from one that lacks the answer.
    pub fn say_none(&self, page: &mut Page, memory: &Memory, sentence: &str) -> Result<()> {
        if memory.archive().list(&Filter::default(), 1)?.is_empty() {
            return say_nothing_found(page, memory);
        }
        let wider = if self.filters.is_empty() { "" } else { " Try without the filters." };
        say!(page, "{sentence}{wider}");
        Ok(())
    }
}

pub fn say_footer(page: &mut Page, more: bool, context: &Context) {
    let more = if more { " There are more: raise --limit." } else { "" };
    say!(page, "{DIM}Read a step with `{} show ID --step N`.{more}{DIM:#}", context.program());
}

pub fn say_diff(page: &mut Page, diff: &str, indent: usize, full: bool) {
    let shown = if full { usize::MAX } else { DIFF_LINES };
    page.diff(&diff.split_inclusive('\n').take(shown).collect::<String>(), indent);
    let rest = diff.lines().count().saturating_sub(shown);
    if rest > 0 {
        say!(page, "{:indent$}{DIM}… {}; --full shows all{DIM:#}", "", count(rest, "more line"));
    }
}
