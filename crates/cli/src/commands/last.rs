//! `eddy last`.

use anyhow::Result;
use eddy::Listed;
use serde::Serialize;
use trajectory_format::Kind;

use crate::context::Context;
use crate::filters::{self, Filters};
use crate::output::{self, Page};
use crate::sources::say_no_match;

/// A conversation can have dozens, which would push the others off the screen.
const SUB_AGENTS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// Only those with a step of one of these kinds
    #[arg(long, short, value_delimiter = ',', ignore_case = true, value_parser = filters::kind())]
    kind: Vec<Kind>,
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
}

#[derive(Serialize)]
struct Listing {
    conversations: Vec<Listed>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let memory = &context.memory()?;
    let filter = args.filters.to_filter(context, memory)?;
    let conversations = Listed::latest(memory, filter, &args.kind, args.limit)?;
    if context.json {
        return output::json(&Listing { conversations });
    }
    let mut page = Page::default();
    if conversations.is_empty() {
        say_no_match(&mut page, memory, !args.filters.is_empty() || !args.kind.is_empty())?;
    }
    for listed in &conversations {
        page.listed(memory, listed, SUB_AGENTS_SHOWN)?;
    }
    page.print()
}
