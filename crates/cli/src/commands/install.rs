//! `eddy install`.

pub(super) mod checkup;
pub(super) mod report;

use anyhow::Result;
use camino::Utf8PathBuf;
use config_edit::PieceState;
use eddy::{Filter, InstallOptions};
use trajectory_format::Agent;

use crate::context::Context;
use crate::failure::failure;
use crate::filters;
use crate::output::{self, Page, count, say};
use crate::sources::say_problems;

// The flag that `install`, `uninstall` and `doctor` share.
#[derive(clap::Args)]
pub struct WhichAgents {
    /// Only the setup of these agents
    #[arg(long, short, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = filters::agent(eddy::installable_agents()))]
    pub agent: Vec<Agent>,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichAgents,
    /// Only put a rule and a skill, fit to commit, in this workspace
    #[arg(long, value_name = "DIR", conflicts_with = "agent")]
    project: Option<Utf8PathBuf>,
    /// Print the changes as diffs, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave out the hook that makes Cascade keep unredacted transcripts; this is remembered
    #[arg(long)]
    no_transcripts: bool,
    /// Put that hook back
    #[arg(long, conflicts_with = "no_transcripts")]
    transcripts: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("install")?;
    let report = context.eddy.install(&InstallOptions {
        agents: args.which.agent.clone(),
        project: args.project.clone(),
        dry_run: args.dry_run,
        transcripts: (args.transcripts || args.no_transcripts).then_some(args.transcripts),
    })?;
    let is_for_user = args.project.is_none();
    let mut json = report::json(&report);
    json["agents"] = report.agents.clone().into();
    json["pending"] = report.approvals.iter().map(report::approval_json).collect();
    if !context.json {
        let found = if is_for_user {
            format!("Found {}.\n", report.agents.join(", "))
        } else {
            String::new()
        };
        output::text(&format!("{found}{}", report::page(&report, context)))?;
    }
    if is_for_user && !args.dry_run {
        json["conversations"] = index(context)?.into();
    }
    if context.json {
        output::json(&json)?;
    }
    if report.changes.iter().all(|change| change.state() == PieceState::Blocked) {
        return Err(failure("nothing could be installed", "Fix the files named above."));
    }
    Ok(())
}

fn index(context: &Context) -> Result<usize> {
    let memory = context.memory()?;
    let total = memory
        .archive()
        .list(&Filter { dialogues_only: true, ..Filter::default() }, usize::MAX)?
        .len();
    if !context.json {
        let mut page = Page::default();
        say!(page, "\n{} archived and indexed.", count(total, "conversation"));
        say_problems(&mut page, &memory.archive().sources()?, false);
        page.print()?;
    }
    Ok(total)
}
