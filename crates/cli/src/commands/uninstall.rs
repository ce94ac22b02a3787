//! `eddy uninstall`.

use anyhow::Result;
use camino::Utf8PathBuf;
use config_edit::PieceState;
use eddy::{InstallOptions, Notice};

use super::install::{WhichAgents, report};
use crate::context::Context;
use crate::failure::failure;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichAgents,
    /// Only take the rule and the skill out of this workspace
    #[arg(long, value_name = "DIR", conflicts_with = "agent")]
    project: Option<Utf8PathBuf>,
    /// Print the changes as diffs, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("uninstall")?;
    let options = InstallOptions {
        agents: args.which.agent.clone(),
        project: args.project.clone(),
        dry_run: args.dry_run,
        transcripts: None,
    };
    let report = context.eddy.uninstall(&options)?;
    if context.json {
        let archive = report.notices.iter().find_map(|notice| match notice {
            Notice::ArchiveStays(archive) => Some(archive.as_str()),
            _ => None,
        });
        let mut json = report::json(&report);
        json["archive"] = archive.into();
        output::json(&json)?;
    } else {
        output::text(report::page(&report, context).to_string().trim_start_matches('\n'))?;
    }
    if report.changes.iter().any(|change| change.state() == PieceState::Blocked) {
        let hint = "Fix the files named above, then run `eddy uninstall` again.";
        return Err(failure("some of eddy's entries could not be removed", hint));
    }
    Ok(())
}
