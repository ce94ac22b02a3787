//! Removing every trace of given conversations.

use crate::error::Result;
use crate::name::safe_name;
use crate::record::Shelf;
use crate::{Capture, files};

impl Capture {
    /// Removes the spools and records of these ids, the log lines that name them, and every probe
    /// that may hold their text. Give every id that a conversation is known by.
    pub fn purge(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let ids: Vec<_> = ids.into_iter().map(|id| safe_name(id.as_ref())).collect();
        if ids.is_empty() || !self.data.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        for id in &ids {
            files::remove(&self.spool(id))?;
            files::remove(&self.record_path(Shelf::Pending, id))?;
            files::remove(&self.record_path(Shelf::Settled, id))?;
        }
        self.purge_probes(&ids)?;
        self.purge_log(&ids)
    }
}
