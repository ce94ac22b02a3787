//! The command line.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use config_edit::Shell;

use crate::context::Context;
use crate::{commands, output};

/// One memory for all your coding agents.
///
/// eddy keeps the conversations of Windsurf, Devin, Claude Code, Codex, Cursor and others, without
/// their secrets, and finds them again. With no command, it shows what is remembered.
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

/// Reads the command line, or exits with help or with what is wrong.
pub fn parse(args: impl Iterator<Item = OsString>) -> Cli {
    let args: Vec<_> = args.map(keep_as_text).collect();
    Cli::try_parse_from(&args).unwrap_or_else(|mut error| {
        if let Some(search) = as_search(&error, &args) {
            let tip = format!("to look for these words in your history, run `{search}`");
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

/// The `search` that was probably meant, if the first word is no command.
fn as_search(error: &clap::Error, args: &[OsString]) -> Option<String> {
    let mut words: Vec<_> = args.iter().skip(1).map(|arg| arg.to_string_lossy()).collect();
    let first = words.iter().position(|word| !word.starts_with('-'))?;
    if error.kind() != ErrorKind::InvalidSubcommand
        || Cli::command().find_subcommand(&*words[first]).is_some()
    {
        return None;
    }
    words.insert(first, "search".into());
    let shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };
    let quoted = words.iter().map(|word| shell.quote(&eddy_quote::one_line(word)));
    Some(format!("eddy {}", quoted.collect::<Vec<_>>().join(" ")))
}

/// Puts a space before pasted text such as `-bash: foo: not found`, so that clap does not take it
/// for a flag.
fn keep_as_text(arg: OsString) -> OsString {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn building_a_commands_flags_keeps_its_help_line() {
        let (listed, mut built) = (Cli::command(), Cli::command());
        built.build();
        for command in listed.get_subcommands() {
            let own = built.find_subcommand(command.get_name()).unwrap();
            assert_eq!(own.get_about(), command.get_about());
        }
    }
}
