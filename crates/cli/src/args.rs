//! The command line.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::context::Context;
use crate::{commands, output};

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
    WithSettings(commands::Command),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let command = match self.command {
            None => None,
            Some(Command::WithSettings(command)) => Some(command),
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "eddy", &mut script);
                return output::raw(&script).map(|()| ExitCode::SUCCESS);
            }
        };
        commands::run(command, &Context::new(self.json, self.demo)?)
    }
}

/// Puts a space before pasted text such as `-bash: foo: not found`, so that clap does not take it
/// for a flag.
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
