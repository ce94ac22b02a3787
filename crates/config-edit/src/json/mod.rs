//! JSON with comments: reading with positions, and edits that touch nothing else.

mod document;
mod editor;
mod splice;

pub use self::document::{Document, Node, plain};
pub(crate) use self::editor::{Editor, Origins};
pub use crate::tree::Key;
