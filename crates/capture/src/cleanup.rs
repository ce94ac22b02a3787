//! When the background process next calls [`Archiver::clean_up`](crate::Archiver::clean_up).
//!
//! A file says that a cleanup is planned. It holds the wait, or nothing if the cleanup is due.

use eddy_files::private;
use jiff::Timestamp;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::files;
use crate::schedule::Wait;

const FILE: &str = "cleanup";

impl Capture {
    /// Plans a cleanup for now, unless one is planned. [`resume`](Self::resume) sets it off.
    ///
    /// # Errors
    ///
    /// If the plan cannot be written.
    pub fn plan_cleanup(&self) -> Result<()> {
        files::open(&self.state(FILE), &private::options()).map(drop)
    }

    /// When the next cleanup should begin, `now` at the earliest.
    pub(crate) fn cleanup_due(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        let end =
            |json: Vec<u8>| serde_json::from_slice(&json).map_or(now, |wait: Wait| wait.end(now));
        Ok(files::read(&self.state(FILE))?.map(end))
    }

    /// From here on, a hook's request is for another cleanup.
    pub(crate) fn begin_cleanup(&self) -> Result<()> {
        files::remove(&self.state(FILE)).map(drop)
    }

    /// Plans a cleanup for later, unless a hook has asked for one meanwhile.
    pub(crate) fn plan_cleanup_at(&self, until: Timestamp) -> Result<()> {
        let path = self.state(FILE);
        if path.exists() {
            return Ok(());
        }
        let wait = serde_json::to_vec(&Wait { since: self.now(), until });
        files::write(&path, &wait.map_err(Into::into).at(&path)?)
    }
}
