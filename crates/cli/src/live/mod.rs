//! Live capture: `hook` and `status`.

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        match self {}
    }
}

/// Handles one event from standard input, and never fails.
pub fn hook() {}

/// Restarts the finalizer if work is pending and none is waiting for it.
pub fn resume_pending(_context: &Context) {}
