//! The languages of settings files, and reading such a file as a value.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::read_text;
use crate::error::FileError;
use crate::json::{self, Origins};
use crate::text::without_bom;
use crate::toml;
use crate::tree::Tree;

/// The language of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Syntax {
    /// JSON, with comments and trailing commas allowed.
    Json,
    /// TOML.
    Toml,
}

impl Syntax {
    pub(crate) fn editor<'a>(
        self,
        text: &'a mut String,
        origins: &'a mut Origins,
    ) -> Box<dyn Tree + 'a> {
        match self {
            Self::Json => Box::new(json::Editor { text, origins }),
            Self::Toml => Box::new(toml::Editor(text)),
        }
    }
}

/// The settings in a file. One that is missing or blank has none, so any key of it gives null.
///
/// # Errors
///
/// If the file cannot be read, or does not parse.
pub fn read_value(path: &Utf8Path, syntax: Syntax) -> Result<Value, FileError> {
    let mut text = without_bom(&read_text(path)?.unwrap_or_default()).to_owned();
    let value = syntax.editor(&mut text, &mut Origins::default()).get(&[]);
    Ok(value.map_err(|error| error.at(path))?.unwrap_or_default())
}
