//! Captures conversations while the user works, from the hooks of Cascade and of Devin Local.
//!
//! [`Capture`] owns the files. [`Capture::hook`] reads one [`Event`], appends its turn to a spool
//! and moves the conversation's [`Schedule`] on; it does nothing slow. One detached process calls
//! [`Capture::serve`], which hands each due [`Job`] to the caller's [`Action`] and returns when
//! nothing is left to wait for. [`Capture::status`] reports on both.
//!
//! ```
//! use eddy_capture::{Capture, HookContext, Timing};
//!
//! let data = tempfile::tempdir()?;
//! // A program would start its background command here, with `eddy_capture::detach`.
//! let capture = Capture::new(data.path(), jiff::Timestamp::now, || Ok(()));
//! let context = HookContext {
//!     folder: Some("/work/shop".as_ref()),
//!     devin_project: None,
//!     agents: &[trajectory_format::Agent::CASCADE],
//!     timing: Timing::default(),
//!     redactor: &eddy_redact::Redactor::new(),
//!     is_excluded: &|_| false,
//! };
//! let payload = r#"{"agent_action_name": "pre_user_prompt", "trajectory_id": "c1",
//!                   "tool_info": {"user_prompt": "Why is checkout slow?"}}"#;
//! capture.hook(payload.as_bytes(), &context);
//!
//! assert!(data.path().join("spool/c1.jsonl").exists());
//! assert!(capture.status()?.captures[0].pending);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod detach;
mod error;
pub mod event;
mod files;
mod hook;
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
mod worker;

pub use crate::capture::Capture;
pub use crate::detach::detach;
pub use crate::error::Error;
pub use crate::event::Event;
pub use crate::hook::{Heard, HookContext, MAX_PAYLOAD_BYTES};
pub use crate::log::LogEntry;
pub use crate::probe::Probe;
pub use crate::schedule::{Schedule, Signal, Timing};
pub use crate::status::{Progress, Status};
pub use crate::worker::{Action, Job};
