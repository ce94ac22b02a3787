//! The folder of the latest hook event.

use std::fs;

use eddy_redact::Redactor;

use crate::capture::Capture;
use crate::error::Result;
use crate::files;

const FILE: &str = "latest-folder";

impl Capture {
    /// The folder that was last given to [`set_latest_folder`](Self::set_latest_folder).
    pub fn latest_folder(&self) -> Option<String> {
        // It is stored as JSON, so that half of a path does not read as a folder further up.
        serde_json::from_slice(&fs::read(self.state(FILE)).ok()?).ok()
    }

    /// Notes where the user works now. `None` is a place that must not be named, or is unknown.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn set_latest_folder(&self, folder: Option<&str>, redactor: &Redactor) -> Result<()> {
        let path = self.state(FILE);
        match folder {
            None => files::remove(&path).map(drop),
            Some(_) if self.latest_folder().as_deref() == folder => Ok(()),
            Some(folder) => {
                let json = serde_json::Value::from(redactor.redact(folder));
                files::write(&path, json.to_string().as_bytes())
            }
        }
    }

    pub(crate) fn clear_latest_folder(&self) -> Result<()> {
        files::remove(&self.state(FILE)).map(drop)
    }
}
