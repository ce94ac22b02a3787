//! What the list knows of each page. It is kept from one export into a folder to the next.

use std::collections::BTreeMap;
use std::{fs, io};

use camino::Utf8Path;
use eddy_files::{private, stamp};
use serde::{Deserialize, Serialize};

use super::search::TextLayout;

/// A new layout of the rows or of the index takes a new name. Pages are then indexed again.
const FILE: &str = "catalog-1.json";

/// One conversation. `scripts/data.js` has the same type.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Row {
    /// Its name in the search index.
    pub key: String,
    pub file: String,
    pub id: String,
    pub title: String,
    pub agent: String,
    /// The project's folder, or nothing.
    pub project: String,
    /// The local date and time at which it last moved on, or nothing.
    pub time: String,
    /// How long it is, or what it is if it is no dialogue.
    pub extent: String,
    pub prompts: usize,
    /// The number of prompts on each date.
    pub days: BTreeMap<String, usize>,
    pub text: TextLayout,
}

impl Row {
    pub fn new(signature: &str, file: &str) -> Self {
        let key = format!("{:016x}", stamp::digest(0, signature));
        Self { key, file: file.to_owned(), ..Self::default() }
    }

    pub fn count_prompt(&mut self, date: Option<String>) {
        self.prompts += 1;
        if let Some(date) = date {
            *self.days.entry(date).or_default() += 1;
        }
    }
}

/// The rows of earlier exports. If they cannot be read, they are made again from the pages.
pub(super) fn read(data: &Utf8Path) -> Vec<Row> {
    serde_json::from_slice(&fs::read(data.join(FILE)).unwrap_or_default()).unwrap_or_default()
}

/// Saves the rows, and gives them as JSON that is safe in a `<script>` element.
pub(super) fn write(data: &Utf8Path, rows: &[Row]) -> io::Result<String> {
    let json = serde_json::to_string(rows)?.replace('<', "\\u003c");
    private::replace(data.join(FILE), json.as_bytes())?;
    Ok(json)
}
