//! What this machine's agents should have, and how they can start eddy.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Piece, lasting_path};
use eddy_agent_logs::{Host, Installer, Setup};
use trajectory_format::Agent;

use super::record::UserInstall;
use super::target::{Target, XDG_FOLDERS};
use crate::error::{Error, Result};
use crate::handle::Eddy;

type PieceList = fn(&Host, &Setup) -> Vec<Piece>;

impl Eddy {
    /// What those of the `targets` that are present should have.
    pub(super) fn wanted_pieces(&self, install: &UserInstall, targets: &[Target]) -> Vec<Piece> {
        let present = targets.iter().filter(|target| self.is_present(target));
        present.flat_map(|target| self.pieces(install, target, |it| it.wanted)).collect()
    }

    /// All that an install could have left, for when its receipt is lost.
    pub(super) fn possible_pieces(&self, install: &UserInstall, targets: &[Target]) -> Vec<Piece> {
        let mut pieces = self.wanted_pieces(install, targets);
        pieces.extend(targets.iter().flat_map(|one| self.pieces(install, one, |it| it.leftovers)));
        pieces
    }

    pub(super) fn project_pieces(&self, workspace: &Utf8Path) -> Vec<Piece> {
        let pieces = |installer: &Installer, host: &Host| (installer.for_project)(host, workspace);
        self.targets(&[], &[]).iter().flat_map(|target| self.ask(target, pieces)).collect()
    }

    fn pieces(
        &self,
        install: &UserInstall,
        target: &Target,
        list: fn(&Installer) -> PieceList,
    ) -> Vec<Piece> {
        let mut variables = target.variables.clone();
        variables.extend(self.moved_folders());
        let setup = Setup {
            program: &install.program,
            variables: &variables,
            transcripts: install.transcripts,
            agents: &install.agents(),
            receipt: &install.receipt,
        };
        self.ask(target, |installer, host| list(installer)(host, &setup))
    }

    /// The variables that move eddy's folders. An editor started from a dock would not see them,
    /// and would use another archive, without the user's exclusions.
    pub(super) fn moved_folders(&self) -> BTreeMap<String, String> {
        let moved = |(name, _): (&str, _)| Some((name.to_owned(), self.moved_by(name)?));
        let mut variables: BTreeMap<_, _> = XDG_FOLDERS.into_iter().filter_map(moved).collect();
        if self.environment().var("EDDY_HOME").is_some() {
            variables.insert("EDDY_HOME".into(), self.config().data_dir.to_string());
        }
        variables
    }

    /// The `recorded` install, or a first one, with the lasting path of the running program.
    /// A link that was installed still counts when it is off `PATH`.
    pub(super) fn current_install(&self, recorded: Option<&UserInstall>) -> Result<UserInstall> {
        let running = self.environment().program.as_deref().and_then(Utf8Path::from_path);
        let earlier = recorded.and_then(|install| install.program.parent()).map(Utf8Path::to_owned);
        let folders: Vec<_> = earlier.into_iter().chain(self.environment().search_path()).collect();
        let program = lasting_path(running.ok_or(Error::NoProgram)?, &folders);
        let Some(recorded) = recorded else {
            let (targets, receipt) = Default::default();
            return Ok(UserInstall { program, transcripts: true, targets, receipt });
        };
        let mut install = UserInstall { program, ..recorded.clone() };
        if install.targets.is_empty() {
            // Version 0.1 recorded none, and knew these two.
            install.targets = self.targets(&[Agent::CASCADE, Agent::DEVIN], &[]);
        }
        Ok(install)
    }

    /// `uvx` and `pipx run` start the program from a Python environment inside a cache, which they
    /// mark with `CACHEDIR.TAG`. A tag on the environment itself says nothing: uv gives one to all.
    pub(super) fn require_a_lasting_program(&self) -> Result<()> {
        let program = self.environment().program.as_deref().and_then(Utf8Path::from_path);
        let Some(program) = program.and_then(|path| path.canonicalize_utf8().ok()) else {
            return Ok(());
        };
        let folders = program.ancestors().skip_while(|dir| !dir.join("pyvenv.cfg").exists());
        match folders.skip(1).find(|dir| dir.join("CACHEDIR.TAG").exists()) {
            Some(cache) => Err(Error::ProgramInCache(cache.to_owned())),
            None => Ok(()),
        }
    }

    /// The one name of a workspace's folder, whichever links lead to it.
    ///
    /// # Errors
    ///
    /// [`Error::NotAFolder`] if there is no such folder.
    pub fn workspace(&self, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        let start = if folder.is_absolute() { folder } else { self.current_dir()? };
        let path = start.join(folder);
        // On Windows, a canonical path starts with `\\?\`.
        let real =
            if cfg!(windows) { camino::absolute_utf8(path) } else { path.canonicalize_utf8() };
        real.ok().filter(|real| real.is_dir()).ok_or_else(|| Error::NotAFolder(folder.to_owned()))
    }
}
