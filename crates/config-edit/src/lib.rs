#![doc = include_str!("../README.md")]
//!
//! # Main types
//!
//! A tool lists the [`Piece`]s that it wants in place. A [`Plan`] compares them with the files, and
//! lists a [`Change`] for each, with the [`Error`] of any file that it must leave alone. The plan
//! can be shown and then applied, and its [`Receipt`] lets a later plan restore every file exactly.

#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod disk;
mod edit;
mod error;
pub mod json;
mod limit;
pub mod mask;
mod program;
mod syntax;
mod text;
mod toml;
mod tree;

pub use camino;
pub use disk::{read_text, write_atomically};
pub use edit::{
    Change, ChangeKind, Fields, Goal, HookEntry, Piece, PieceState, Plan, Receipt, ServerEntry,
    ServerFormat, Subject,
};
pub use error::{Error, FileError};
pub use limit::SizeLimit;
pub use program::{Launch, Shell, lasting_path, same_call};
pub use syntax::{Syntax, read_value};
pub use text::{BOM, without_bom};
