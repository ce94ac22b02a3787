//! Taking it with you: `export` and `stats`.

mod export;
mod stats;

use anyhow::Result;

use crate::context::Context;
use crate::filters::Filters;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write conversations as Markdown, JSON or HTML
    Export(export::Args),
    /// Add up conversations, prompts, tokens and cost
    Stats(Filters),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Export(args) => export::run(&args, context),
            Self::Stats(filters) => stats::run(&filters, context),
        }
    }
}
