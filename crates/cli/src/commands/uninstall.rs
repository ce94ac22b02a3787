//! `eddy uninstall`.

use anyhow::Result;
use camino::Utf8PathBuf;
use config_edit::PieceState;
use eddy_recall::ARCHIVE_FILE;
use windsurf_config::Plan;

use super::install::host::{self, Host};
use super::install::ledger::{Ledger, UserInstall};
use super::install::steps::Report;
use super::install::{OWNER, pieces};
use crate::context::Context;
use crate::failure::failure;
use crate::output;

pub const TRANSCRIPTS_STAY: &str = "Any unredacted transcripts that Cascade kept for the transcript \
    hook are still in\n~/.windsurf/transcripts. eddy does not delete them.";

#[derive(clap::Args)]
pub struct Args {
    /// Only take the rule and the skill out of this workspace
    #[arg(long, value_name = "DIR")]
    project: Option<Utf8PathBuf>,
    /// Print the changes as diffs, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("uninstall")?;
    let (host, data_dir) = (Host::new(&context.eddy), &context.config().data_dir);
    let only = args.project.as_deref().map(host::workspace).transpose()?;
    let _lock = (!args.dry_run && data_dir.exists()).then(|| Ledger::lock(data_dir)).transpose()?;
    let (mut ledger, mut report) = (Ledger::read(data_dir)?, Report::new(args.dry_run));

    if only.is_none() {
        let program = host::program(None)?;
        let install = ledger.user.clone().unwrap_or_else(|| UserInstall::new(program.clone()));
        let plan = Plan::uninstall(OWNER, &install.receipt, &pieces::ever_for_user(&host, program));
        report.carry_out(plan, &mut ledger, context, |ledger, receipt| {
            ledger.user = (!receipt.is_empty()).then(|| UserInstall { receipt, ..install.clone() });
        })?;
    }
    let recorded = ledger.projects.keys().cloned().collect();
    for workspace in only.clone().map_or(recorded, |only| vec![only]) {
        // Files that a teammate committed go only when the workspace is named.
        let strays = only.as_ref().map(|only| pieces::for_project(&host, only)).unwrap_or_default();
        let receipt = ledger.projects.get(&workspace).cloned().unwrap_or_default();
        let plan = Plan::uninstall(OWNER, &receipt, &strays);
        report.carry_out(plan, &mut ledger, context, |ledger, receipt| {
            ledger.projects.remove(&workspace);
            ledger.projects.extend((!receipt.is_empty()).then(|| (workspace.clone(), receipt)));
        })?;
    }

    let archive = Some(data_dir.join(ARCHIVE_FILE)).filter(|archive| archive.exists());
    let notes = [
        report.steps.is_empty().then(|| "There is nothing to uninstall.".to_owned()),
        report.transcript_step().map(|_| TRANSCRIPTS_STAY.to_owned()),
        archive.as_ref().map(|archive| format!("The archive stays, in {archive}.")),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if context.json {
        let mut json = report.json(&notes);
        json["archive"] = serde_json::to_value(archive)?;
        output::json(&json)?;
    } else {
        output::text(report.page(&host, &notes).to_string().trim_start_matches('\n'))?;
    }
    if report.steps.iter().any(|step| step.state() == PieceState::Blocked) {
        let hint = "Mend the files named above, then run `eddy uninstall` again.";
        return Err(failure("some of eddy's entries could not be removed", hint));
    }
    Ok(())
}
