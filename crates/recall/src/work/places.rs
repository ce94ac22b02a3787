//! One spelling for all the ways to reach a file or folder.

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;
use trajectory_format::ForeignPath;

use crate::{Action, Project, Summary};

/// Remembers its answers, since each reads the disk.
#[derive(Default)]
pub(super) struct Places(HashMap<String, String>);

impl Places {
    /// Follows links as far as the path exists, and goes from a worktree to the main checkout.
    pub fn canonical(&mut self, path: &str) -> String {
        if let Some(known) = self.0.get(path) {
            return known.clone();
        }
        let tidy = ForeignPath::new(path);
        let real = in_main_checkout(Utf8Path::new(tidy.as_str()));
        let canonical = real.map_or(tidy, |real| ForeignPath::new(real.as_str())).place();
        let canonical = canonical.as_str().to_owned();
        self.0.insert(path.to_owned(), canonical.clone());
        canonical
    }

    /// Spells the folders of a command's jobs, given each relative to where the command started.
    pub fn locator(&mut self, action: &Action, summary: &Summary) -> impl FnMut(&str) -> String {
        let start = ForeignPath::new(starting_folder(action, summary));
        move |dir| self.canonical(start.join(dir).as_str())
    }
}

/// The folder that a command was started in; empty if nothing tells.
pub(super) fn starting_folder<'a>(action: &'a Action, summary: &'a Summary) -> &'a str {
    let cwd = action.cwd.as_deref().filter(|cwd| !matches!(*cwd, "" | "."));
    cwd.or(summary.project.as_deref()).unwrap_or_default()
}

fn in_main_checkout(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut existing = path.ancestors().take_while(|folder| folder.is_absolute());
    let real = existing.find_map(|start| {
        Some(start.canonicalize_utf8().ok()?.join(path.strip_prefix(start).ok()?))
    })?;
    let Some(top) = real.ancestors().find(|top| top.join(".git").exists()) else {
        return Some(real);
    };
    let main = Project::of(top).root().canonicalize_utf8().ok()?;
    Some(main.join(real.strip_prefix(top).ok()?))
}
