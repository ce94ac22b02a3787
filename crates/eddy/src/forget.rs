//! Forgetting as a whole: the archive, the index, the hooks' spool and the team's files.

use eddy_briefing::Team;
use eddy_recall::Memory;
use eddy_recall::keep::Forgetting;

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// Removes what `plan` names from every file of eddy's, for good.
    ///
    /// # Errors
    ///
    /// If a file cannot be changed. Once the archive has recorded the removal, the next
    /// [`open_memory`](Self::open_memory) finishes it.
    pub fn forget(&self, memory: &mut Memory, plan: &Forgetting) -> Result<()> {
        memory.forget(plan)?;
        let purged = self.finish_forgetting(memory);
        memory.catch_up()?;
        purged
    }

    /// Takes what was forgotten out of the files beside the archive, unless that is done.
    pub fn finish_forgetting(&self, memory: &Memory) -> Result<()> {
        memory.purge_forgotten(|ids| {
            self.capture().purge(ids)?;
            Ok(Team::purge(&self.config().data_dir, ids)?)
        })
    }
}
