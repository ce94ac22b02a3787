//! Finds the project that the user means.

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
        let here = self.environment().current_dir()?;
        let Some(name) = name else { return Ok(Project::of(here)) };
        let named = Project::named(&self.environment().expand_home(name), here);
        let folder = absolute(named.root().as_str(), here);
        if named.is_repository() || (named.root().is_relative() && !folder.is_dir()) {
            return Ok(self.shelf(memory).located(&named)?);
        }
        Ok(Project::of(&folder))
    }
}
