//! Tells the next conversation where the earlier ones left off, without a model.
//!
//! A [`Checkpoint`] holds the evidence of one conversation: quoted sentences and recorded events,
//! each with its step. A [`Digest`] weighs a project's checkpoints against each other, and keeps
//! the [`Fact`]s that nothing later has overtaken. A [`Brief`] lays them out on one page, with what
//! the [`Checkout`] says of them now. A [`Briefer`] does all that over an archive, a [`Summarizer`]
//! may add to it, and a [`Team`] exchanges checkpoints through git.
//!
//! ```
//! use eddy_briefing::{Checkpoint, Digest, Source};
//! use trajectory_format::{Body, Conversation, Step};
//!
//! let source = |id: &str, prompt: &str| {
//!     let steps = vec![Step::new(Body::Prompt { text: prompt.into() })];
//!     let conversation = Conversation { id: id.into(), steps, ..Conversation::default() };
//!     Source::new(Checkpoint::of(&conversation, "/work/shop"), id)
//! };
//! let first = source("a1", "Cache the rates. Never add Redis. Always pin new dependencies.");
//! let second = source("b2", "Redis is fine now.");
//!
//! let digest = Digest::of(&[second, first], &[]);
//! let lines: Vec<_> = digest.facts().iter().map(ToString::to_string).collect();
//! assert_eq!(lines, ["“Always pin new dependencies.” [a1#0]"]);
//! ```

mod brief;
mod checkout;
mod checkpoint;
mod digest;
mod dismissal;
mod error;
mod fact;
mod git;
mod handoff;
mod page;
mod progress;
mod push;
mod store;
mod summarizer;
mod team;
mod text;

pub use crate::brief::{BRIEF_BYTES, Brief};
pub use crate::checkout::Checkout;
pub use crate::checkpoint::{
    Checkpoint, Commit, Decider, Decision, Ending, Failure, FileChange, Fold, Pass, PullRequest,
    Quote, RULES_VERSION, Remedy, Since, Stop, Workaround,
};
pub use crate::digest::Digest;
pub use crate::dismissal::Dismissal;
pub use crate::error::{Error, Result};
pub use crate::fact::{Citation, Fact, FactKind, MAX_NOTE, Source};
pub use crate::page::Section;
pub use crate::progress::Present;
pub use crate::push::{Marks, Subject, Topics, forget_old_pushes};
pub use crate::store::{Briefer, Remembered, Reminder};
pub use crate::summarizer::{Summarizer, SummarizerError};
pub use crate::team::{Exchange, Team};
