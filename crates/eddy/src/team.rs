//! Shares checkpoints with a team, under the user's patterns.

use eddy_briefing::{Source, Team};
use eddy_recall::{Memory, Project};

use crate::error::{Error, Result};
use crate::handle::Eddy;

impl Eddy {
    /// Opts `project` in to the team whose repository is at `url`. Nothing is sent yet. Without a
    /// `name`, git's `user.name` is taken, and else the login.
    ///
    /// # Errors
    ///
    /// If the address holds a secret, is the project's own, or cannot be reached.
    pub fn join_team(&self, project: &Project, url: &str, name: Option<&str>) -> Result<Team> {
        let environment = self.environment();
        // A sync runs git in another folder, so a local path has to be absolute.
        let local = self.absolute(url).ok();
        let url = local.as_ref().filter(|path| path.exists()).map_or(url, |path| path.as_str());
        let login = ["USER", "USERNAME"].into_iter().find_map(|name| environment.var(name));
        let login = login.as_deref().or(environment.home.file_name());
        Ok(Team::join(&self.config().data_dir, project, url, name, login)?)
    }

    /// The team that `project` has joined.
    ///
    /// # Errors
    ///
    /// [`Error::NoTeam`] if it has joined none.
    pub fn team(&self, project: &Project) -> Result<Team> {
        let team = Team::of(&self.config().data_dir, project)?;
        team.ok_or_else(|| Error::NoTeam(project.root().to_string()))
    }

    /// The checkpoints of `project` as they would leave this machine in a [sync](Team::sync).
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn outgoing_checkpoints(&self, memory: &Memory, project: &Project) -> Result<Vec<Source>> {
        Ok(Team::outgoing(self.briefer(memory.archive()).recent(project)?, &self.config().redactor))
    }
}
