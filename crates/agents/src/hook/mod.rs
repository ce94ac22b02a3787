//! What agents' hooks report and take. Each agent's own part is the `hooks.rs` of its module.

pub(crate) mod common;
mod event;

pub use self::event::{EventKind, HookCall, HookEvent, Hooks, Message, Transcripts, Unread};
pub(crate) use self::event::{UNKNOWN_EVENT, first_folder, word};
