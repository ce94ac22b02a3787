//! A line of text that the user types.

use unicode_segmentation::UnicodeSegmentation;

use crate::line::Line;
use crate::screen::{Area, Screen};
use crate::theme::{BOLD, DIM};

/// What is pasted is cut to this many characters.
const MAX_PASTE_CHARS: usize = 4000;

pub enum Edit<'a> {
    Insert(char),
    Paste(&'a str),
    /// A key by its [name](crate::keys::name).
    Key(&'a str),
}

#[derive(Default)]
pub struct Field {
    before_caret: String,
    after_caret: String,
}

impl Field {
    pub fn new(text: &str) -> Self {
        Self { before_caret: eddy_quote::one_line(text), after_caret: String::new() }
    }

    pub fn text(&self) -> String {
        [&*self.before_caret, &self.after_caret].concat()
    }

    /// Returns whether the text has changed.
    pub fn edit(&mut self, edit: Edit<'_>) -> bool {
        let old = self.text();
        let Self { before_caret: before, after_caret: after } = self;
        let previous = before.grapheme_indices(true).next_back().map_or(0, |(at, _)| at);
        let next = after.graphemes(true).next().map_or(0, str::len);
        match edit {
            Edit::Insert(character) => before.push(character),
            Edit::Paste(text) => {
                before.extend(eddy_quote::one_line(text).chars().take(MAX_PASTE_CHARS))
            }
            Edit::Key("Backspace" | "^H") => before.truncate(previous),
            Edit::Key("Delete" | "^D") => after.replace_range(..next, ""),
            Edit::Key("←" | "^B") => after.insert_str(0, &before.split_off(previous)),
            Edit::Key("→" | "^F") => before.extend(after.drain(..next)),
            Edit::Key("^A") => after.insert_str(0, &std::mem::take(before)),
            Edit::Key("^E") => before.push_str(&std::mem::take(after)),
            Edit::Key("^W") => before.truncate(before.trim_end().rfind(' ').map_or(0, |at| at + 1)),
            Edit::Key("^U") => before.clear(),
            Edit::Key("^K") => after.clear(),
            Edit::Key(_) => {}
        }
        self.text() != old
    }

    /// Draws it after `label` in the area's first row. Long text loses its start.
    pub fn draw(&self, screen: &mut Screen, area: Area, label: Line, placeholder: &str) {
        let room = area.width.saturating_sub(label.width() + 1);
        let mut used = 0;
        let hidden = self.before_caret.grapheme_indices(true).rfind(|(_, grapheme)| {
            used += Line::new(grapheme, BOLD).width();
            used > room
        });
        let start = hidden.map_or(0, |(at, grapheme)| at + grapheme.len());
        let line = label.with(&self.before_caret[start..], BOLD);
        screen.caret = Some((area.x + line.width(), area.y));
        let placeholder = if self.text().is_empty() { placeholder } else { "" };
        screen.put(area, 0, line.with(&self.after_caret, BOLD).with(placeholder, DIM));
    }
}
