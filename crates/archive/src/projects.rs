//! Looks up the project that a user or a hook means.

use camino::Utf8Path;
use trajectory_format::ForeignPath;

use crate::archive::Archive;
use crate::error::Result;
use crate::filter::Filter;
use crate::project::{Disk, Project, Projects};

impl Archive {
    /// All projects, for questions about many conversations. `asked` are folders that will be
    /// asked about too.
    pub fn projects(&self, asked: &[&str]) -> Result<Projects> {
        Ok(Projects::new(self.db.folders()?, Disk::new(&self.settings.home), asked))
    }

    /// The project around an absolute folder: its repository, else the nearest project above it,
    /// short of the home folder, else that folder alone.
    pub fn project_of(&self, folder: impl AsRef<str>) -> Result<Project> {
        let folder = ForeignPath::new(folder.as_ref());
        Ok(self.projects(&[folder.as_str()])?.around(folder.as_str()))
    }

    /// What a filter takes `text` for. A name is every folder of that name, and a path is its
    /// repository. Without one, it is also all that lies below them.
    pub fn project_named(&self, text: &str, current_dir: &Utf8Path) -> Result<Project> {
        let Some(path) = as_path(text, current_dir) else {
            return Ok(self.projects(&[])?.below(text));
        };
        let projects = self.projects(&[path.as_str()])?;
        let around = projects.around(path.as_str());
        if around.is_repository() {
            return Ok(around);
        }
        let mut below = projects.below(path.as_str());
        if ForeignPath::new(around.root().as_str()).place() == path.place() {
            below.folders.extend(around.folders);
        }
        Ok(below)
    }

    /// The one project that `text` means: the one around a path; or, of those whose root has that
    /// name, the current one, else the one that was last worked in. `None` for a name that no project has.
    pub fn one_project(&self, text: &str, current_dir: &Utf8Path) -> Result<Option<Project>> {
        if let Some(path) = as_path(text, current_dir) {
            return self.project_of(path.as_str()).map(Some);
        }
        let projects = self.projects(&[current_dir.as_str()])?;
        let name = |path: &str| {
            ForeignPath::new(ForeignPath::new(path).name()).place().as_str().to_lowercase()
        };
        let here = projects.around(current_dir.as_str());
        if here.has_history() && name(here.root().as_str()) == name(text) {
            return Ok(Some(here));
        }
        let has_name = |summary: &_| {
            Ok(projects.root_of(summary, None).is_some_and(|root| name(root) == name(text)))
        };
        let latest = self.list_where(&Filter::default(), 1, has_name)?;
        Ok(latest.first().and_then(|summary| projects.of(summary, None)))
    }

    /// The entries of `exclude` that match no folder on this machine, and none that any
    /// conversation has touched.
    pub fn unmatched_exclusions(&self) -> Result<Vec<String>> {
        let exclusions = &self.settings.exclusions;
        let keys = if exclusions.is_empty() { Vec::new() } else { self.db.keys()? };
        let visits = keys.into_iter().map(|key| self.db.visits(key)).collect::<Result<Vec<_>>>()?;
        Ok(exclusions.unmatched(visits.iter().flat_map(|visits| visits.lines()).map(str::to_owned)))
    }
}

/// `None` for a bare name.
pub(crate) fn as_path(text: &str, current_dir: &Utf8Path) -> Option<ForeignPath> {
    let is_path = text.contains(['/', '\\']) || matches!(text, "." | "..");
    is_path.then(|| ForeignPath::new(current_dir.as_str()).join(text))
}
