//! Whether what was installed is still in place, and works.

use std::collections::BTreeSet;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Change, ChangeKind, Goal, Launch, PieceState, Plan, Shell};
use eddy_agent_logs::{Approval, OWNER};
use trajectory_format::Agent;

use super::probe;
use super::record::{InstallRecord, UserInstall};
use super::report::Notice;
use super::target::{Target, installer_of};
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
    /// What the user must still allow in the agents.
    pub approvals: Vec<Approval>,
    /// What else the user should know.
    pub notices: Vec<Notice>,
}

/// One thing that a [`Checkup`] tried out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The program or file.
    pub path: Utf8PathBuf,
    /// What was tried, in a few words.
    pub what: &'static str,
    /// Why it failed, if it did.
    pub failure: Option<String>,
}

impl Checkup {
    /// Whether nothing has drifted. Never having installed is fine, and so is a pending approval,
    /// which is the user's to give or not.
    pub fn is_ok(&self) -> bool {
        self.pieces.iter().all(|change| change.state() == PieceState::Current)
            && self.trials.iter().all(|trial| trial.failure.is_none())
    }
}

impl Eddy {
    /// Compares the agents' files with what [`install`](Self::install) would write, and starts the
    /// installed program as a hook and as an MCP server. `agents` narrows that, unless it is empty.
    ///
    /// # Errors
    ///
    /// [`Error::NoProgram`](crate::Error::NoProgram) if the environment names no program.
    pub fn check_install(&self, agents: &[Agent]) -> Result<Checkup> {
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
        let mut targets = self.targets(agents, &install.targets);
        if let Some(installed) = &record.user {
            let chosen = install.agents();
            let left_out = targets.extract_if(.., |target| !chosen.contains(&target.agent));
            let present = left_out.filter(|target| self.is_present(target));
            let not_set_up: Vec<_> = present.map(|target| target.agent).collect();
            checkup.pieces = self.drift(&install, &targets);
            checkup.trials = self.trials(&installed.program, &targets);
            checkup.approvals = self.pending_approvals(&targets);
            checkup.notices.extend(self.untried_notice(&targets));
            checkup.notices.extend(self.variables_notice());
            if !not_set_up.is_empty() {
                checkup.notices.push(Notice::NotSetUp(not_set_up));
            }
        } else {
            // Without a record, only what is there counts.
            checkup.pieces =
                self.drift(&UserInstall { targets: targets.clone(), ..install }, &targets);
            checkup.pieces.retain(|one| matches!(one.kind, ChangeKind::Keep | ChangeKind::Update));
        }
        let projects = record.projects.iter().filter(|(folder, _)| folder.is_dir());
        for (workspace, receipt) in projects.filter(|_| agents.is_empty()) {
            let plan = Plan::install(OWNER, receipt, &self.project_pieces(workspace));
            checkup.pieces.extend(plan.changes().cloned());
        }
        Ok(checkup)
    }

    fn drift(&self, install: &UserInstall, targets: &[Target]) -> Vec<Change> {
        let goal = Goal {
            wanted: &self.wanted_pieces(install, targets),
            untouched: &self.wanted_pieces(install, &install.targets_besides(targets)),
            strays: &[],
        };
        Plan::new(OWNER, &install.receipt, goal).changes().cloned().collect()
    }

    /// Starts `program` once through each shell that the targets use, and once as a server.
    fn trials(&self, program: &Utf8Path, targets: &[Target]) -> Vec<Trial> {
        let present: Vec<_> = targets.iter().filter(|target| self.is_present(target)).collect();
        if present.is_empty() {
            return Vec::new();
        }
        let launch = |args| Launch::new(program.as_str(), args).with_env(self.moved_folders());
        let shells: BTreeSet<_> =
            present.iter().filter_map(|target| installer_of(&target.agent)?.shell).collect();
        let mut trials = Vec::new();
        for shell in shells {
            let what = match shell {
                Shell::Posix => "starts from the hook line",
                Shell::GitBash => "starts from the hook line, through bash or sh",
                Shell::PowerShell => "starts from the hook line, through PowerShell",
            };
            // The line is silent and exits 0 even without a program, so it is given `--help`.
            let result =
                probe::hook(shell, &launch(&["hook", "--help"]), &self.environment().search_path());
            trials.push(trial(program, what, result));
        }
        trials.push(trial(program, "starts as an MCP server", probe::server(&launch(&["mcp"]))));
        trials
    }
}

fn trial(path: &Utf8Path, what: &'static str, result: io::Result<()>) -> Trial {
    Trial { path: path.to_owned(), what, failure: result.err().map(|error| error.to_string()) }
}
