//! Reads the conversations of Windsurf's Cascade and of Devin Local into one [`Conversation`].

pub mod diff;
pub mod jsonl;
mod model;
mod options;
mod text;
mod uri;

pub use crate::model::*;
pub use crate::options::Options;
pub use crate::uri::path_from_uri;
