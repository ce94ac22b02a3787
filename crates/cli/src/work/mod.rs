//! Answers from the work itself: `blame`, `how`, `fix`, and `mcp`.

mod mcp;

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the memory to an agent over MCP, on standard input and output
    Mcp,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Mcp => mcp::run(context),
        }
    }
}
