//! Whether what was installed is still in place, and works.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Change, ChangeKind, PieceState, Plan};
use eddy_agent_logs::OWNER;

use super::probe;
use super::record::InstallRecord;
use crate::error::Result;
use crate::handle::Eddy;

/// How an install stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checkup {
    /// What another install would do about each piece.
    pub pieces: Vec<Change>,
    /// What was tried out.
    pub trials: Vec<Trial>,
}

/// One thing that a [`Checkup`] tried out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// The program or file.
    pub path: Utf8PathBuf,
    /// What was tried, in a few words.
    pub what: &'static str,
    /// Why it failed, if it did.
    pub failure: Option<String>,
}

impl Checkup {
    /// Whether nothing has drifted. Never having installed is fine.
    pub fn is_ok(&self) -> bool {
        self.pieces.iter().all(|change| change.state() == PieceState::Current)
            && self.trials.iter().all(|trial| trial.failure.is_none())
    }
}

impl Eddy {
    /// Compares the agents' files with what [`install`](Self::install) would write, and starts the
    /// installed program as a hook and as an MCP server.
    ///
    /// # Errors
    ///
    /// [`Error::NoProgram`](crate::Error::NoProgram) if the environment names no program.
    pub fn check_install(&self) -> Result<Checkup> {
        let (data_dir, mut checkup) = (&self.config().data_dir, Checkup::default());
        let record = match InstallRecord::read(data_dir) {
            Ok(record) => record,
            Err(error) => {
                let failed = Err(io::Error::other(format!("{error}. Delete it")));
                checkup.trials.push(trial(&InstallRecord::path(data_dir), "receipts", failed));
                return Ok(checkup);
            }
        };
        let install = self.current_install(record.user.as_ref())?;
        let plan = Plan::install(OWNER, &install.receipt, &self.wanted_pieces(&install));
        checkup.pieces.extend(plan.changes().cloned());
        match &record.user {
            Some(installed) => self.with_setup(installed, |setup| {
                checkup.trials.extend([
                    trial(setup.program, "starts from the hook line", probe::hook(setup)),
                    trial(setup.program, "starts as an MCP server", probe::server(setup)),
                ]);
            }),
            // Without a record, only what is there counts.
            None => checkup
                .pieces
                .retain(|one| matches!(one.kind, ChangeKind::Keep | ChangeKind::Update)),
        }
        for (workspace, receipt) in record.projects.iter().filter(|(folder, _)| folder.is_dir()) {
            let plan = Plan::install(OWNER, receipt, &self.project_pieces(workspace));
            checkup.pieces.extend(plan.changes().cloned());
        }
        Ok(checkup)
    }
}

fn trial(path: &Utf8Path, what: &'static str, result: io::Result<()>) -> Trial {
    Trial { path: path.to_owned(), what, failure: result.err().map(|error| error.to_string()) }
}
