//! JSON with comments: reading with positions, and edits that touch nothing else.
//!
//! Values with positions are those of `jsonc-parser`.

mod document;
mod editor;
mod splice;

pub use self::document::{Document, Node, plain};
pub(crate) use self::editor::{Editor, Origins};
pub use crate::tree::Key;
