//! One spelling for all the ways to reach a file or folder.

use eddy_archive::{Archive, Projects, Summary};
use foldhash::HashMap;
use trajectory_format::ForeignPath;

use crate::error::Result;

/// Remembers where the archive's projects locate each path.
pub(super) struct Places {
    pub projects: Projects,
    known: HashMap<String, String>,
}

impl Places {
    /// `asked` are paths that the question names.
    pub fn new(archive: &Archive, asked: &[&str]) -> Result<Self> {
        Ok(Self { projects: archive.projects(asked)?, known: HashMap::default() })
    }

    pub fn canonical(&mut self, path: &str) -> String {
        if let Some(known) = self.known.get(path) {
            return known.clone();
        }
        let canonical = self.projects.locate(path).place().as_str().to_owned();
        self.known.insert(path.to_owned(), canonical.clone());
        canonical
    }

    /// Spells the folders of a command's jobs, given each relative to where the command started.
    pub fn locator(&mut self, start: &str) -> impl FnMut(&str) -> String {
        let start = ForeignPath::new(start);
        move |dir| self.canonical(start.join(dir).as_str())
    }
}

/// The folder that a command was started in; empty if nothing tells.
pub(super) fn starting_folder<'a>(cwd: Option<&'a str>, summary: &'a Summary) -> &'a str {
    let cwd = cwd.filter(|cwd| !matches!(*cwd, "" | "."));
    cwd.or(summary.project.as_deref()).unwrap_or_default()
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
