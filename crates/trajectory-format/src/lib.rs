//! Reads the conversations of Windsurf's Cascade and of Devin Local into one [`Conversation`].

mod model;

pub use crate::model::*;
