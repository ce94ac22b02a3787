//! Codex's two records of a change: the patch that the model wrote, and what came of it.

use std::collections::BTreeMap;

use trajectory_format::{Change, Options, Step, diff};

use crate::logs::json::{Json, record};
use crate::logs::steps::CallResult;
use crate::logs::{self, patch};

pub const BEGIN_PATCH: &str = "*** Begin Patch";

record! { struct FileChange { r#type, content, unified_diff, move_path } }

/// The edits of one call, by path, so that both records give them in the same order.
pub struct Edits<'a> {
    cwd: Option<&'a str>,
    options: &'a Options<'a>,
    files: BTreeMap<String, (String, Change)>,
}

impl<'a> Edits<'a> {
    pub fn new(cwd: Option<&'a str>, options: &'a Options) -> Self {
        Self { cwd, options, files: BTreeMap::new() }
    }

    /// Adds the files of an `apply_patch` text.
    pub fn patch(mut self, text: &str) -> Self {
        let text = text.split_once(BEGIN_PATCH).map_or(text, |(_, rest)| rest);
        let mut sections = text.split("\n*** ").skip(1).peekable();
        while let Some(section) = sections.next() {
            let (title, mut body) = section.split_once('\n').unwrap_or((section, ""));
            let (change, path) = match title.split_once(" File: ") {
                Some(("Add", path)) => (Change::Created, path),
                Some(("Delete", path)) => (Change::Deleted, path),
                Some((_, path)) => (Change::Modified, path),
                None => continue,
            };
            let mut moved = None;
            if let Some(section) = sections.next_if(|next| next.starts_with("Move to: ")) {
                let (title, rest) = section.split_once('\n').unwrap_or((section, ""));
                (moved, body) = (title.strip_prefix("Move to: "), rest);
            }
            let (path, options) = (self.target(path, moved), self.options);
            let diff = patch::unified(&path, &format!("{body}\n"), options);
            self.add(path, if body.is_empty() { String::new() } else { diff }, change);
        }
        self
    }

    /// Adds the `changes` of an event.
    pub fn changes(mut self, changes: Json) -> Self {
        for (path, file) in changes.parse::<BTreeMap<String, FileChange>>() {
            let path = self.target(&path, file.move_path.string().as_deref());
            let (content, options) = (file.content.text(), self.options);
            let (diff, change) = match &*file.r#type.text() {
                "add" => (diff::unified(&path, "", &content, options), Change::Created),
                "delete" => (diff::unified(&path, &content, "", options), Change::Deleted),
                _ => {
                    let diff = file.unified_diff.text();
                    let diff = diff.rsplit_once("\n\nMoved to: ").map_or(&*diff, |(diff, _)| diff);
                    (patch::unified(&path, diff::hunks(diff), options), Change::Modified)
                }
            };
            self.add(path, diff, change);
        }
        self
    }

    pub fn steps(self, result: &CallResult) -> Vec<Step> {
        self.files
            .into_iter()
            .map(|(path, (diff, change))| result.edit(path, diff, change))
            .collect()
    }

    /// Where the file ends up. The place that it was moved from counts as deleted.
    fn target(&mut self, path: &str, moved: Option<&str>) -> String {
        let path = logs::resolve(self.cwd, path.trim());
        let Some(moved) = moved else { return path };
        self.add(path, String::new(), Change::Deleted);
        logs::resolve(self.cwd, moved.trim())
    }

    fn add(&mut self, path: String, diff: String, change: Change) {
        let (known, last_change) = self.files.entry(path).or_default();
        known.push_str(if known.is_empty() { &diff } else { diff::hunks(&diff) });
        *last_change = change;
    }
}
