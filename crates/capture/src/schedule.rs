//! When to capture one conversation: the throttle and the finalizer, with no I/O and no clock.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The two periods that the user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The least time from one capture to the next that a reply sets off.
    pub interval: Duration,
    /// How long a conversation must rest before its tail is captured. Zero is never.
    pub quiet: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self { interval: Duration::from_secs(300), quiet: Duration::from_secs(600) }
    }
}

/// What a hook event means for a [`Schedule`]. Each one restarts the quiet period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The conversation goes on, with nothing new to keep.
    Activity,
    /// A session began. That is activity too, but a conversation that is new gets a record.
    Start,
    /// A turn began, or did some work. It is captured with its reply, or by the finalizer.
    Prompt,
    /// A turn ended. It is captured now if the throttle allows.
    Reply,
    /// The session ended or was compacted. It is captured now in any case.
    End,
}

/// The capture state of one conversation.
///
/// It holds its own deadline, so the process that waits needs no settings. A clock that went
/// backwards ends every wait, since an early capture costs less than a lost one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// Something happened after the last capture began.
    changed: bool,
    /// A capture should begin as soon as it can.
    requested: bool,
    /// The last capture is running, failed or was killed.
    unfinished: bool,
    began: Option<Timestamp>,
    quiet: Option<Wait>,
}

impl Schedule {
    /// Takes note of a hook event.
    pub fn signal(&mut self, signal: Signal, now: Timestamp, timing: Timing) {
        let throttled =
            self.began.is_some_and(|began| Wait::new(began, timing.interval).holds(now));
        self.changed |= !matches!(signal, Signal::Activity | Signal::Start);
        self.requested |= signal == Signal::End || (signal == Signal::Reply && !throttled);
        self.quiet = (!timing.quiet.is_zero()).then(|| Wait::new(now, timing.quiet));
    }

    /// When the next capture should begin, `now` at the earliest. `None` if none is planned.
    pub fn due(&self, now: Timestamp) -> Option<Timestamp> {
        if self.requested {
            return Some(now);
        }
        self.quiet.filter(|_| self.is_pending()).map(|quiet| quiet.end(now))
    }

    /// A capture begins. It covers all that was signalled so far.
    pub fn begin(&mut self, now: Timestamp) {
        *self = Self {
            changed: false,
            requested: false,
            unfinished: true,
            began: Some(now),
            quiet: self.quiet.filter(|quiet| quiet.holds(now)),
        };
    }

    /// The capture that began last has succeeded.
    pub fn succeed(&mut self) {
        self.unfinished = false;
    }

    /// A new process takes over: a capture that failed or was killed is tried again.
    pub fn recover(&mut self) {
        self.requested |= self.unfinished;
    }

    /// Whether some turn is not yet known to be captured.
    pub fn is_pending(&self) -> bool {
        self.changed || self.unfinished
    }

    /// Whether a capture was asked for that has not begun.
    pub(crate) fn is_requested(&self) -> bool {
        self.requested
    }

    /// Whether the last capture is running, failed or was killed.
    pub fn is_unfinished(&self) -> bool {
        self.unfinished
    }

    /// When the last capture began.
    pub fn began(&self) -> Option<Timestamp> {
        self.began
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub(crate) since: Timestamp,
    pub(crate) until: Timestamp,
}

impl Wait {
    fn new(since: Timestamp, length: Duration) -> Self {
        Self { since, until: since.checked_add(length).unwrap_or(Timestamp::MAX) }
    }

    /// When the wait is over, `now` at the earliest.
    pub(crate) fn end(self, now: Timestamp) -> Timestamp {
        if self.holds(now) { self.until } else { now }
    }

    fn holds(self, now: Timestamp) -> bool {
        (self.since..self.until).contains(&now)
    }
}
