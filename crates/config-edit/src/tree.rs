//! What JSON and TOML have in common: values that are reached by a path.

use serde_json::Value;

use crate::error::Error;

/// One step of a path from the root. Keys are never split, since names hold dots and slashes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(clippy::exhaustive_enums, reason = "JSON and TOML nest in no other way")]
pub enum Key<'a> {
    /// A member of an object or table.
    Name(&'a str),
    /// An element of a list.
    Index(usize),
}

/// Edits a text in place. After an error the text is half done, and must be dropped.
pub trait Tree {
    fn get(&self, path: &[Key]) -> Result<Option<Value>, Error>;

    /// Gives `path` the `value`, unless it has it, and creates the containers that this needs.
    fn set(&mut self, path: &[Key], value: &Value) -> Result<(), Error>;

    /// Removes the value at `path`, and puts the containers that this empties back as they were.
    fn remove(&mut self, path: &[Key]) -> Result<(), Error>;
}
