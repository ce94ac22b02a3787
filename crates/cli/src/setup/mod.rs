//! Setting up: `install`, `uninstall` and `config`.

mod checkup;
mod config;
mod host;
mod install;
mod ledger;
mod pieces;
mod probe;
mod steps;
mod uninstall;

use anyhow::Result;

pub use self::checkup::checkup;
use crate::context::Context;

/// The name in markers, and of the MCP server, the rule and the workflow.
const OWNER: &str = "eddy";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Connect eddy to Cascade and Devin Local, and build the first index
    Install(install::Args),
    /// Take out what `install` put in; the archive stays
    Uninstall(uninstall::Args),
    /// Show the hooks, servers, rules and skills that the agents load here, and what is wrong
    Config(config::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Install(args) => install::run(&args, context),
            Self::Uninstall(args) => uninstall::run(&args, context),
            Self::Config(args) => config::run(&args, context),
        }
    }
}
