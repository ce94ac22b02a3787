//! The installed half of `eddy doctor`.

use anyhow::Result;
use camino::Utf8Path;
use config_edit::{Change, ChangeKind, PieceState};
use serde_json::{Value, json};
use windsurf_config::{Error, Plan};

use super::host::{self, Host};
use super::ledger::{Ledger, UserInstall};
use super::steps::{detail, say_steps};
use super::{OWNER, pieces, probe};
use crate::context::Context;
use crate::output::{BOLD, Page, say};

pub struct Checkup {
    /// Whether nothing has drifted.
    pub ok: bool,
    /// The value of the key `installed`.
    pub json: Value,
    /// The same for people, ready to print.
    pub text: String,
}

pub fn checkup(context: &Context) -> Result<Checkup> {
    let (host, data_dir) = (Host::new(&context.eddy), &context.config().data_dir);
    let steps = match Ledger::read(data_dir) {
        Ok(ledger) => examine(&host, ledger)?,
        Err(error) => {
            let error = std::io::Error::other(format!("{error}. Delete it"));
            vec![check(&Ledger::path(data_dir), "receipts", Err(error))]
        }
    };

    let mut page = Page::default();
    say!(page, "{BOLD}Installed{BOLD:#}");
    say_steps(&mut page, &host, &steps, state);
    if steps.is_empty() {
        say!(page, "  Nothing. `eddy install` connects eddy to the editor.");
    } else if steps.iter().any(Change::writes) {
        say!(
            page,
            "`eddy install` mends what is stale or missing; in a workspace, add `--project DIR`."
        );
    }
    let row = |step: &Change| json!({"path": step.path, "what": step.subject.to_string(), "state": state(step), "detail": detail(step)});
    Ok(Checkup {
        ok: steps.iter().all(|step| step.state() == PieceState::Current),
        json: steps.iter().map(row).collect(),
        text: page.to_string(),
    })
}

fn examine(host: &Host, ledger: Ledger) -> Result<Vec<Change>> {
    let installed = ledger.user.as_ref().map(|user| user.program.clone());
    let program = host::program(installed.as_deref())?;
    let earlier = ledger.user.unwrap_or_else(|| UserInstall::new(program.clone()));
    let install = UserInstall { program, ..earlier };
    let plan = Plan::install(OWNER, &install.receipt, &pieces::for_user(host, &install));
    let mut steps: Vec<_> = plan.changes().cloned().collect();
    match &installed {
        Some(program) => steps.extend([
            check(program, "starts from the hook line", probe::hook(host, program)),
            check(program, "starts as an MCP server", probe::server(host, program)),
        ]),
        // Without a record, only what is there counts: never having installed is not drift.
        None => steps.retain(|step| matches!(step.kind, ChangeKind::Keep | ChangeKind::Update)),
    }
    for (workspace, receipt) in ledger.projects.iter().filter(|(folder, _)| folder.is_dir()) {
        let plan = Plan::install(OWNER, receipt, &pieces::for_project(host, workspace));
        steps.extend(plan.changes().cloned());
    }
    Ok(steps)
}

fn check(path: &Utf8Path, what: &str, result: std::io::Result<()>) -> Change {
    let action =
        result.map_or_else(|error| ChangeKind::Skip(Error::from(error)), |()| ChangeKind::Keep);
    Change {
        path: path.to_owned(),
        subject: config_edit::Subject::File { label: what.into() },
        kind: action,
        warning: None,
    }
}

fn state(step: &Change) -> &'static str {
    step.state().as_str()
}
