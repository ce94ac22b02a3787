//! Compares the lines of an edit with those of a file or a commit, whatever a formatter did to them.

use foldhash::HashSet;
use trajectory_format::diff;

/// A longer line proves no more than one of this many bytes.
const MAX_LINE_WEIGHT: usize = 40;

/// How many bytes are compared on each side of a line.
const CONTEXT_BYTES: usize = 160;

/// A line that an edit wrote with other line breaks must have so many equal bytes on both sides,
/// or be equal up to the ends of the edit's line.
const REWRAPPED_CONTEXT_BYTES: usize = 12;

/// A line without what formatters change: spaces, quotes, commas and semicolons.
fn essence(line: &str) -> String {
    line.chars().filter(|c| !c.is_whitespace() && !"'\",;\u{feff}".contains(*c)).collect()
}

/// The distinct lines that a diff adds or removes, each with its sign.
#[derive(Default)]
pub(super) struct Changes(HashSet<String>);

impl Changes {
    pub fn of(diff: &str) -> Self {
        let mut changes = Self::default();
        diff::hunks(diff).lines().for_each(|line| changes.add(line));
        changes
    }

    /// Takes in a line of a hunk.
    pub fn add(&mut self, line: &str) {
        if line.starts_with(['+', '-']) && line.contains(char::is_alphanumeric) {
            self.0.insert(essence(line));
        }
    }

    /// How much text they are.
    pub fn weight(&self) -> usize {
        self.0.iter().map(|line| weight(line)).sum()
    }

    /// Whether `commit` holds this edit: a third of what it adds, since later edits rework it; or,
    /// if it adds nothing, of what it removes.
    pub fn is_in(&self, commit: &Self) -> bool {
        let sign = if self.0.iter().any(|line| line.starts_with('+')) { '+' } else { '-' };
        let own = self.0.iter().filter(|line| line.starts_with(sign));
        let shared = own.clone().filter(|line| commit.0.contains(*line));
        let [own, shared]: [usize; 2] =
            [own.map(|line| weight(line)).sum(), shared.map(|line| weight(line)).sum()];
        shared > 0 && 3 * shared >= own
    }

    /// Takes the lines of `edit` out, and returns their weight.
    pub fn remove(&mut self, edit: &Self) -> usize {
        edit.0.iter().filter_map(|line| self.0.take(line)).map(|line| weight(&line)).sum()
    }
}

fn weight(line: &str) -> usize {
    line.len().min(MAX_LINE_WEIGHT)
}

/// A line of a file, and the text around it.
pub(super) struct Surroundings {
    before: String,
    line: String,
    after: String,
}

impl Surroundings {
    pub fn new(lines: &[&str], index: usize) -> Self {
        // Some lines are blank, so more are read than could ever be compared.
        let near = |range: std::ops::Range<usize>| essence(&lines[range].concat());
        Self {
            before: near(index.saturating_sub(CONTEXT_BYTES)..index),
            line: essence(lines[index]),
            after: near(index + 1..lines.len().min(index + CONTEXT_BYTES)),
        }
    }

    /// If the diff adds this line: how many bytes of it and around it are equal there.
    pub fn written_by(&self, diff: &str) -> Option<usize> {
        let hunks = diff::hunks(diff).split("\n@@");
        hunks.filter(|_| !self.line.is_empty()).filter_map(|hunk| self.in_hunk(hunk)).max()
    }

    fn in_hunk(&self, hunk: &str) -> Option<usize> {
        let (mut text, mut added) = (String::new(), Vec::new());
        for line in hunk.lines().skip(1) {
            let Some((sign @ (" " | "+"), rest)) = line.split_at_checked(1) else { continue };
            let start = text.len();
            text += &essence(rest);
            if sign == "+" {
                added.push(start..text.len());
            }
        }
        let found = text.match_indices(&self.line).filter_map(|(start, _)| {
            let end = start + self.line.len();
            let before = equal_bytes(text[..start].bytes().rev(), self.before.bytes().rev());
            let after = equal_bytes(text[end..].bytes(), self.after.bytes());
            let first = added.partition_point(|line| line.end <= start);
            let line = added.get(first).filter(|line| line.start < end)?;
            let is_rewrapped = before
                >= REWRAPPED_CONTEXT_BYTES.min(start.saturating_sub(line.start))
                && after >= REWRAPPED_CONTEXT_BYTES.min(line.end.saturating_sub(end));
            is_rewrapped.then_some(weight(&self.line) + before + after)
        });
        found.max()
    }
}

fn equal_bytes(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take(CONTEXT_BYTES).take_while(|(a, b)| a == b).count()
}
