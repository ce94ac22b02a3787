#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! Every source is read into one [`Conversation`]: a list of [`Step`]s, each with a [`Body`]. System
//! prompts, editor state and login data are never read. Secrets that were typed or printed are: see
//! [`Options::filter`].
//!
//! | Source | Reader |
//! |---|---|
//! | `cascade/<id>.pb`, sealed protobuf | [`cascade::open`], [`cascade::open_with`], [`cascade::read`] |
//! | `transcripts/<id>.jsonl` | [`transcript::read`] |
//! | `memories/<id>.pb`, `brain/<id>/plan.md` | [`memory::read`], [`memory::plan`] |
//! | The editor's `state.vscdb` (feature `sqlite`) | `cascade::Cache` |
//! | Devin's `sessions.db`, file store and cloud sessions (feature `devin`) | `devin` |
//!
//! A [`Reading`] adds what was passed over. What opens a file fails with a [`FileError`], which
//! names it, and what is given bytes with an [`Error`].
//!
//! A reader of another agent's history is made of [`builder`], [`jsonl`], [`json`], [`diff`] and,
//! with the feature `sqlite`, `sqlite`. [`strings`] finds every text in a sealed file, read or not,
//! so that it can be overwritten.
//!
//! The model grows. Make a [`Step`] with [`Step::new`], and end the literal of any struct that has a
//! default with `..Default::default()`.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

pub mod builder;
pub mod cascade;
mod deprecated;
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

pub use jiff;

pub use crate::builder::MAX_STEPS;
pub use crate::error::{Error, FileError};
pub use crate::model::*;
pub use crate::options::Options;
pub use crate::path::{ForeignPath, Place, path_from_uri};
pub use crate::reading::{Reading, Skipped};
pub use crate::seal::{seal, unseal};
