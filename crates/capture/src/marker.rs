//! Empty files that say something by being there, and when by their time.

use std::io;
use std::path::PathBuf;

use eddy_files::private;
use jiff::Timestamp;

use crate::capture::Capture;
use crate::error::{At, Result};
use crate::files;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Marker {
    /// A background process was started and has not taken its lock yet.
    Starting,
    /// A catch-up was asked for.
    CatchUp,
    /// An event of an excluded project was skipped.
    Excluded,
}

impl Capture {
    pub(crate) fn touch(&self, marker: Marker) -> Result<()> {
        let path = self.marker_path(marker);
        let file = files::open(&path, &private::options())?;
        let now = self.now().try_into().map_err(io::Error::other);
        now.and_then(|now| file.set_modified(now)).at(&path)
    }

    pub(crate) fn touched(&self, marker: Marker) -> Option<Timestamp> {
        self.marker_path(marker).metadata().ok()?.modified().ok()?.try_into().ok()
    }

    /// Removes a marker and tells whether it was there.
    pub(crate) fn clear(&self, marker: Marker) -> Result<bool> {
        files::remove(&self.marker_path(marker))
    }

    fn marker_path(&self, marker: Marker) -> PathBuf {
        self.state(match marker {
            Marker::Starting => "worker.starting",
            Marker::CatchUp => "catch-up",
            Marker::Excluded => "last-excluded",
        })
    }
}
