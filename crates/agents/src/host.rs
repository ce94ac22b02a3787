//! The machine that the agents run on.

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::Agent;

/// What has to be known of a machine to find its history.
pub struct Host<'a> {
    /// The user's home folder.
    pub home: &'a Utf8Path,
    /// Looks up an environment variable.
    pub var: &'a dyn Fn(&str) -> Option<String>,
    /// Folders that hold `cascade/`, in place of the known ones. Empty means the known ones.
    pub windsurf_roots: &'a [Utf8PathBuf],
    /// Devin stores, in place of the known ones. Empty means the known ones.
    pub devin_stores: &'a [Utf8PathBuf],
    /// The agents to read.
    pub agents: &'a [Agent],
}

impl Host<'_> {
    /// The folder that an environment variable names, unless that is unset or blank.
    pub(crate) fn folder_in(&self, variable: &str) -> Option<Utf8PathBuf> {
        (self.var)(variable).filter(|value| !value.trim().is_empty()).map(Utf8PathBuf::from)
    }

    /// A path below the home folder, from names that `/` separates.
    pub(crate) fn in_home(&self, relative: &str) -> Utf8PathBuf {
        let mut path = self.home.to_owned();
        path.extend(relative.split('/'));
        path
    }

    /// The folders in which programs may keep their data, the usual one first. On Linux,
    /// `variable` moves it from `default`.
    pub(crate) fn app_folders(&self, variable: &str, default: &str) -> Vec<Utf8PathBuf> {
        let (variable, default) =
            if cfg!(windows) { ("APPDATA", "AppData/Roaming") } else { (variable, default) };
        let in_home = [default, "Library/Application Support"].map(|folder| self.in_home(folder));
        self.folder_in(variable).into_iter().chain(in_home).collect()
    }
}

impl fmt::Debug for Host<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host")
            .field("home", &self.home)
            .field("agents", &self.agents)
            .finish_non_exhaustive()
    }
}
