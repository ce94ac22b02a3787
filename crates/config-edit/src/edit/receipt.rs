//! What is kept between an install and its undoing.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::piece::Content;
use crate::json::Origins;

/// What a tool has put where: all it takes to undo that to the byte. Store it with `serde`.
///
/// It holds paths, the tool's own pieces and some blanks, and none of the user's text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub(super) files: BTreeMap<Utf8PathBuf, FileReceipt>,
    /// The folders that were created, with links resolved.
    pub(super) folders: BTreeSet<Utf8PathBuf>,
}

impl Receipt {
    /// Whether there is nothing to undo.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FileReceipt {
    /// Where the file was created, with links resolved; `None` if it was there before.
    pub created: Option<Utf8PathBuf>,
    pub origins: Origins,
    /// While a piece is being updated, both of its versions.
    pub contents: Vec<Content>,
}
