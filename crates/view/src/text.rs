//! A step as lines of text, for a terminal or a model.

use std::borrow::Cow;

use trajectory_format::{Kind, TodoState, diff};

use crate::entry::{Entry, Part};
use crate::fields;
use crate::marks::{Mark, Tone};

impl Entry<'_> {
    /// The content line by line, each with how it should stand out.
    pub fn lines(&self) -> Vec<(Tone, Cow<'_, str>)> {
        self.parts.iter().flat_map(|part| part.lines(self.kind)).collect()
    }

    /// The content as one text.
    pub fn text(&self) -> String {
        self.lines().into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// The marks, with commas between them.
    pub fn marks_text(&self) -> String {
        self.marks.iter().map(|mark| &*mark.text).collect::<Vec<_>>().join(", ")
    }
}

impl Part<'_> {
    /// This part of a step of `kind` line by line, each with how it should stand out.
    pub fn lines(&self, kind: Kind) -> Vec<(Tone, Cow<'_, str>)> {
        fn block(text: &str, tone: Tone) -> Vec<(Tone, Cow<'_, str>)> {
            text.trim_end().lines().map(|line| (tone, line.into())).collect()
        }
        match self {
            Self::Prose(text) if kind == Kind::Thinking => block(text, Tone::Quiet),
            Self::Output(text) if kind != Kind::Error => block(text, Tone::Quiet),
            Self::Prose(text) | Self::Output(text) => block(text, Tone::Plain),
            Self::Command(line) => {
                let mut lines = block(line, Tone::Plain);
                lines[0].1.to_mut().insert_str(0, "$ ");
                lines
            }
            Self::Fields(fields) => {
                let text = fields::to_text(fields);
                text.lines().map(|line| (Tone::Plain, line.to_owned().into())).collect()
            }
            Self::Diff(diff) => diff_lines(diff).map(|(tone, line)| (tone, line.into())).collect(),
            Self::Todos(todos) => {
                todos.iter().map(|(state, text)| (Tone::Plain, todo(*state, text).into())).collect()
            }
        }
    }
}

impl Tone {
    /// How a line of a unified diff should stand out.
    pub fn of_diff_line(line: &str) -> Self {
        match line.as_bytes().first() {
            Some(b'+') => Self::Good,
            Some(b'-') => Self::Bad,
            Some(b'@') => Self::Quiet,
            _ => Self::Plain,
        }
    }
}

/// The lines of a unified diff after its header.
pub fn diff_lines(diff: &str) -> impl Iterator<Item = (Tone, &str)> {
    diff::hunks(diff).lines().map(|line| (Tone::of_diff_line(line), line))
}

/// A to-do after its box.
pub(crate) fn todo(state: TodoState, text: &str) -> String {
    let tick = if state == TodoState::Completed { 'x' } else { ' ' };
    match Mark::of_todo(state) {
        Some(mark) => format!("[{tick}] {text} ({mark})"),
        None => format!("[{tick}] {text}"),
    }
}
