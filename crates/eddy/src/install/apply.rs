//! Install and uninstall.

use std::fs::File;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Change, ChangeKind, Goal, Plan, Receipt, Subject};
use eddy_agent_logs::{AGENTS, OWNER, display_name};
use eddy_archive::ARCHIVE_FILE;
use trajectory_format::Agent;

use super::record::{InstallRecord, UserInstall};
use super::report::{InstallReport, Notice};
use super::target::{Target, installer_of};
use crate::config;
use crate::error::{Error, Result};
use crate::handle::Eddy;

/// What to install or uninstall. The default is everything for the user.
#[derive(Clone, Debug, Default)]
pub struct InstallOptions {
    /// Only these agents, leaving the others as they are. Empty means all.
    pub agents: Vec<Agent>,
    /// Only the rule and the skill of this workspace.
    pub project: Option<Utf8PathBuf>,
    /// Report the changes with their diff, and write nothing.
    pub dry_run: bool,
    /// Whether to install hooks that make an agent write transcripts. `None` keeps the last
    /// choice, which at first is yes.
    pub transcripts: Option<bool>,
}

impl Eddy {
    /// Gives each agent that is present eddy's MCP server, hooks and any rule, which start
    /// [`Environment::program`](crate::Environment::program). A piece that cannot be placed is
    /// reported as skipped, and the others go on.
    ///
    /// # Errors
    ///
    /// If there is no agent, program or such workspace, if the program lies in a cache, or if the
    /// record of installs cannot be used.
    pub fn install(&self, options: &InstallOptions) -> Result<InstallReport> {
        match &options.project {
            Some(folder) => self.install_project(&self.workspace(folder)?, options.dry_run),
            None => self.install_user(options),
        }
    }

    /// Takes out what was installed, in workspaces too unless agents are named. The archive stays,
    /// and takes in the transcripts that only eddy's hook asked for, which are then deleted.
    ///
    /// # Errors
    ///
    /// If there is no program or such workspace, or the record of installs cannot be used.
    pub fn uninstall(&self, options: &InstallOptions) -> Result<InstallReport> {
        let data_dir = &self.config().data_dir;
        let only = options.project.as_deref().map(|folder| self.workspace(folder)).transpose()?;
        // Uninstalling what was never recorded is no reason to make a data folder.
        let mut session = Session::begin(self, options.dry_run, data_dir.exists())?;
        if let Some(workspace) = &only {
            // Files that a teammate committed go only when the workspace is named.
            let strays = self.project_pieces(workspace);
            session.for_project(workspace, |receipt| Plan::uninstall(OWNER, receipt, &strays))?;
        } else {
            // Without a data folder the user has removed the archive, and wants no new one.
            if data_dir.exists() {
                session.report.notices = self.clear_transcripts(options);
            }
            self.uninstall_user(&mut session, &options.agents)?;
        }

        let mut report = session.report;
        // A dry run cannot tell which transcripts would be left.
        if !options.dry_run || report.notices.is_empty() {
            report.notices.extend(self.transcript_notices(&report.changes));
        }
        if report.changes.is_empty() {
            report.notices.push(Notice::NothingToUninstall);
        }
        let archive = data_dir.join(ARCHIVE_FILE);
        if archive.exists() {
            report.notices.push(Notice::ArchiveStays(archive));
        }
        Ok(report)
    }

    /// This comes before the hook's removal, since only the hook shows whose the transcripts are.
    fn clear_transcripts(&self, options: &InstallOptions) -> Vec<Notice> {
        let mut notices = Vec::new();
        for profile in AGENTS {
            let is_named = options.agents.is_empty() || options.agents.contains(&profile.agent);
            if is_named && self.has_own_transcripts(profile) {
                notices.push(Notice::TranscriptsCleared { agent: profile.display_name });
                if !options.dry_run {
                    self.remove_last_transcripts(profile);
                }
            }
        }
        notices
    }

    /// Whether an install for the user is recorded.
    pub fn is_installed(&self) -> bool {
        InstallRecord::read(&self.config().data_dir).is_ok_and(|record| record.user.is_some())
    }

    fn uninstall_user(&self, session: &mut Session, named: &[Agent]) -> Result<()> {
        let install = self.current_install(session.record.user.as_ref())?;
        let own = self.targets(named, &install.targets);
        let others = install.targets_besides(&own);
        let goal = Goal {
            wanted: &[],
            untouched: &self.wanted_pieces(&install, &others),
            strays: &self.possible_pieces(&install, &own),
        };
        session.apply(Plan::new(OWNER, &install.receipt, goal), |record, receipt| {
            // With no other agent left, the record serves only to finish a removal that failed.
            let targets = if others.is_empty() { own.clone() } else { others.clone() };
            record.user =
                (!receipt.is_empty()).then(|| UserInstall { targets, receipt, ..install.clone() });
        })?;
        if named.is_empty() {
            for workspace in Vec::from_iter(session.record.projects.keys().cloned()) {
                session.for_project(&workspace, |receipt| Plan::uninstall(OWNER, receipt, &[]))?;
            }
        }
        Ok(())
    }

    fn install_user(&self, options: &InstallOptions) -> Result<InstallReport> {
        self.require_a_lasting_program()?;
        self.require_an_agent(&options.agents)?;
        let mut session = Session::begin(self, options.dry_run, true)?;
        let mut install = self.current_install(session.record.user.as_ref())?;
        let own = self.targets(&options.agents, &install.targets);
        let others = install.targets_besides(&own);
        install.targets = [&own[..], &others].concat();
        install.transcripts = options.transcripts.unwrap_or(install.transcripts);
        let goal = Goal {
            wanted: &self.wanted_pieces(&install, &own),
            untouched: &self.wanted_pieces(&install, &others),
            strays: &self.possible_pieces(&install, &own),
        };
        session.apply(Plan::new(OWNER, &install.receipt, goal), |record, receipt| {
            record.user = Some(UserInstall { receipt, ..install.clone() });
        })?;

        let mut report = InstallReport { agents: self.present_names(&own), ..session.report };
        if !options.dry_run {
            report.approvals = self.pending_approvals(&own);
        }
        report.notices = self.transcript_notices(&report.changes);
        report.notices.extend(self.untried_notice(&own));
        report.notices.extend(self.variables_notice());
        for agent in &options.agents {
            if !own.iter().any(|target| target.agent == *agent && self.is_present(target)) {
                report.notices.push(Notice::Absent(display_name(agent).to_owned()));
            }
        }
        let name = format!("{OWNER}{}", std::env::consts::EXE_SUFFIX);
        if !self.environment().search_path().iter().any(|folder| folder.join(&name).exists()) {
            report.notices.push(Notice::NotOnPath);
        }
        if !options.dry_run && report.changes.iter().any(Change::writes) {
            report.notices.push(Notice::Restart);
        }
        Ok(report)
    }

    /// This comes before the lock, which would make a data folder.
    fn require_an_agent(&self, named: &[Agent]) -> Result<()> {
        let recorded = InstallRecord::read(&self.config().data_dir)?.user;
        let targets = self.targets(named, &recorded.map(|it| it.targets).unwrap_or_default());
        if targets.iter().any(|target| self.is_present(target)) {
            return Ok(());
        }
        let sought = targets.iter().flat_map(|target| self.installations(target));
        Err(Error::NoAgent(sought.map(|copy| copy.folder.into()).collect()))
    }

    pub(super) fn untried_notice(&self, targets: &[Target]) -> Option<Notice> {
        let is_untried = |one: &&Target| installer_of(&one.agent).is_some_and(|it| !it.is_tried);
        let names = self.present_names(targets.iter().filter(is_untried));
        (!names.is_empty()).then_some(Notice::Untried(names))
    }

    /// These variables are not written into the hooks, because a pattern may spell a secret and an
    /// exclusion a client's name. `EDDY_HOME` is, and `EDDY_DISABLE` is meant for one run.
    pub(super) fn variables_notice(&self) -> Option<Notice> {
        let names: Vec<_> = config::variable_names()
            .filter(|name| !matches!(name.as_str(), "EDDY_HOME" | "EDDY_DISABLE"))
            .filter(|name| self.environment().var(name).is_some())
            .collect();
        let file = self.config().file.clone();
        (!names.is_empty()).then_some(Notice::SettingsInVariables { names, file })
    }

    fn install_project(&self, workspace: &Utf8Path, dry_run: bool) -> Result<InstallReport> {
        let mut session = Session::begin(self, dry_run, true)?;
        let wanted = self.project_pieces(workspace);
        session.for_project(workspace, |receipt| Plan::install(OWNER, receipt, &wanted))?;
        if session.record.user.is_none() {
            session.report.notices.push(Notice::NoUserInstall);
        }
        Ok(session.report)
    }

    /// A notice for each agent whose hook for transcripts is now in place, or has left some behind.
    fn transcript_notices(&self, changes: &[Change]) -> Vec<Notice> {
        let notice = |profile: &&'static eddy_agent_logs::Profile| {
            let transcripts = profile.hooks.as_ref()?.transcripts.as_ref()?;
            let hook = Subject::Hook { event: transcripts.event.into() };
            let mut done = changes.iter().filter(|one| !matches!(one.kind, ChangeKind::Skip(_)));
            let change = done.find(|change| change.subject == hook)?;
            let folder = self.with_host(transcripts.folders).into_iter().next()?;
            let agent = profile.display_name;
            match change.kind {
                ChangeKind::Remove if !self.has_transcripts(profile) => None,
                ChangeKind::Remove => Some(Notice::TranscriptsStay { agent, folder }),
                _ => Some(Notice::TranscriptsWritten { agent, folder }),
            }
        };
        AGENTS.iter().filter_map(notice).collect()
    }
}

/// Plans that are applied one after another under the record's lock.
struct Session<'a> {
    eddy: &'a Eddy,
    record: InstallRecord,
    /// Its diff is there exactly in a dry run.
    report: InstallReport,
    /// Without it, the record is not written.
    lock: Option<File>,
}

impl<'a> Session<'a> {
    fn begin(eddy: &'a Eddy, dry_run: bool, is_recorded: bool) -> Result<Self> {
        let data_dir = &eddy.config().data_dir;
        let lock = (is_recorded && !dry_run).then(|| InstallRecord::lock(data_dir)).transpose()?;
        let report = InstallReport { diff: dry_run.then(String::new), ..InstallReport::default() };
        Ok(Self { eddy, record: InstallRecord::read(data_dir)?, report, lock })
    }

    fn for_project(&mut self, workspace: &Utf8Path, plan: impl Fn(&Receipt) -> Plan) -> Result<()> {
        let receipt = self.record.projects.get(workspace).cloned().unwrap_or_default();
        self.apply(plan(&receipt), |record, receipt| {
            if receipt.is_empty() {
                record.projects.remove(workspace);
            } else {
                record.projects.insert(workspace.to_owned(), receipt);
            }
        })
    }

    /// Applies `plan`, with `keep` putting each new receipt in its place in the record.
    fn apply(&mut self, plan: Plan, keep: impl Fn(&mut InstallRecord, Receipt)) -> Result<()> {
        let config = self.eddy.config();
        if let Some(diff) = &mut self.report.diff {
            *diff += &config.redactor.redact(&plan.diff());
            self.report.changes.extend(plan.changes().cloned());
            return Ok(());
        }
        let changes = plan.apply(|receipt| {
            keep(&mut self.record, receipt.clone());
            if self.lock.is_some() { self.record.write(&config.data_dir) } else { Ok(()) }
        });
        let path = InstallRecord::path(&config.data_dir);
        self.report.changes.extend(changes.map_err(|source| Error::Unwritable { path, source })?);
        Ok(())
    }
}
