//! This machine: its agents, what they should have, and how they can start eddy.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Piece, lasting_path};
use eddy_agent_logs::{AGENTS, Host, Installation, Installer, Setup};

use super::record::UserInstall;
use crate::error::{Error, Result};
use crate::handle::Eddy;

impl Eddy {
    /// The copies of agents that are present, and that eddy can be set up in.
    pub(super) fn installations(&self) -> Vec<Installation> {
        self.ask_installers(|installer, host| (installer.present)(host))
    }

    pub(super) fn ask_installers<T>(&self, ask: impl Fn(&Installer, &Host) -> Vec<T>) -> Vec<T> {
        let installers = AGENTS.iter().filter_map(|profile| profile.installer.as_ref());
        self.with_host(|host| installers.flat_map(|installer| ask(installer, host)).collect())
    }

    pub(super) fn wanted_pieces(&self, install: &UserInstall) -> Vec<Piece> {
        self.with_setup(install, |setup| {
            self.ask_installers(|installer, host| (installer.wanted)(host, setup))
        })
    }

    /// All that an install could have left, for when its receipt is lost.
    pub(super) fn possible_pieces(&self, install: &UserInstall) -> Vec<Piece> {
        let mut pieces = self.wanted_pieces(install);
        pieces.extend(self.with_setup(install, |setup| {
            self.ask_installers(|installer, host| (installer.leftovers)(host, setup))
        }));
        pieces
    }

    pub(super) fn project_pieces(&self, workspace: &Utf8Path) -> Vec<Piece> {
        self.ask_installers(|installer, host| (installer.for_project)(host, workspace))
    }

    pub(super) fn with_setup<T>(&self, install: &UserInstall, work: impl FnOnce(&Setup) -> T) -> T {
        let UserInstall { program, transcripts, receipt } = install;
        work(&Setup {
            program,
            variables: &self.moved_folders(),
            transcripts: *transcripts,
            receipt,
        })
    }

    /// The variables that move eddy's folders. An editor started from a dock would not see them,
    /// and would use another archive, without the user's exclusions.
    fn moved_folders(&self) -> BTreeMap<String, String> {
        let environment = self.environment();
        let mut variables = BTreeMap::new();
        for (name, usual) in [("XDG_CONFIG_HOME", ".config"), ("XDG_DATA_HOME", ".local/share")] {
            let moved = environment.var(name).filter(|set| environment.home.join(usual) != *set);
            variables.extend(moved.map(|folder| (name.to_owned(), folder)));
        }
        if environment.var("EDDY_HOME").is_some() {
            variables.insert("EDDY_HOME".into(), self.config().data_dir.to_string());
        }
        variables
    }

    /// The `recorded` install, or a first one, with the lasting path of the running program.
    /// A link that was installed still counts when it is off `PATH`.
    pub(super) fn current_install(&self, recorded: Option<&UserInstall>) -> Result<UserInstall> {
        let running = self.environment().program.as_deref().and_then(Utf8Path::from_path);
        let earlier = recorded.and_then(|install| install.program.parent()).map(Utf8Path::to_owned);
        let folders: Vec<_> = earlier.into_iter().chain(self.search_path()).collect();
        let program = lasting_path(running.ok_or(Error::NoProgram)?, &folders);
        Ok(match recorded {
            Some(recorded) => UserInstall { program, ..recorded.clone() },
            None => UserInstall { program, transcripts: true, receipt: Default::default() },
        })
    }

    pub(super) fn search_path(&self) -> Vec<Utf8PathBuf> {
        let path = self.environment().var("PATH").unwrap_or_default();
        std::env::split_paths(&path).filter_map(|folder| folder.try_into().ok()).collect()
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
