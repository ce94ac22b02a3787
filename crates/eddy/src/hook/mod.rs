//! Live capture: what hooks keep and push, and the background process that archives it.

mod background;
mod cure;
mod event;
mod excluded;
mod push;
mod state;
mod transcripts;

pub use self::event::{hook, log_hook_problem};
pub use self::state::{BACKGROUND_COMMAND, CaptureStatus};
