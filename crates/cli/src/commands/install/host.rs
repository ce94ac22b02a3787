//! This machine: its agents, their folders, and how they can start eddy.

use std::collections::BTreeMap;
use std::env;

use anyhow::{Context as _, Result};
use camino::{Utf8Path, Utf8PathBuf};
use config_edit::lasting_path;
use eddy::Eddy;
use windsurf_config::{Launch, Locations, Os, Product};

use crate::failure::failure;

pub struct Host {
    pub locations: Locations,
    pub agents: Vec<Product>,
    /// The variables that move eddy's folders. An editor started from a dock would not see them,
    /// and would use another archive, without the user's exclusions.
    variables: BTreeMap<String, String>,
}

impl Host {
    pub fn new(eddy: &Eddy) -> Self {
        let mut locations = Locations::new(Os::CURRENT, &eddy.environment().home);
        let settings =
            eddy.environment().var(if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" });
        // Reports differ on whether Devin Local follows XDG, so its folder has to show that it does.
        let moved = settings.map(|folder| Utf8PathBuf::from(folder).join("devin"));
        if let Some(moved) = moved.filter(|f| f.is_absolute() && (cfg!(windows) || f.is_dir())) {
            locations.devin = moved;
        }

        let mut agents = locations.products();
        let sources = eddy.memory_settings().locations;
        let has_devin_history = sources.iter().map(|source| &source.path).any(|path| {
            path.parent().is_some_and(|folder| folder.ends_with("devin/cli") && folder.is_dir())
        });
        if has_devin_history && !agents.contains(&Product::Devin) {
            agents.push(Product::Devin);
        }
        Self { locations, agents, variables: moved_folders(eddy) }
    }

    pub fn launch(&self, program: &Utf8Path, args: &[&str]) -> Launch {
        Launch { env: self.variables.clone(), ..Launch::new(program.as_str(), args) }
    }

    /// A path for people, with `~` for the home folder.
    pub fn short(&self, path: &Utf8Path) -> String {
        let in_home = path.strip_prefix(&self.locations.home);
        in_home.map_or_else(|_| path.to_owned(), |rest| Utf8Path::new("~").join(rest)).into_string()
    }
}

fn moved_folders(eddy: &Eddy) -> BTreeMap<String, String> {
    let xdg = [("XDG_CONFIG_HOME", ".config"), ("XDG_DATA_HOME", ".local/share")];
    let moved = xdg.into_iter().filter_map(|(name, usual)| {
        let folder = eddy
            .environment()
            .var(name)
            .filter(|folder| eddy.environment().home.join(usual) != *folder)?;
        Some((name.to_owned(), folder))
    });
    let data = eddy
        .environment()
        .var("EDDY_HOME")
        .map(|_| ("EDDY_HOME".into(), eddy.config().data_dir.to_string()));
    moved.chain(data).collect()
}

/// The lasting path of this program. A link that was `installed` still counts when off `PATH`.
pub fn program(installed: Option<&Utf8Path>) -> Result<Utf8PathBuf> {
    let running = env::current_exe().context("cannot find eddy's own path")?;
    let running = Utf8PathBuf::try_from(running).context("eddy's own path is not UTF-8")?;
    let earlier = installed.and_then(Utf8Path::parent).map(Utf8Path::to_owned);
    Ok(lasting_path(&running, &earlier.into_iter().chain(search_path()).collect::<Vec<_>>()))
}

pub fn search_path() -> Vec<Utf8PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter_map(|folder| folder.try_into().ok()).collect()
}

/// The one name of a folder that the user named, whichever links lead to it.
pub fn workspace(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    if !folder.is_dir() {
        return Err(failure(format!("{folder} is not a folder"), "Name the workspace's folder."));
    }
    // On Windows, a canonical path starts with `\\?\`.
    Ok(if cfg!(windows) { camino::absolute_utf8(folder)? } else { folder.canonicalize_utf8()? })
}
