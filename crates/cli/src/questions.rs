//! What `blame`, `how` and `fix` share: their flags, and the pieces of their answers.

use anyhow::Result;
use eddy::work::Question;
use eddy::{Filter, Memory};

use crate::context::Context;
use crate::failure::bad_usage;
use crate::filters::Filters;
use crate::output::{DIM, Page, say};
use crate::sources::say_nothing_found;

// The flags that the three questions share.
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
