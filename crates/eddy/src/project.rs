//! Finds the project that the user means. Every front end asks here.

use camino::Utf8Path;
use eddy_recall::{Memory, Project};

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
        let name = self.environment().expand_home(name);
        if here.join(&name).is_dir() {
            return self.project_of(memory, &here.join(&name));
        }
        match memory.archive().one_project(&name, here)? {
            Some(project) => Ok(project),
            None => self.project_named(memory, &name, here),
        }
    }

    /// The project that a folder belongs to.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn project_of(&self, memory: &Memory, folder: &Utf8Path) -> Result<Project> {
        Ok(memory.archive().project_of(folder)?)
    }

    /// What a filter means by a folder's name, or by a path that starts at `base`.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn project_named(&self, memory: &Memory, text: &str, base: &Utf8Path) -> Result<Project> {
        Ok(memory.archive().project_named(&self.environment().expand_home(text), base)?)
    }
}
