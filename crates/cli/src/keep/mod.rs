//! Keeping and removing: `backup`, `restore` and `forget`.

mod backup;
mod forget;
mod restore;

use std::io::Write;

use anyhow::Result;
use camino::Utf8PathBuf;
use eddy_recall::{Memory, keep, quote};

use crate::context::Context;
use crate::failure::failure;
use crate::output::{Page, say};
use crate::{carry, live};

/// A longer list of conversations or files is cut short.
const LISTED: usize = 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the archive and Cascade's sealed files into a folder
    Backup(backup::Args),
    /// Merge a backup into this machine's archive, or put sealed files back for Cascade
    Restore(restore::Args),
    /// Remove conversations from eddy for good
    Forget(forget::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Backup(args) => backup::run(&args, context),
            Self::Restore(args) => restore::run(&args, context),
            Self::Forget(args) => forget::run(&args, context),
        }
    }
}

/// Takes what was forgotten out of the files beside the archive, unless that is done.
pub fn finish_forgetting(context: &Context, memory: &Memory) -> Result<()> {
    memory.purge_forgotten(|ids| {
        live::purge(context, ids)?;
        carry::purge(context, ids)
    })
}

fn explained(error: keep::Error) -> anyhow::Error {
    match error {
        keep::Error::Recall(error) => error.into(),
        refusal => failure(&refusal, refusal.hint()),
    }
}

fn say_paths(page: &mut Page, paths: &[Utf8PathBuf], limit: usize) {
    for path in paths.iter().take(limit) {
        say!(page, "  {}", quote::one_line(path.as_str()));
    }
    if paths.len() > limit {
        say!(page, "  and {} more, which --json lists", paths.len() - limit);
    }
}

/// Prints beside a question, so that standard output holds only the result.
fn tell(page: &Page) -> Result<()> {
    Ok(write!(anstream::stderr(), "{page}")?)
}
