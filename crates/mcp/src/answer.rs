//! Builds an answer that fits, counting bytes as the client receives them.

use eddy::{Memory, Summary};
use eddy_view::words;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::error::Refusal;

/// What is left of 4,000 bytes after the JSON-RPC envelope and the frame.
pub(crate) const TEXT_BYTES: usize = 3700 - eddy_quote::FRAME_BYTES;

/// Kept free for the line that says how to page on.
const FOOTER_BYTES: usize = 100;

/// Lines of text. History enters through [`line`] and [`block`].
#[derive(Default)]
pub(crate) struct Answer {
    text: String,
}

impl Answer {
    /// How many more bytes fit.
    pub fn room(&self) -> usize {
        TEXT_BYTES.saturating_sub(FOOTER_BYTES + size(&self.text))
    }

    /// Adds lines, cut where they no longer fit.
    pub fn push(&mut self, lines: &str) {
        self.text += &shortened(lines, self.room().saturating_sub(size("\n")));
        self.text.push('\n');
    }

    /// Adds lines if all of them fit.
    pub fn try_push(&mut self, lines: &str) -> bool {
        let fits = size(lines) + size("\n") <= self.room();
        if fits {
            self.push(lines);
        }
        fits
    }

    /// Ends with as many entries as fit, and at least one. `offset` entries came before them.
    pub fn list(mut self, entries: &[String], offset: usize, more: bool) -> String {
        let mut shown = 0;
        for entry in entries {
            if shown == 0 {
                self.push(entry);
            } else if !self.try_push(entry) {
                break;
            }
            shown += 1;
        }
        if more || shown < entries.len() {
            return self.finish(&format!("More: call again with offset={}.", offset + shown));
        }
        self.finish("")
    }

    pub fn finish(self, footer: &str) -> String {
        eddy_quote::frame(&(self.text + footer))
    }
}

/// A conversation on one line: id, title, agent, date and project.
pub(crate) fn heading(
    memory: &Memory,
    summary: &Summary,
    zone: &TimeZone,
) -> Result<String, Refusal> {
    let project = summary.project.as_deref().map_or("no project".into(), |path| line(path, 160));
    Ok(format!(
        "id={} | {} | {} | {} | {project}",
        id(memory, summary)?,
        line(&summary.title, 120),
        summary.agent,
        date(summary.updated, zone),
    ))
}

pub(crate) fn id(memory: &Memory, summary: &Summary) -> Result<String, Refusal> {
    Ok(line(&memory.archive().short_id(summary)?, 160))
}

/// A [`block`] of a diff's changes, without the unchanged lines around them.
pub(crate) fn changes(diff: &str, bytes: usize) -> String {
    let lines = eddy_view::diff_lines(diff).filter(|(_, line)| !line.starts_with(' '));
    block(&lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n"), bytes)
}

pub(crate) fn date(time: Option<Timestamp>, zone: &TimeZone) -> String {
    time.map_or("undated".to_owned(), |time| words::date(time, zone))
}

/// History on one line of at most `bytes`.
pub(crate) fn line(text: &str, bytes: usize) -> String {
    shortened(&eddy_quote::line(text, bytes + 1), bytes)
}

/// History in at most `bytes`, indented so that it cannot pass for a line of eddy's.
pub(crate) fn block(text: &str, bytes: usize) -> String {
    let text = eddy_quote::plain(text);
    let text = text.trim_end();
    let (lines, taken) = indented_start(text, bytes.saturating_sub(size("…")));
    if taken < text.len() { lines + "…" } else { lines }
}

/// As much of a plain text as fits in `bytes` when indented, and how many of its bytes that is.
pub(crate) fn indented_start(text: &str, bytes: usize) -> (String, usize) {
    const INDENT: &str = "  ";
    let cost = |c| char_size(c) + if c == '\n' { INDENT.len() } else { 0 };
    let start = start_within(text, bytes.saturating_sub(INDENT.len()), cost);
    (INDENT.to_owned() + &start.replace('\n', &format!("\n{INDENT}")), start.len())
}

/// The length of a plain text inside a JSON string.
pub(crate) fn size(text: &str) -> usize {
    text.chars().map(char_size).sum()
}

fn char_size(c: char) -> usize {
    if matches!(c, '"' | '\\' | '\n' | '\t') { 2 } else { c.len_utf8() }
}

fn shortened(text: &str, bytes: usize) -> String {
    if size(text) <= bytes {
        return text.to_owned();
    }
    start_within(text, bytes.saturating_sub(size("…")), char_size).to_owned() + "…"
}

fn start_within(text: &str, bytes: usize, cost: impl Fn(char) -> usize) -> &str {
    let mut spent = 0;
    let end = text.find(|c| {
        spent += cost(c);
        spent > bytes
    });
    &text[..end.unwrap_or(text.len())]
}
