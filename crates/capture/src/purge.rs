//! Removing every trace of given conversations.

use crate::capture::Capture;
use crate::error::Result;
use crate::files;
use crate::marker::Marker;
use crate::name::safe_name;
use crate::record::Stage;

impl Capture {
    /// Removes the spools and records of these ids, the log lines that name them, and every probe
    /// that may hold their text. Their later turns are not spooled. Give every id that a
    /// conversation is known by.
    ///
    /// # Errors
    ///
    /// If a file cannot be removed.
    pub fn forget(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let ids: Vec<_> = ids.into_iter().map(|id| safe_name(id.as_ref())).collect();
        if ids.is_empty() || !self.data.exists() {
            return Ok(());
        }
        self.purge(&ids)?;
        self.clear_latest_folder()?;
        // Forgetting must work on a full disk. The next capture of such a conversation comes here again.
        let _ = self.note_forgotten(&ids);
        Ok(())
    }

    /// Notes the time of an event that the user's exclusions keep out, and removes what was kept
    /// of its conversation before it got there.
    ///
    /// # Errors
    ///
    /// If a file cannot be changed.
    pub fn skip_excluded(&self, conversation: Option<&str>) -> Result<()> {
        if let Some(id) = conversation.map(safe_name)
            && (self.record(&id)?.is_some() || self.spool(&id).exists())
        {
            self.purge(&[id])?;
        }
        self.clear_latest_folder()?;
        self.touch(Marker::Excluded)
    }

    /// Removes what is kept of each conversation with a spool for which `is_excluded` holds. It
    /// is given the id and the project.
    ///
    /// # Errors
    ///
    /// If a file cannot be removed.
    pub fn drop_spools(&self, is_excluded: impl Fn(&str, Option<&str>) -> bool) -> Result<()> {
        for id in self.spooled_ids()? {
            let project = self.record(&id)?.and_then(|record| record.project);
            if is_excluded(&id, project.as_deref()) {
                self.purge(&[id])?;
            }
        }
        Ok(())
    }

    fn purge(&self, ids: &[String]) -> Result<()> {
        let _lock = self.lock()?;
        for id in ids {
            files::remove(&self.spool(id))?;
            files::remove(&self.record_path(Stage::Pending, id))?;
            files::remove(&self.record_path(Stage::Settled, id))?;
        }
        self.purge_probes(ids)?;
        self.purge_log(ids)
    }
}
