//! Waiting for a conversation's capture.

use std::thread;
use std::time::{Duration, Instant};

use crate::capture::Capture;
use crate::error::Result;
use crate::name::safe_name;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

impl Capture {
    /// Waits until the capture that an event has asked for is over, at most for `timeout`.
    ///
    /// Returns whether that capture has at least begun without failing. One that is still running
    /// has usually archived the conversation by then, and is waiting for the summariser.
    ///
    /// # Errors
    ///
    /// If the conversation's record cannot be read.
    pub fn wait_for(&self, conversation: &str, timeout: Duration) -> Result<bool> {
        let (id, began) = (safe_name(conversation), Instant::now());
        loop {
            let lock = self.lock()?;
            let Some(record) = self.record(&id)? else { return Ok(false) };
            drop(lock);
            let has_begun = !record.schedule.is_requested();
            let is_over = !record.schedule.is_unfinished() || record.failure.is_some();
            if (has_begun && is_over) || began.elapsed() >= timeout {
                return Ok(has_begun && record.failure.is_none());
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}
