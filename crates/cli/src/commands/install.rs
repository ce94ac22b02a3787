//! `eddy install`.

pub(super) mod checkup;
pub(super) mod host;
pub(super) mod ledger;
pub(super) mod pieces;
mod probe;
pub(super) mod steps;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{ChangeKind, PieceState};
use eddy_recall::Filter;
use windsurf_config::{Edition, Plan, Product};

use self::host::Host;
use self::ledger::{Ledger, UserInstall};
use self::steps::Report;
use crate::context::Context;
use crate::failure::failure;
use crate::output::{self, Page, count, say};
use crate::sources::say_problems;

/// The name in markers, and of the MCP server, the rule and the workflow.
pub(super) const OWNER: &str = "eddy";

#[derive(clap::Args)]
pub struct Args {
    /// Only put a rule and a skill, fit to commit, in this workspace
    #[arg(long, value_name = "DIR")]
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
    let host = Host::new(&context.eddy);
    let workspace = args.project.as_deref().map(host::workspace).transpose()?;
    if workspace.is_none() && host.agents.is_empty() {
        let [cascade, devin] = [Product::Cascade(Edition::Stable), Product::Devin]
            .map(|agent| host.locations.folder(agent));
        return Err(failure(
            format!("found no agent to set up: neither {cascade} nor {devin} exists"),
            "Start Windsurf, Devin Desktop or the Devin CLI once, then run `eddy install` again.",
        ));
    }

    let data_dir = &context.config().data_dir;
    let lock = (!args.dry_run).then(|| Ledger::lock(data_dir)).transpose()?;
    let (mut ledger, mut report) = (Ledger::read(data_dir)?, Report::new(args.dry_run));
    let notes = match &workspace {
        Some(workspace) => for_project(workspace, &host, &mut ledger, &mut report, context)?,
        None => for_user(args, &host, &mut ledger, &mut report, context)?,
    };
    drop(lock);

    let mut json = report.json(&notes);
    if !context.json {
        let agents = host.agents.iter().map(Product::to_string).collect::<Vec<_>>().join(", ");
        let found = if workspace.is_none() { format!("Found {agents}.\n") } else { String::new() };
        output::text(&format!("{found}{}", report.page(&host, &notes)))?;
    }
    if workspace.is_none() && !args.dry_run {
        json["conversations"] = index(context)?.into();
    }
    if context.json {
        output::json(&json)?;
    }
    if report.steps.iter().all(|step| step.state() == PieceState::Blocked) {
        return Err(failure("nothing could be installed", "Mend the files named above."));
    }
    Ok(())
}

/// Returns what else the user should know.
fn for_user(
    args: &Args,
    host: &Host,
    ledger: &mut Ledger,
    report: &mut Report,
    context: &Context,
) -> Result<Vec<String>> {
    let program = host::program(ledger.user.as_ref().map(|user| user.program.as_path()))?;
    let earlier = ledger.user.clone().unwrap_or_else(|| UserInstall::new(program.clone()));
    let transcripts = args.transcripts || (earlier.transcripts && !args.no_transcripts);
    let install = UserInstall { program, transcripts, ..earlier };

    let wanted = pieces::for_user(host, &install);
    let strays = pieces::ever_for_user(host, install.program.clone());
    let plan = Plan::new(OWNER, &install.receipt, &wanted, &strays);
    report.carry_out(plan, ledger, context, |ledger, receipt| {
        ledger.user = Some(UserInstall { receipt, ..install.clone() });
    })?;

    let mut notes = Vec::new();
    match report.transcript_step().map(|step| &step.kind) {
        Some(ChangeKind::Remove) => notes.push(super::uninstall::TRANSCRIPTS_STAY.to_owned()),
        Some(_) => notes.push(
            "The transcript hook makes Cascade itself keep unredacted transcripts (mode 0600) in\n\
             ~/.windsurf/transcripts. `eddy install --no-transcripts` leaves that hook out."
                .to_owned(),
        ),
        None => {}
    }
    let name = format!("{OWNER}{}", std::env::consts::EXE_SUFFIX);
    if !host::search_path().iter().any(|folder| folder.join(&name).exists()) {
        notes.push(
            "eddy is not on your PATH. Add it, so that the agent can run `eddy brief`.".into(),
        );
    }
    if !args.dry_run && report.steps.iter().any(|step| step.writes()) {
        notes.push("Restart the editor to load this. `eddy doctor` checks it.".into());
    }
    Ok(notes)
}

fn for_project(
    workspace: &Utf8Path,
    host: &Host,
    ledger: &mut Ledger,
    report: &mut Report,
    context: &Context,
) -> Result<Vec<String>> {
    let receipt = ledger.projects.get(workspace).cloned().unwrap_or_default();
    let plan = Plan::install(OWNER, &receipt, &pieces::for_project(host, workspace));
    report.carry_out(plan, ledger, context, |ledger, receipt| {
        ledger.projects.insert(workspace.to_owned(), receipt);
    })?;
    let note = "Hooks and the MCP server belong to each user: `eddy install` sets up yours.";
    Ok(ledger.user.is_none().then(|| note.to_owned()).into_iter().collect())
}

fn index(context: &Context) -> Result<usize> {
    let memory = context.memory()?;
    let total =
        memory.list(&Filter { dialogues_only: true, ..Filter::default() }, usize::MAX)?.len();
    if !context.json {
        let mut page = Page::default();
        say!(page, "\n{} archived and indexed.", count(total, "conversation"));
        say_problems(&mut page, &memory.sources()?, false);
        page.print()?;
    }
    Ok(total)
}
