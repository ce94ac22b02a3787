//! Forgetting as a whole: the archive, the index, the hooks' spool and the team's files.

use camino::Utf8Path;
use eddy_archive::{Forgetting, Restored, Selection};
use eddy_briefing::Team;
use eddy_recall::{Memory, Summary};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::handle::Eddy;

/// What became of the conversations that are no longer forgotten.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Unforgotten {
    /// Those that were read from their sources again.
    pub conversations: Vec<Summary>,
    /// The ids of those that only a backup can bring back.
    pub without_source: Vec<String>,
}

impl Eddy {
    /// Works out what [`forget`](Self::forget) would remove, and changes nothing.
    ///
    /// # Errors
    ///
    /// If an id is unknown or ambiguous, or the archive cannot be read.
    pub fn plan_forgetting(&self, memory: &Memory, mut selection: Selection) -> Result<Forgetting> {
        let environment = self.environment();
        selection.project = selection.project.map(|text| environment.expand_home(&text));
        let base =
            if selection.project.is_some() { self.current_dir()? } else { &environment.home };
        Ok(memory.archive().plan_forgetting(&selection, base)?)
    }

    /// Removes what `plan` names from every file of eddy's, for good.
    ///
    /// # Errors
    ///
    /// If a file cannot be changed. Once the archive has recorded the removal, the next
    /// [`open_memory`](Self::open_memory) finishes it.
    pub fn forget(&self, memory: &mut Memory, plan: &Forgetting) -> Result<()> {
        self.forget_in_data_dir(memory, plan)?;
        match &self.config().default_folders {
            // The former folder may hold the same conversations.
            Some(folders) if folders.current == self.config().data_dir => {
                self.clone().move_data().map(drop)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn forget_in_data_dir(&self, memory: &mut Memory, plan: &Forgetting) -> Result<()> {
        memory.archive().forget(&memory.archive().lock()?, plan)?;
        let purged = self.finish_forgetting(memory);
        // The text is gone, whether or not there is room for a new index.
        memory.refresh()?;
        if memory.behind().is_some() && memory.index_may_hold_removed_text() {
            return Err(Error::IndexNotErased(memory.archive().index_dir()));
        }
        purged
    }

    /// Lets forgotten conversations come back from the agents' files. Any unique start of an id
    /// will do.
    ///
    /// # Errors
    ///
    /// [`Error::NotForgotten`] if an id is not among the forgotten. Nothing is changed then.
    pub fn unforget(&self, memory: &mut Memory, ids: &[String]) -> Result<Unforgotten> {
        let resolve = |id: &String| {
            memory.archive().resolve_forgotten(id)?.ok_or_else(|| Error::NotForgotten(id.clone()))
        };
        let mut ids = ids.iter().map(resolve).collect::<Result<Vec<_>>>()?;
        ids.sort();
        ids.dedup();
        memory.change(|archive, lock| archive.unforget(lock, &ids))?;
        self.capture().set_forgotten(memory.archive().forgotten()?)?;

        let mut unforgotten = Unforgotten::default();
        for id in ids {
            match memory.archive().resolve(&id) {
                Ok(summary) => unforgotten.conversations.push(summary),
                Err(eddy_archive::Error::UnknownId(_)) => unforgotten.without_source.push(id),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(unforgotten)
    }

    /// Merges the backup in `folder` into the archive. Give it the memory of
    /// [`open_memory`](Self::open_memory): a catch-up would read what the backup has forgotten.
    ///
    /// What the backup has forgotten but is archived here stays, and comes back as a plan for
    /// [`forget`](Self::forget).
    ///
    /// # Errors
    ///
    /// If the folder holds no readable backup, or the data folder cannot be written.
    pub fn restore(
        &self,
        memory: &mut Memory,
        folder: &Utf8Path,
    ) -> Result<(Restored, Forgetting)> {
        let outcome = memory.change(|archive, lock| archive.restore(lock, folder))?;
        self.finish_forgetting(memory)?;
        Ok(outcome)
    }

    /// Takes what was forgotten out of the files beside the archive, unless that is done.
    ///
    /// # Errors
    ///
    /// If one of those files cannot be changed.
    pub fn finish_forgetting(&self, memory: &Memory) -> Result<()> {
        memory.archive().purge_forgotten(|ids| {
            self.capture().forget(ids)?;
            Ok(Team::purge(&self.config().data_dir, ids)?)
        })
    }
}
