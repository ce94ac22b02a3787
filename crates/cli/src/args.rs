//! The command line. Each group of commands has a folder of its own.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::context::Context;
use crate::{browse, carry, doctor, keep, live, output, report, setup, work};

/// A memory for Windsurf and Devin Desktop.
///
/// eddy keeps every conversation, without its secrets, and finds it again. With no command, it
/// shows what is remembered.
#[derive(Parser)]
#[command(name = "eddy", version, max_term_width = 100)]
pub struct Cli {
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Use a bundled sample history in a temporary folder
    #[arg(long, global = true)]
    demo: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Work(work::Command),
    #[command(flatten)]
    Carry(carry::Command),
    #[command(flatten)]
    Report(report::Command),
    #[command(flatten)]
    Keep(keep::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Check the sources, the archive and what is installed
    Doctor,
    #[command(flatten)]
    Live(live::Command),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let context = || Context::new(self.json, self.demo);
        match self.command {
            None => browse::overview(&context()?),
            Some(Command::Browse(command)) => command.run(&context()?),
            Some(Command::Work(command)) => command.run(&context()?),
            Some(Command::Carry(command)) => command.run(&context()?),
            Some(Command::Report(command)) => command.run(&context()?),
            Some(Command::Keep(command)) => command.run(&context()?),
            Some(Command::Setup(command)) => command.run(&context()?),
            Some(Command::Live(command)) => command.run(&context()?),
            Some(Command::Doctor) => return doctor::run(&context()?),
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "eddy", &mut script);
                output::raw(&script)
            }
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

/// Pasted text such as `-bash: foo: not found` is no flag. A space before it tells clap so.
pub fn keep_as_text(arg: OsString) -> OsString {
    let name = arg.to_str().and_then(|arg| arg.split('=').next()).unwrap_or_default();
    if name.starts_with('-') && name.contains(char::is_whitespace) {
        return [" ".into(), arg].into_iter().collect();
    }
    arg
}

/// Whether the command is `hook`, whatever flags stand around it, and help is not asked for.
pub fn asks_for_hook(args: impl Iterator<Item = OsString>) -> bool {
    let args: Vec<_> = args.collect();
    let command = args.iter().find(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    command.is_some_and(|command| command == "hook")
        && !args.iter().any(|arg| arg == "--help" || arg == "-h")
}
