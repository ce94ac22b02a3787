//! Keeps a conversation's turns while the user works, and has them archived at the right time.
//!
//! [`Capture`] owns the files. [`Capture::take`] appends an [`Event`]'s turn to a spool and moves
//! the conversation's [`Schedule`] on; it does nothing slow. One detached process calls
//! [`Capture::serve`], which hands each due [`Job`] to the caller's [`Archiver`] and returns when
//! nothing is left to wait for. [`Capture::status`] reports on both. No agent's payload is known here.
//!
//! ```
//! use eddy_capture::{Capture, Event, News, Side, Timing, Turn};
//!
//! let data = tempfile::tempdir()?;
//! // A program would start its background command here, with `eddy_capture::detach`.
//! let capture = Capture::new(data.path(), jiff::Timestamp::now, || Ok(()));
//! let text = "Why is checkout slow?";
//! let event = Event {
//!     conversation: "c1",
//!     agent: trajectory_format::Agent::CASCADE,
//!     project: Some("/work/shop"),
//!     news: News::Turn(Turn { side: Side::Prompt, text, execution_id: None, timestamp: None }),
//! };
//! capture.take(event, Timing::default(), &eddy_redact::Redactor::new())?;
//!
//! assert!(data.path().join("spool/c1.jsonl").exists());
//! assert!(capture.status()?.captures[0].pending);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod cleanup;
mod detach;
mod error;
mod event;
mod files;
mod forgotten;
mod latest;
mod log;
mod marker;
mod name;
mod probe;
mod purge;
mod record;
mod schedule;
mod spool;
mod status;
mod turn;
mod wait;
mod worker;

pub use crate::capture::Capture;
pub use crate::detach::detach;
pub use crate::error::Error;
pub use crate::event::{Event, News};
pub use crate::log::LogEntry;
pub use crate::name::safe_name;
pub use crate::probe::Probe;
pub use crate::schedule::{Schedule, Signal, Timing};
pub use crate::status::{Progress, Status};
pub use crate::turn::{Side, Turn};
pub use crate::worker::{Archiver, Job};
