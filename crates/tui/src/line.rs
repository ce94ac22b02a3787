//! One line of styled text, measured in the terminal's columns.

use std::ops::Range;

use anstyle::Style;
use eddy_view::Mark;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::theme::{self, DIM, MATCH, PLAIN};

/// Only lines reach the terminal, and no line holds a control character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    text: String,
    /// Each style, with the byte at which it ends.
    runs: Vec<(usize, Style)>,
}

impl Line {
    pub fn new(text: &str, style: Style) -> Self {
        Self::default().with(text, style)
    }

    /// The marks in their colours, with `separator` between them.
    pub fn of_marks(marks: &[Mark], separator: &str) -> Self {
        let mut line = Self::default();
        for mark in marks {
            if !line.is_empty() {
                line.push(separator, DIM);
            }
            line.push(&mark.text, theme::of(mark.tone));
        }
        line
    }

    /// Adds text. All text comes in here, even what Markdown has decoded from `&#27;`.
    pub fn push(&mut self, text: &str, style: Style) {
        let text = eddy_quote::plain(text);
        if text.contains(['\t', '\n']) {
            self.push_plain(&text.replace('\t', "    ").replace('\n', " "), style);
        } else {
            self.push_plain(&text, style);
        }
    }

    pub fn with(mut self, text: &str, style: Style) -> Self {
        self.push(text, style);
        self
    }

    pub fn then(mut self, other: &Self) -> Self {
        self.append(other, 0..other.text.len());
        self
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn width(&self) -> usize {
        if self.text.is_ascii() {
            return self.text.len();
        }
        self.text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }

    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        let mut start = 0;
        self.runs
            .iter()
            .map(move |&(end, style)| (&self.text[std::mem::replace(&mut start, end)..end], style))
    }

    /// With these bytes shown as matches. The ranges are in order and do not overlap.
    pub fn highlighted(self, ranges: &[Range<usize>]) -> Self {
        if ranges.is_empty() {
            return self;
        }
        let (mut line, mut done) = (Self::default(), 0);
        for range in ranges {
            line.append(&self, done..range.start);
            line.push_plain(&self.text[range.clone()], MATCH);
            done = range.end;
        }
        line.append(&self, done..self.text.len());
        line
    }

    /// With its plain text dimmed, so that the matches stand out.
    pub fn dimmed(mut self) -> Self {
        self.runs.iter_mut().filter(|(_, style)| *style == PLAIN).for_each(|run| run.1 = DIM);
        self
    }

    /// How many matches it shows.
    pub fn highlights(&self) -> usize {
        self.runs.iter().filter(|(_, style)| *style == MATCH).count()
    }

    pub fn has_style(&self, style: Style) -> bool {
        self.runs.iter().any(|(_, own)| *own == style)
    }

    pub fn fits(&self, width: usize) -> bool {
        self.end_within(0, width) == self.text.len()
    }

    /// At most `width` columns, with an ellipsis in place of the rest.
    pub fn cut(self, width: usize) -> Self {
        if self.fits(width) {
            return self;
        }
        let Some(room) = width.checked_sub(1) else { return Self::default() };
        self.slice(0..self.end_within(0, room)).with("…", DIM)
    }

    /// Exactly `width` columns.
    pub fn fit(self, width: usize) -> Self {
        let line = self.cut(width);
        let spaces = " ".repeat(width.saturating_sub(line.width()));
        line.with(&spaces, PLAIN)
    }

    /// This line at the left and `right` at the right of `width` columns. `right` gets half at most.
    pub fn spread(self, right: Self, width: usize) -> Self {
        let right = right.cut(width / 2);
        self.cut(width.saturating_sub(right.width() + 2)).fit(width - right.width()).then(&right)
    }

    /// Rows of at most `width` columns, broken at spaces where there are any.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        let (mut rows, mut start) = (Vec::new(), 0);
        loop {
            let mut end = self.end_within(start, width);
            if end == start {
                // A character that is wider than the row gets a row to itself.
                end += self.text[start..].graphemes(true).next().map_or(0, str::len);
            }
            let (row, rest) = (&self.text[start..end], &self.text[end..]);
            if !rest.is_empty() && !rest.starts_with(' ') {
                // An early space would leave the row mostly empty, as before a long path or Chinese.
                let space = row.rfind(' ').filter(|&space| space > row.len() / 2);
                end = space.map_or(end, |space| start + space);
            }
            rows.push(self.slice(start..end));
            start = self.text.len() - self.text[end..].trim_start_matches(' ').len();
            if start == self.text.len() {
                return rows;
            }
        }
    }

    /// The byte at which `width` columns from `start` end.
    fn end_within(&self, start: usize, width: usize) -> usize {
        let rest = &self.text[start..];
        // No character takes more columns than bytes, and ASCII takes as many.
        if rest.len() <= width {
            return self.text.len();
        }
        if rest.as_bytes()[..rest.len().min(width + 2)].is_ascii() {
            return start + width;
        }
        let mut used = 0;
        let overflow = rest.grapheme_indices(true).find(|(_, grapheme)| {
            used += grapheme.width();
            used > width
        });
        overflow.map_or(self.text.len(), |(at, _)| start + at)
    }

    fn slice(&self, bytes: Range<usize>) -> Self {
        let mut line = Self::default();
        line.append(self, bytes);
        line
    }

    fn append(&mut self, other: &Self, bytes: Range<usize>) {
        let first = other.runs.partition_point(|(end, _)| *end <= bytes.start);
        let mut start = bytes.start;
        for &(end, style) in &other.runs[first..] {
            self.push_plain(&other.text[start..end.min(bytes.end)], style);
            if end >= bytes.end {
                break;
            }
            start = end;
        }
    }

    fn push_plain(&mut self, text: &str, style: Style) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        self.runs.pop_if(|(_, last)| *last == style);
        self.runs.push((self.text.len(), style));
    }
}
