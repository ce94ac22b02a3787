//! Reads the conversations of Windsurf's Cascade and of Devin Local into one [`Conversation`].
//!
//! | Source | Reader |
//! |---|---|
//! | `cascade/<id>.pb`, sealed protobuf | [`cascade::open`], [`cascade::read`] |
//! | `transcripts/<id>.jsonl` | [`transcript::read`] |
//! | `memories/<id>.pb`, `brain/<id>/plan.md` | [`memory::read`], [`memory::plan`] |
//! | Devin's `sessions.db` (feature `devin`) | `devin::Store` |
//!
//! A conversation is a list of [`Step`]s, each with a [`Body`]: a prompt, a reply, a command with
//! its output, an edit as a diff, and so on. System prompts, editor state and login data are never
//! read. Secrets that were typed or printed are: see [`Options::filter`].
//!
//! ```
//! use trajectory_format::{Body, Options, cascade, seal};
//!
//! // A trajectory with one step, in which the user says "Hello".
//! let mut file = seal(b"\x12\x0a\x9a\x01\x07\x12\x05Hello", &Options::default());
//!
//! let conversation = cascade::read(&mut file, "greeting", &Options::default())?;
//! assert_eq!(conversation.steps[0].body, Body::Prompt { text: "Hello".into() });
//! # Ok::<(), trajectory_format::Error>(())
//! ```
//!
//! The feature `write` adds `cascade::write` and `devin::write`, which make sample files.

mod assemble;
pub mod cascade;
#[cfg(feature = "devin")]
pub mod devin;
pub mod diff;
mod error;
pub mod jsonl;
mod listing;
pub mod memory;
mod model;
mod options;
mod path;
mod proto;
#[cfg(feature = "write")]
mod sample;
mod seal;
mod text;
pub mod transcript;

pub use crate::assemble::MAX_STEPS;
pub use crate::error::Error;
pub use crate::model::*;
pub use crate::options::Options;
pub use crate::path::{ForeignPath, Place, path_from_uri};
pub use crate::seal::{seal, unseal};
