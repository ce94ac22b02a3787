//! `eddy last`.

use anyhow::Result;
use eddy_recall::{Filter, Kind, Summary};
use serde::Serialize;

use crate::context::Context;
use crate::filters::{self, Filters};
use crate::output::{self, Page};
use crate::sources::say_no_match;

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
    conversations: Vec<Summary>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let memory = &context.memory()?;
    let filter =
        Filter { dialogues_only: args.kind.is_empty(), ..args.filters.to_filter(context, memory)? };
    let conversations = memory.archive().list_where(&filter, args.limit, |summary| {
        Ok(args.kind.is_empty()
            || memory
                .archive()
                .load(summary)?
                .steps
                .iter()
                .any(|step| args.kind.contains(&step.kind())))
    })?;
    if context.json {
        return output::json(&Listing { conversations });
    }
    let mut page = Page::default();
    if conversations.is_empty() {
        say_no_match(&mut page, memory, !args.filters.is_empty() || !args.kind.is_empty())?;
    }
    for summary in &conversations {
        page.conversation(memory, summary)?;
    }
    page.print()
}
