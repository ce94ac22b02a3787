//! Tells the next conversation where the earlier ones left off, without a model.
//!
//! A [`Checkpoint`] is made from one conversation by rule: each item is a whole quoted sentence or
//! a recorded fact, with its step. A [`Brief`] composes a project's checkpoints into one page, and
//! [`Source::handoff`] lays out a single one. A [`Shelf`] keeps checkpoints in the archive, a
//! [`Summarizer`] may add to them, and a [`Team`] exchanges them through git.
//!
//! ```
//! use eddy_briefing::Checkpoint;
//! use trajectory_format::{Body, Command, Conversation, Step};
//!
//! let run = Command { command: "pytest -q".into(), exit_code: Some(1), ..Command::default() };
//! let steps = [
//!     Body::Prompt { text: "Cache the rates. Never add Redis.".into() },
//!     Body::Command(run),
//!     Body::Reply { text: "All tests pass.".into() },
//! ];
//! let conversation = Conversation { steps: steps.map(Step::new).into(), ..Conversation::default() };
//!
//! let checkpoint = Checkpoint::of(&conversation, "/work/shop");
//! assert_eq!(checkpoint.instructions[0].text, "Never add Redis.");
//! assert_eq!(checkpoint.failures[0].claim.as_ref().unwrap().text, "All tests pass.");
//! ```

mod brief;
mod checkpoint;
mod cite;
mod error;
mod excerpts;
mod handoff;
mod page;
mod shelf;
mod summarizer;
mod team;
mod text;

pub use crate::brief::{BRIEF_BYTES, Brief, MAX_NOTE, Present};
pub use crate::checkpoint::{
    Checkpoint, Ending, Failure, FileChange, Pass, Quote, RULES_VERSION, Since, Stop,
};
pub use crate::cite::Source;
pub use crate::error::{Error, Result};
pub use crate::excerpts::{Excerpts, forget_old_pushes};
pub use crate::page::Section;
pub use crate::shelf::Shelf;
pub use crate::summarizer::{Summarizer, SummarizerError};
pub use crate::team::{Exchange, Team};
