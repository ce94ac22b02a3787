//! The brief of a project.

use eddy_archive::{Archive, Project};
use eddy_briefing::{Brief, Briefer, Team};
use eddy_recall::Memory;

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// Where `project` stands now.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn brief(&self, memory: &Memory, project: &Project) -> Result<Brief> {
        Ok(self.briefer(memory.archive()).brief(project, self.now())?)
    }

    /// The [`brief`](Self::brief) with the teammates' items from the last sync, if there is a team.
    ///
    /// # Errors
    ///
    /// If the archive or the team's files cannot be read.
    pub fn team_brief(&self, memory: &Memory, project: &Project) -> Result<Brief> {
        let mut brief = self.brief(memory, project)?;
        if let Some(team) = Team::of(&self.config().data_dir, project)? {
            brief.add_teammates(team.teammates());
        }
        Ok(brief)
    }

    /// Makes handoffs, and keeps notes and dismissals, under the user's settings.
    pub fn briefer<'a>(&self, archive: &'a Archive) -> Briefer<'a> {
        Briefer::new(archive, self.config().min_messages)
    }
}
