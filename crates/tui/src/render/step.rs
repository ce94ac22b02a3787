//! One step as rows. Talk is shown as text; work is a heading with its content folded below it.

use anstyle::Style;
use eddy::{Highlighter, Summary};
use eddy_view::words::{count, date_and_time};
use eddy_view::{Entry, Mark, Part, Tone};
use jiff::tz::TimeZone;
use trajectory_format::Kind;

use super::fold::{Fold, fold};
use super::markdown::markdown;
use super::marked;
use crate::line::Line;
use crate::theme::{self, ACCENT, BAD, BOLD, DIM, ERROR, GOOD, PLAIN};
use crate::worker::Loaded;

/// Deeper runs of sub-agents are not indented further.
const MAX_DEPTH: u8 = 4;

/// How far content stands from its heading.
const INDENT: &str = "  ";

/// What all steps of a conversation are laid out with.
pub struct Setting {
    pub width: usize,
    pub zone: TimeZone,
    /// The conversation's folder, which is left off the paths below it.
    pub folder: Option<String>,
    pub highlighter: Highlighter,
}

/// How much of a step is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Folded,
    /// Folded, but with the lines that hold the searched words.
    Excerpts,
    Whole,
}

pub fn step(Loaded { entry, at, .. }: &Loaded, extent: Extent, setting: &mut Setting) -> Vec<Line> {
    let rail = Line::new(&"│ ".repeat(entry.depth.min(MAX_DEPTH).into()), ACCENT);
    let width = setting.width.saturating_sub(rail.width());
    let mut marks = entry.marks.clone();
    marks.retain(|mark| mark.text != Mark::SUB_AGENT);
    let marks = Line::of_marks(&marks, ", ");

    let mut rows = Vec::new();
    let mut repeats_subject = false;
    match entry.kind {
        Kind::Prompt => {
            let time = at.map(|at| date_and_time(at, &setting.zone)).unwrap_or_default();
            rows.push(prompt_heading(&marks, &time, width));
        }
        Kind::Reply if marks.is_empty() && !entry.parts.is_empty() => {}
        _ => {
            let heading = work_heading(entry, marks, extent == Extent::Whole, width, setting);
            repeats_subject = match extent {
                Extent::Folded => false,
                Extent::Excerpts => heading.highlights() == 0,
                Extent::Whole => true,
            } && !shows_subject(&heading, entry, setting);
            rows.push(heading);
        }
    }
    let kept = kept_when_folded(entry);
    if extent != Extent::Folded || kept != Fold::default() {
        let indent = if entry.is_message() { "" } else { INDENT };
        let room = width.saturating_sub(indent.len());
        let mut content = content(entry, repeats_subject, extent, room, &mut setting.highlighter);
        if extent != Extent::Whole {
            content = fold(content, Fold { excerpts: extent == Extent::Excerpts, ..kept });
        }
        rows.extend(content.iter().map(|row| Line::new(indent, PLAIN).then(row)));
    }
    if rows.is_empty() {
        // Markdown such as a lone definition of a link shows nothing.
        rows.push(Line::new(&entry.text(), PLAIN));
    }
    if rail.is_empty() { rows } else { rows.iter().map(|row| rail.clone().then(row)).collect() }
}

/// A sub-agent that has a conversation of its own.
pub fn sub_agent(summary: &Summary, setting: &mut Setting) -> Line {
    let title = Line::new("↳ ", ACCENT).with(&summary.title, ACCENT);
    let size = Line::new(&count(summary.steps, "step"), DIM);
    marked(title, &mut setting.highlighter).spread(size, setting.width)
}

fn kept_when_folded(entry: &Entry<'_>) -> Fold {
    let head = |head| Fold { head, ..Fold::default() };
    match entry.kind {
        Kind::Reply => head(120),
        Kind::Prompt => head(16),
        Kind::Edit | Kind::Plan => head(12),
        Kind::Error | Kind::Summary | Kind::Memory => head(3),
        // A program sums up last, and may have named the error far above.
        _ if entry.has_failed() => Fold { tail: 4, error: true, ..Fold::default() },
        _ => Fold::default(),
    }
}

fn prompt_heading(marks: &Line, time: &str, width: usize) -> Line {
    let mut heading = Line::new("━━ Prompt ", ACCENT.bold());
    if !time.is_empty() {
        heading = heading.with(time, DIM).with(" ", PLAIN);
    }
    if !marks.is_empty() {
        heading = heading.then(marks).with(" ", PLAIN);
    }
    let rule = "━".repeat(width.saturating_sub(heading.width()));
    heading.with(&rule, ACCENT)
}

fn work_heading(
    entry: &Entry<'_>,
    marks: Line,
    is_unfolded: bool,
    width: usize,
    setting: &mut Setting,
) -> Line {
    let sign = match (entry.parts.is_empty(), is_unfolded) {
        (true, _) => "· ",
        (false, true) => "▾ ",
        (false, false) => "▸ ",
    };
    let name = if entry.kind == Kind::Command { "$" } else { &entry.name };
    let (name_style, subject_style) = match entry.kind {
        _ if entry.has_failed() => (BAD.bold(), PLAIN),
        Kind::Command | Kind::Edit | Kind::Plan if entry.stands => (BOLD, PLAIN),
        _ => (DIM.bold(), DIM),
    };
    let heading = Line::new(sign, DIM).with(name, name_style).with(" ", PLAIN);
    let heading = heading.with(&subject(entry, setting), subject_style);
    let size = size(entry);
    let gap = if size.is_empty() || marks.is_empty() { "" } else { " · " };
    marked(heading, &mut setting.highlighter).spread(size.with(gap, DIM).then(&marks), width)
}

/// What the heading says after the step's kind. Thinking has no subject, so its start stands in.
fn subject(entry: &Entry<'_>, setting: &Setting) -> String {
    if let (Kind::Thinking, [Part::Prose(text)]) = (entry.kind, &entry.parts[..]) {
        let start = &text[..text.floor_char_boundary(4 * setting.width)];
        return eddy_quote::one_line(start).replace("**", "");
    }
    let folder = setting.folder.as_deref().filter(|_| entry.kind != Kind::Command);
    let below =
        folder.and_then(|folder| entry.subject.strip_prefix(folder)?.strip_prefix(['/', '\\']));
    below.unwrap_or(&entry.subject).to_owned()
}

/// How many lines a step has added and removed, or has given back.
fn size(entry: &Entry<'_>) -> Line {
    match entry.parts.last() {
        Some(Part::Diff(diff)) => {
            let lines = |tone| eddy_view::diff_lines(diff).filter(|(own, _)| *own == tone).count();
            Line::new(&format!("+{}", lines(Tone::Good)), GOOD)
                .with(&format!(" -{}", lines(Tone::Bad)), BAD)
        }
        Some(Part::Output(text)) => Line::new(&count(text.trim_end().lines().count(), "line"), DIM),
        _ => Line::default(),
    }
}

/// Whether the heading has had room for the subject as it was written.
fn shows_subject(heading: &Line, entry: &Entry<'_>, setting: &Setting) -> bool {
    let has_lines =
        matches!(entry.parts.first(), Some(Part::Command(line)) if line.trim().contains('\n'));
    !has_lines && heading.text().contains(&subject(entry, setting))
}

/// What stands below the heading.
fn content(
    entry: &Entry<'_>,
    repeats_subject: bool,
    extent: Extent,
    width: usize,
    highlighter: &mut Highlighter,
) -> Vec<Line> {
    let mut rows = Vec::new();
    if repeats_subject && !entry.caption().is_empty() {
        rows.extend(marked(Line::new(entry.caption(), PLAIN), highlighter).wrap(width));
    }
    for part in &entry.parts {
        match part {
            Part::Command(_) if !repeats_subject => {}
            Part::Prose(text) => {
                if !rows.is_empty() {
                    rows.push(Line::default());
                }
                rows.extend(markdown(text, prose_style(entry), width, highlighter));
            }
            _ => {
                let error = match part {
                    Part::Output(text) if entry.has_failed() => eddy_shell::error_line(text),
                    _ => String::new(),
                };
                for (tone, text) in part.lines(entry.kind) {
                    let is_error = !error.is_empty() && is_error_line(&text, &error);
                    let style = if is_error { ERROR } else { theme::of(tone) };
                    let line = marked(Line::new(&text, style), highlighter);
                    if extent == Extent::Whole
                        || is_error
                        || (extent == Extent::Excerpts && line.highlights() > 0)
                    {
                        rows.extend(hanging(&line, width));
                    } else {
                        rows.push(line.cut(width));
                    }
                }
            }
        }
    }
    rows
}

/// `error` has its spaces collapsed, and goes on with the next line after a colon.
fn is_error_line(line: &str, error: &str) -> bool {
    let line = eddy_quote::one_line(line);
    line == error || (line.ends_with(':') && error.starts_with(&line))
}

fn prose_style(entry: &Entry<'_>) -> Style {
    match entry.kind {
        _ if !entry.stands => DIM,
        Kind::Thinking => DIM,
        // What the user has typed stands out; a plan or a program's prompt does not.
        Kind::Prompt if entry.marks.is_empty() => BOLD,
        _ => PLAIN,
    }
}

/// Wraps a line of output or of a diff, so that its later rows do not pass for lines of their own.
fn hanging(line: &Line, width: usize) -> Vec<Line> {
    if line.fits(width) {
        return vec![line.clone()];
    }
    let mut rows = line.wrap(width.saturating_sub(INDENT.len()));
    for row in &mut rows[1..] {
        *row = Line::new("↪ ", DIM).then(row);
    }
    rows
}
