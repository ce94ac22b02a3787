//! Which agents eddy is set up in, and where their folders were at the time.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use eddy_agent_logs::{AGENTS, Approval, Host, Installation, Installer, profile};
use serde::{Deserialize, Serialize};
use trajectory_format::Agent;

use crate::handle::Eddy;

/// The XDG variables, with the folders that they name by default.
pub const XDG_FOLDERS: [(&str, &str); 2] =
    [("XDG_CONFIG_HOME", ".config"), ("XDG_DATA_HOME", ".local/share")];

/// An agent, with the variables that moved its folders. These are recorded, so that a second
/// profile adds to the first, and a shell without them still finds what to check and to remove.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub agent: Agent,
    pub variables: BTreeMap<String, String>,
}

/// The agents that eddy can be set up in.
pub fn installable_agents() -> Vec<Agent> {
    let with_installer = AGENTS.iter().filter(|profile| profile.installer.is_some());
    with_installer.map(|profile| profile.agent.clone()).collect()
}

pub fn installer_of(agent: &Agent) -> Option<&'static Installer> {
    profile(agent)?.installer.as_ref()
}

impl Eddy {
    /// The targets of these agents, or of all if none is named: each as the environment places it
    /// now, and then those `recorded` ones that lie elsewhere and still exist.
    pub(super) fn targets(&self, named: &[Agent], recorded: &[Target]) -> Vec<Target> {
        let mut targets = Vec::new();
        for agent in installable_agents() {
            if !named.is_empty() && !named.contains(&agent) {
                continue;
            }
            let current = self.current_target(agent);
            let folders = self.existing_folders(&current);
            let elsewhere = recorded.iter().filter(|earlier| {
                earlier.agent == current.agent
                    && self.existing_folders(earlier).iter().any(|it| !folders.contains(it))
            });
            targets.extend([&current].into_iter().chain(elsewhere).cloned());
        }
        targets
    }

    /// Asks a target's installer, on this machine with the target's variables.
    pub(super) fn ask<T>(
        &self,
        target: &Target,
        question: impl FnOnce(&Installer, &Host) -> Vec<T>,
    ) -> Vec<T> {
        let Some(installer) = installer_of(&target.agent) else { return Vec::new() };
        self.with_host(|host| {
            let var = |name: &str| match installer.variables.contains(&name) {
                true => target.variables.get(name).cloned(),
                false => (host.var)(name),
            };
            question(installer, &Host { var: &var, ..*host })
        })
    }

    /// The copies of a target's agent that are present, or else the usual one.
    pub(super) fn installations(&self, target: &Target) -> Vec<Installation> {
        self.ask(target, |installer, host| (installer.installations)(host))
    }

    pub(super) fn is_present(&self, target: &Target) -> bool {
        self.installations(target).iter().any(|copy| copy.is_present)
    }

    /// The names of the copies that are present, each once.
    pub(super) fn present_names<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Vec<String> {
        let copies = targets.into_iter().flat_map(|target| self.installations(target));
        let mut names: Vec<_> = copies.filter(|it| it.is_present).map(|it| it.name).collect();
        names.dedup();
        names
    }

    pub(super) fn pending_approvals(&self, targets: &[Target]) -> Vec<Approval> {
        let current_dir = self.environment().current_dir.as_deref();
        let present = targets.iter().filter(|target| self.is_present(target));
        let approvals =
            |installer: &Installer, host: &Host| (installer.approvals)(host, current_dir);
        present.flat_map(|target| self.ask(target, approvals)).collect()
    }

    /// The folder that a variable names, made absolute. `None` if that is the default anyway.
    pub(super) fn moved_by(&self, name: &str) -> Option<String> {
        let environment = self.environment();
        let value = environment.var(name).filter(|value| !value.trim().is_empty())?;
        if let Some((_, usual)) = XDG_FOLDERS.iter().find(|(xdg, _)| *xdg == name) {
            // The XDG specification has a relative path ignored.
            let folder = Utf8PathBuf::from(value);
            let is_moved = folder.is_absolute() && folder != environment.home.join(usual);
            return is_moved.then(|| folder.into());
        }
        self.absolute(&value).ok().map(Into::into)
    }

    fn current_target(&self, agent: Agent) -> Target {
        let names = installer_of(&agent).into_iter().flat_map(|installer| installer.variables);
        let variables = names.filter_map(|&name| Some((name.to_owned(), self.moved_by(name)?)));
        Target { variables: variables.collect(), agent }
    }

    fn existing_folders(&self, target: &Target) -> Vec<Utf8PathBuf> {
        let folders = self.installations(target).into_iter().map(|copy| copy.folder);
        folders.filter(|folder| folder.is_dir()).collect()
    }
}
