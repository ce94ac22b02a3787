//! Reads the conversations of Windsurf's Cascade and of Devin Local into one [`Conversation`].
//!
//! | Source | Reader |
//! |---|---|
//! | `cascade/<id>.pb`, sealed protobuf | [`cascade::open`], [`cascade::read`] |
//! | `transcripts/<id>.jsonl` | [`transcript::read`] |
//! | `memories/<id>.pb`, `brain/<id>/plan.md` | [`memory::read`], [`memory::plan`] |
//! | The editor's `state.vscdb` (feature `sqlite`) | `cascade::Cache` |
//! | Devin's `sessions.db`, file store and cloud sessions (feature `devin`) | `devin` |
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
//! Each of the first two and the last also gives a [`Reading`], which adds what was passed over.
//! A reader of another agent's history is made of [`builder`], [`jsonl`], [`json`], [`diff`] and,
//! with the feature `sqlite`, `sqlite`.
//!
//! [`strings`] finds every text in a sealed file, read or not, so that it can be overwritten.
//!
//! The feature `write` adds `cascade::write` and `devin::write`, which make sample files.

pub mod builder;
pub mod cascade;
#[cfg(feature = "devin")]
pub mod devin;
pub mod diff;
mod error;
pub mod json;
pub mod jsonl;
mod listing;
pub mod memory;
mod model;
mod options;
mod path;
mod proto;
pub mod protobuf;
mod reading;
#[cfg(feature = "write")]
mod sample;
mod seal;
#[cfg(feature = "sqlite")]
pub mod sqlite;
pub mod strings;
mod text;
pub mod transcript;

pub use crate::builder::MAX_STEPS;
pub use crate::error::Error;
pub use crate::model::*;
pub use crate::options::Options;
pub use crate::path::{ForeignPath, Place, path_from_uri};
pub use crate::reading::{Reading, Skipped};
pub use crate::seal::{seal, unseal};
