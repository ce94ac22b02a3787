//! One module for each command.

mod background;
mod backup;
mod blame;
mod brief;
mod browse;
mod config;
mod dismiss;
mod doctor;
mod export;
mod fix;
mod forget;
mod handoff;
pub mod hook;
mod how;
mod index;
mod install;
mod last;
mod mcp;
mod model;
mod note;
mod overview;
mod redact;
mod restore;
mod resume;
mod search;
mod show;
mod stats;
mod status;
mod team;
mod uninstall;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::context::Context;
use crate::filters::Filters;

// Only the chosen command's flags are built. A doc comment on them would replace its help line.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find conversations by anything that was said or done in them
    Search(search::Args),
    /// Search, read and resume conversations in the terminal
    Browse(browse::Args),
    /// List conversations, newest first
    Last(last::Args),
    /// Print one conversation
    Show(show::Args),
    /// Archive and index what is new, and report what could not be read
    Index(index::Args),
    /// Show, download or remove the model that lets search go by meaning
    Model(model::Args),
    /// Copy standard input to standard output without its secrets
    Redact,
    /// Show the conversations behind a file, a line or a commit, and their reasons
    Blame(blame::Args),
    /// Find the command that did a task before
    How(how::Args),
    /// Find an error in earlier work, and what was done until the command passed
    Fix(fix::Args),
    /// Serve the memory to an agent over MCP, on standard input and output
    Mcp,
    /// Show where this project stands: last work, rules, commands, what is open
    Brief(brief::Args),
    /// Leave a note at the top of this project's brief, or list the notes
    Note(note::Args),
    /// Take a line out of this project's brief for good
    Dismiss(dismiss::Args),
    /// Print one conversation as a packet to paste into any agent
    Handoff(handoff::Args),
    /// Print the agent's own command that reopens a conversation
    Resume(resume::Args),
    /// Share checkpoints with teammates through a git repository
    Team(team::Args),
    /// Write conversations as Markdown, JSON or HTML
    Export(export::Args),
    /// Add up conversations, prompts, tokens and cost
    Stats(Filters),
    /// Copy the archive and Cascade's sealed files into a folder
    Backup(backup::Args),
    /// Merge a backup into this machine's archive, or put sealed files back for Cascade
    Restore(restore::Args),
    /// Remove conversations from eddy for good
    Forget(forget::Args),
    /// Connect eddy to the agents on this machine, and build the first index
    Install(install::Args),
    /// Take out what `install` put in; the archive stays
    Uninstall(uninstall::Args),
    /// Show the hooks, servers, rules and skills that Cascade and Devin load here, and what is wrong
    Config(config::Args),
    /// Check the sources, the archive and what is installed
    Doctor(doctor::Args),
    /// Show whether live capture works, and what is pending
    Status,
    /// Take one agent's event on standard input; always exits 0
    Hook {
        /// The agent that runs this hook [default: Cascade or Devin, as the event shows]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Bad usage would exit with 2, which blocks the user's prompt.
        #[arg(hide = true, allow_hyphen_values = true)]
        ignored: Vec<OsString>,
    },
    /// Run pending captures as they fall due
    #[command(name = eddy::BACKGROUND_COMMAND, hide = true)]
    Background,
}

/// Without a command, the overview is shown.
pub fn run(command: Option<Command>, context: &Context) -> Result<ExitCode> {
    let Some(command) = command else { return overview::run(context).map(|()| ExitCode::SUCCESS) };
    match command {
        Command::Search(args) => search::run(&args, context)?,
        Command::Browse(args) => return browse::run(args, context),
        Command::Last(args) => last::run(&args, context)?,
        Command::Show(args) => show::run(&args, context)?,
        Command::Index(args) => index::run(&args, context)?,
        Command::Model(args) => model::run(&args, context)?,
        Command::Redact => redact::run(context)?,
        Command::Blame(args) => blame::run(&args, context)?,
        Command::How(args) => how::run(&args, context)?,
        Command::Fix(args) => fix::run(&args, context)?,
        Command::Mcp => mcp::run(context)?,
        Command::Brief(args) => brief::run(&args, context)?,
        Command::Note(args) => note::run(&args, context)?,
        Command::Dismiss(args) => dismiss::run(&args, context)?,
        Command::Handoff(args) => handoff::run(&args, context)?,
        Command::Resume(args) => resume::run(&args, context)?,
        Command::Team(args) => team::run(&args, context)?,
        Command::Export(args) => export::run(&args, context)?,
        Command::Stats(args) => stats::run(&args, context)?,
        Command::Backup(args) => backup::run(&args, context)?,
        Command::Restore(args) => restore::run(&args, context)?,
        Command::Forget(args) => forget::run(&args, context)?,
        Command::Install(args) => install::run(&args, context)?,
        Command::Uninstall(args) => uninstall::run(&args, context)?,
        Command::Config(args) => config::run(&args, context)?,
        Command::Doctor(args) => return doctor::run(&args, context),
        Command::Status => status::run(context)?,
        Command::Hook { .. } => hook::run(),
        Command::Background => background::run(context)?,
    }
    Ok(ExitCode::SUCCESS)
}
