//! Carrying on: `brief`, `note`, `team`, `handoff` and `resume`, and what the hook adds to them.

mod brief;
mod handoff;
mod hooks;
mod note;
mod resume;
mod team;

use anyhow::Result;
use eddy_briefing::{Shelf, Team};
use eddy_recall::{Memory, Project};

pub use self::hooks::{after_capture, push};
use crate::context::Context;
use crate::failure::failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show where this project stands: open failures, instructions, decisions
    Brief(brief::Args),
    /// Leave a note at the top of this project's brief, or list the notes
    Note(note::Args),
    /// Print one conversation as a packet to paste into any agent
    Handoff(WhichConversation),
    /// Print the agent's own command that reopens a conversation
    Resume(WhichConversation),
    /// Share checkpoints with teammates through a git repository
    Team(team::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let done = match self {
            Self::Brief(args) => brief::run(&args, context),
            Self::Note(args) => note::run(&args, context),
            Self::Handoff(args) => handoff::run(&args.id, context),
            Self::Resume(args) => resume::run(&args.id, context),
            Self::Team(args) => team::run(&args, context),
        };
        done.map_err(|error| match error.downcast_ref::<eddy_briefing::Error>() {
            Some(own) => failure(format!("{error:#}"), own.hint()),
            None => error,
        })
    }
}

/// Removes what the team's files hold of these conversations. Doing so twice is harmless.
pub fn purge(context: &Context, ids: &[String]) -> Result<()> {
    Ok(Team::purge(&context.config.data_dir, ids)?)
}

#[derive(clap::Args)]
pub struct WhichConversation {
    /// The conversation's id, or any unique start of it
    id: String,
}

#[derive(clap::Args)]
struct WhichProject {
    /// The project's folder or name, in place of the current folder
    #[arg(long, short, global = true, value_name = "DIR")]
    project: Option<String>,
}

impl WhichProject {
    fn find(&self, context: &Context, memory: &Memory) -> Result<Project> {
        let here = context.current_dir()?;
        let Some(text) = &self.project else { return Ok(Project::of(&here)) };
        let named = context.project_named(text)?;
        let folder = eddy_recall::absolute(named.root().as_str(), &here);
        if named.is_repository() || (named.root().is_relative() && !folder.is_dir()) {
            return Ok(shelf(context, memory).located(&named)?);
        }
        Ok(Project::of(&folder))
    }
}

fn shelf<'a>(context: &Context, memory: &'a Memory) -> Shelf<'a> {
    Shelf::new(memory, context.config.min_messages)
}
