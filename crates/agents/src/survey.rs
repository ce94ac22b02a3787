//! History outside the usual places: where a variable once led, and where the user says it is.
//!
//! No agent needs code for this. Its usual places are looked up again under other surroundings.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::slice;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::Agent;

use crate::host::Host;
use crate::sources::{Fidelity, Location, Shape};

/// A listed folder may lie this far below the one that a variable would name, as `Cursor/User`
/// lies below `XDG_CONFIG_HOME`.
const MAX_LEVELS: usize = 2;

/// The names of variables, each with a path that it has held.
pub type Variables = BTreeSet<(String, Utf8PathBuf)>;

/// Where to look on a machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The usual places, whether they exist or not, and then the further ones that do.
    pub locations: Vec<Location>,
    /// The variables that lead to history, and are not remembered yet.
    pub new_variables: Variables,
}

impl Host<'_> {
    /// [`locations`](Self::locations), with those that the `remembered` variables lead to and
    /// those in the folders that are `listed` for an agent.
    ///
    /// A listed folder may be another home, the agent's own folder, an editor's, or a store itself.
    pub fn survey(
        &self,
        data_dir: &Utf8Path,
        remembered: &Variables,
        listed: &[(Agent, Utf8PathBuf)],
    ) -> Survey {
        let (mut locations, asked) = self.locations_and_variables(data_dir);
        let set = asked.into_iter().filter_map(|name| Some((name.clone(), self.folder_in(&name)?)));
        let set: Variables = set.collect();
        let is_new = |(name, path): &&(String, Utf8PathBuf)| {
            // Many set the XDG variables to their defaults, and should not pay for the search.
            path.is_absolute()
                && [".config", ".local/share"].iter().all(|usual| self.in_home(usual) != *path)
                && locations.iter().any(|location| is_in(location, path))
                && self.leads_to_history(name, path, data_dir)
        };
        let new_variables = set.difference(remembered).filter(is_new).cloned().collect();

        let mut further = Vec::new();
        for (name, path) in remembered.difference(&set).filter(|(_, path)| path.exists()) {
            let moved = self.with_only(name, path, data_dir);
            further.extend(moved.into_iter().filter(|location| is_in(location, path)));
        }
        for (agent, folder) in listed.iter().filter(|(agent, _)| self.agents.contains(agent)) {
            let agents = slice::from_ref(agent);
            let plain =
                Host { var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents, ..*self };
            further.extend(plain.locations_in(folder, data_dir));
        }
        for location in further {
            if !locations.contains(&location) {
                locations.push(location);
            }
        }
        Survey { locations, new_variables }
    }

    /// The locations, and the names of the variables that they depend on.
    fn locations_and_variables(&self, data_dir: &Utf8Path) -> (Vec<Location>, BTreeSet<String>) {
        let asked = RefCell::new(BTreeSet::new());
        let var = |name: &str| {
            asked.borrow_mut().insert(name.to_owned());
            (self.var)(name)
        };
        let locations = Host { var: &var, ..*self }.locations(data_dir);
        (locations, asked.into_inner())
    }

    /// The locations if only this variable were set.
    fn with_only(&self, name: &str, path: &Utf8Path, data_dir: &Utf8Path) -> Vec<Location> {
        Host { var: &|asked| (asked == name).then(|| path.to_string()), ..*self }
            .locations(data_dir)
    }

    fn leads_to_history(&self, name: &str, path: &Utf8Path, data_dir: &Utf8Path) -> bool {
        let usual = Host { var: &|_| None, ..*self }.locations(data_dir);
        let moved = self.with_only(name, path, data_dir);
        moved.iter().any(|location| !usual.contains(location) && is_in(location, path))
    }

    /// What a folder holds of the one agent of this host.
    fn locations_in(&self, folder: &Utf8Path, data_dir: &Utf8Path) -> Vec<Location> {
        let (mut usual, names) = self.locations_and_variables(data_dir);
        usual.retain(|location| location.format.fidelity != Fidelity::Spool);
        let mut found = Vec::new();
        for above in folder.ancestors().take(MAX_LEVELS + 1) {
            found.extend(Host { home: above, ..*self }.locations(data_dir));
            found.extend(names.iter().flat_map(|name| self.with_only(name, above, data_dir)));
        }
        found.retain(|it| is_in(it, folder) && it.format.fidelity != Fidelity::Spool);
        if found.iter().any(|location| location.path != folder) {
            found.retain(|location| location.path != folder);
            return found;
        }

        // It has a name of the user's choosing, and holds the end of a usual path or is that end.
        let renamed = |location: &Location| {
            let ends =
                location.path.ancestors().filter_map(|it| location.path.strip_prefix(it).ok());
            let moved =
                ends.skip(1).map(|end| Location { path: folder.join(end), ..location.clone() });
            moved.filter(|moved| is_in(moved, folder)).last()
        };
        let inside: Vec<_> = usual.iter().filter_map(renamed).collect();
        if !inside.is_empty() {
            return inside;
        }
        let itself = usual.into_iter().map(|it| Location { path: folder.to_owned(), ..it });
        found.into_iter().chain(itself).filter(|location| is_in(location, folder)).take(1).collect()
    }
}

/// Whether a location is at or below `path`, and is there as the file or folder that it should be.
fn is_in(location: &Location, path: &Utf8Path) -> bool {
    let is_file = matches!(location.format.shape, Shape::Store(_));
    location.path.starts_with(path)
        && location.path.metadata().is_ok_and(|it| it.is_file() == is_file)
}
