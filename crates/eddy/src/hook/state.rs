//! The hooks' files: their state, their log, and the process that serves them.

use std::error::Error;
use std::iter;
use std::time::Duration;

use eddy_capture::{Capture, Status};
use serde::Serialize;

use crate::error::Result;
use crate::handle::Eddy;

/// The argument with which [`Environment::program`](crate::Environment::program) is started in
/// the background.
pub const BACKGROUND_COMMAND: &str = "background";

/// Whether live capture works, and what is pending.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CaptureStatus {
    /// Whether the user has turned the hooks off.
    pub disabled: bool,
    /// What the hooks' files show.
    #[serde(flatten)]
    pub status: Status,
}

impl Eddy {
    /// The hooks' spool, throttle and log.
    pub fn capture(&self) -> Capture {
        let program = self.environment().program.clone();
        Capture::new(&self.config().data_dir, self.environment().clock, move || {
            program.as_ref().map_or(Ok(()), |path| eddy_capture::detach(path, BACKGROUND_COMMAND))
        })
    }

    /// Reports on live capture without catching up, and takes pending captures up again.
    ///
    /// # Errors
    ///
    /// If the hooks' files cannot be read. A data folder that cannot be written is no error.
    pub fn capture_status(&self) -> Result<CaptureStatus> {
        let status = self.capture().status()?;
        self.resume_captures();
        Ok(CaptureStatus { disabled: self.config().disabled, status })
    }

    /// Drops the spools of conversations that have turned out to be excluded, and restarts the
    /// background process if work is pending and none is waiting for it.
    pub fn resume_captures(&self) {
        let exclusions = &self.config().exclusions;
        if !exclusions.is_empty() {
            self.log_failure(self.capture().drop_spools(|id, project| {
                let Some(folder) = project.filter(|folder| exclusions.covers(folder)) else {
                    return exclusions.marked_path(id).is_some();
                };
                // The spool may be the only copy that names the project, so the mark comes first.
                exclusions.mark(id, folder).is_ok()
            }));
        }
        self.in_background(Capture::resume);
    }

    /// Has the background process catch up soon, and does not wait for it.
    pub fn request_catch_up(&self) {
        self.in_background(Capture::request_catch_up);
    }

    /// Waits for the capture that a conversation's event has asked for, and tells whether it ran.
    /// With no background process to wait for, the archive is as current as it will get.
    pub(super) fn await_capture(&self, conversation: &str, timeout: Duration) -> Result<bool> {
        Ok(self.environment().program.is_none()
            || self.capture().wait_for(conversation, timeout)?)
    }

    fn in_background(&self, start: fn(&Capture) -> Result<(), eddy_capture::Error>) {
        if !self.config().disabled && self.environment().program.is_some() {
            self.log_failure(start(&self.capture()));
        }
    }

    /// For work that the operation at hand does not depend on.
    pub(super) fn log_failure<T>(&self, result: Result<T, impl Error>) -> Option<T> {
        result.map_err(|error| self.log(&in_words(&error))).ok()
    }

    pub(super) fn log(&self, message: &str) {
        self.capture().log(&self.config().redactor, message);
    }
}

/// An error with its causes, on one line.
pub(super) fn in_words(error: &dyn Error) -> String {
    let chain = iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
