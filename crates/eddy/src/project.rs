//! Finds the project that the user means. Every front end asks here.

use camino::Utf8Path;
use eddy_recall::{Memory, Project, absolute};

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// The project that `name` means, as a folder's name or a path. Without a name, it is the
    /// project of the current folder.
    ///
    /// # Errors
    ///
    /// If there is no current folder, or the archive cannot be read.
    pub fn project(&self, memory: &Memory, name: Option<&str>) -> Result<Project> {
        let here = self.current_dir()?;
        let Some(name) = name else { return self.project_of(memory, here) };
        let named = self.project_named(memory, name, here)?;
        let folder = absolute(named.root().as_str(), here);
        if named.is_repository() || (named.root().is_relative() && !folder.is_dir()) {
            return Ok(self.shelf(memory).located(&named)?);
        }
        self.project_of(memory, &folder)
    }

    /// The project that a folder belongs to.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn project_of(&self, _memory: &Memory, folder: &Utf8Path) -> Result<Project> {
        Ok(Project::of(folder))
    }

    /// What a filter means by a folder's name, or by a path that starts at `base`.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn project_named(&self, _memory: &Memory, text: &str, base: &Utf8Path) -> Result<Project> {
        Ok(Project::named(&self.environment().expand_home(text), base))
    }
}
