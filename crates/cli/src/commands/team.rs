//! `eddy team`.

use anyhow::Result;
use eddy::Project;
use eddy_briefing::{Source, Team};
use serde_json::json;

use crate::context::Context;
use crate::failure::bad_usage;
use crate::filters::WhichProject;
use crate::output::{self, Page, count, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: WhichProject,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Opt this project in; nothing is sent yet
    Init {
        /// A repository for the checkpoints, apart from the code's
        git_url: String,
        /// The name to share under [default: git's user.name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Send this project's checkpoints, and fetch the teammates'
    Sync {
        /// Do not ask before the first sync
        #[arg(long, short)]
        yes: bool,
        /// Only show what would leave this machine
        #[arg(long)]
        dry_run: bool,
    },
    /// Withdraw this project's checkpoints, and opt it out
    Leave,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    context.refuse_demo("team")?;
    let memory = context.memory()?;
    let project = args.project.find(context, &memory)?;
    match &args.action {
        Action::Init { git_url, name } => init(context, &project, git_url, name.as_deref()),
        Action::Sync { yes, dry_run } => {
            let team = context.eddy.team(&project)?;
            let outgoing = context.eddy.outgoing_checkpoints(&memory, &project)?;
            if *dry_run {
                preview(context, &team, &outgoing)
            } else {
                sync(context, team, &outgoing, *yes)
            }
        }
        Action::Leave => {
            let withdrawn = context.eddy.team(&project)?.leave()?;
            let said = format!(
                "Left the team, and withdrew {}. {HISTORY}",
                count(withdrawn, "checkpoint")
            );
            report(context, &json!({"withdrawn": withdrawn}), &said)
        }
    }
}

const HISTORY: &str = "The repository's history keeps what was withdrawn.";

fn init(context: &Context, project: &Project, url: &str, name: Option<&str>) -> Result<()> {
    let team = context.eddy.join_team(project, url, name)?;
    let said = format!(
        "{} shares its checkpoints through {} as {}.\nNothing was sent yet: run `eddy team sync`.",
        project.root(),
        team.url(),
        team.name()
    );
    report(
        context,
        &json!({"project": project.root(), "url": team.url(), "name": team.name()}),
        &said,
    )
}

fn preview(context: &Context, team: &Team, outgoing: &[Source]) -> Result<()> {
    let checkpoints: Vec<_> = outgoing.iter().map(|source| &source.checkpoint).collect();
    let pages: String = outgoing.iter().map(|source| source.outline() + "\n").collect();
    let amount = count(outgoing.len(), "checkpoint");
    let said = format!(
        "{pages}{amount} would go to {} as {}. No transcript leaves this machine.",
        team.url(),
        team.name()
    );
    report(
        context,
        &json!({"url": team.url(), "name": team.name(), "checkpoints": checkpoints}),
        &said,
    )
}

fn sync(context: &Context, mut team: Team, outgoing: &[Source], yes: bool) -> Result<()> {
    if !team.has_synced() {
        if !context.json {
            preview(context, &team, outgoing)?;
        } else if !yes {
            return Err(bad_usage(
                "the first sync has to be agreed to",
                "Look at `--dry-run`, then add `--yes`.",
            ));
        }
        output::confirm("Share these, and this project's later checkpoints at each sync?", yes)?;
    }
    let exchange = team.sync(outgoing, &context.config().redactor)?;
    let mut said = format!(
        "Shared {}, and received {}.",
        count(exchange.shared, "checkpoint"),
        exchange.received
    );
    if exchange.withdrawn > 0 {
        said += &format!(" Withdrew {}. {HISTORY}", exchange.withdrawn);
    }
    if exchange.unreadable > 0 {
        said += &format!(
            " Skipped {} that this version cannot read.",
            count(exchange.unreadable, "file")
        );
    }
    report(context, &json!(exchange), &said)
}

fn report(context: &Context, value: &serde_json::Value, said: &str) -> Result<()> {
    if context.json {
        return output::json(value);
    }
    let mut page = Page::default();
    say!(page, "{}", eddy_quote::plain(said));
    page.print()
}
