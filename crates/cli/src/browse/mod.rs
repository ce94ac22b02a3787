//! Finding and reading: `search`, `last`, `show`, `index` and `redact`.

mod index;
mod last;
mod overview;
mod search;
mod show;

use std::io::{self, Read};

use anyhow::Result;

pub use self::overview::{overview, say_nothing_found, say_problems};
use crate::context::Context;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find conversations by anything that was said or done in them
    Search(search::Args),
    /// List conversations, newest first
    Last(last::Args),
    /// Print one conversation
    Show(show::Args),
    /// Catch up on all sources now
    Index(index::Args),
    /// Copy standard input to standard output without its secrets
    Redact,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Search(args) => search::run(&args, context),
            Self::Last(args) => last::run(&args, context),
            Self::Show(args) => show::run(&args, context),
            Self::Index(args) => index::run(&args, context),
            Self::Redact => redact(context),
        }
    }
}

/// Reads all input first, since a secret can span any number of lines.
fn redact(context: &Context) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    output::raw(context.config.redactor.redact(&String::from_utf8_lossy(&input)).as_bytes())
}
