//! Live capture: what hooks keep, and the background process that archives it.

use std::io;

use eddy_capture::Capture;

use crate::handle::Eddy;

/// The argument with which [`Environment::program`](crate::Environment::program) is started in
/// the background.
pub const BACKGROUND_COMMAND: &str = "background";

impl Eddy {
    /// The hooks' spool, throttle and log.
    pub fn capture(&self) -> Capture {
        let program = self.environment().program.clone();
        Capture::new(&self.config().data_dir, self.environment().clock, move || {
            let program = program.as_ref().ok_or(io::ErrorKind::NotFound)?;
            eddy_capture::detach(program, BACKGROUND_COMMAND)
        })
    }

    /// Restarts the background process if work is pending and none is waiting for it.
    pub fn resume_captures(&self) {
        self.in_background(Capture::resume);
    }

    /// Has the background process catch up soon, and does not wait for it.
    pub fn request_catch_up(&self) {
        self.in_background(Capture::request_catch_up);
    }

    /// The operation at hand does not depend on this, so a failure only goes to the log.
    fn in_background(&self, start: fn(&Capture) -> Result<(), eddy_capture::Error>) {
        if self.config().disabled || self.environment().program.is_none() {
            return;
        }
        let capture = self.capture();
        if let Err(error) = start(&capture) {
            capture.log(&self.config().redactor, &error.to_string());
        }
    }
}
