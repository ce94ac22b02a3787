//! Writes one conversation's page, a step at a time.

use std::io::{self, Write};

use askama::Template;
use jiff::tz::TimeZone;
use trajectory_format::{Conversation, Kind, Step, TodoState};

use super::{assets, content};
use crate::entry::{Entry, Part};
use crate::marks::{Mark, Tone};
use crate::outline::{Heading, Outline};
use crate::signature::signature;
use crate::text::diff_lines;
use crate::turns::{Turn, Turns};
use crate::words::{count, date_and_time};

/// A longer diff is folded, and so is most of a longer prompt.
const UNFOLDED_LINES: usize = 24;

pub(super) struct PageWriter<'a> {
    out: &'a mut dyn Write,
    outline: Outline<'a>,
    project: &'a str,
    turns: Turns,
    /// How many runs of sub-agents are open.
    depth: u8,
}

#[derive(Template)]
#[template(path = "page-start.html")]
struct PageStart<'a> {
    signature: String,
    list: &'a str,
    outline: &'a Outline<'a>,
}

#[derive(Template)]
#[template(path = "heading.html")]
struct SectionStart<'a> {
    heading: &'a Heading,
}

#[derive(Template)]
#[template(path = "step.html")]
struct StepPart<'a> {
    entry: &'a Entry<'a>,
    project: &'a str,
}

#[derive(Template)]
#[template(path = "page-end.html")]
struct PageEnd<'a> {
    turns: &'a [Turn],
    zone: &'a TimeZone,
}

impl<'a> PageWriter<'a> {
    /// Writes all that stands above the steps. `list` is the name of the list's file.
    pub fn start(
        out: &'a mut dyn Write,
        beginning: &'a Conversation,
        outline: Outline<'a>,
        list: &str,
    ) -> io::Result<Self> {
        PageStart { signature: signature(beginning), list, outline: &outline }.write_into(out)?;
        let project = beginning.project.as_deref().unwrap_or_default();
        Ok(Self { out, outline, project, turns: Turns::default(), depth: 0 })
    }

    pub fn add(&mut self, entry: &Entry<'_>, step: &Step) -> io::Result<()> {
        if let Some(heading) = self.outline.turn_at(step) {
            self.end_section()?;
            SectionStart { heading: &heading }.write_into(self.out)?;
        }
        self.nest(entry.depth)?;
        self.turns.add(entry, step);
        StepPart { entry, project: self.project }.write_into(self.out)
    }

    /// Writes the outline and the script.
    pub fn finish(mut self, zone: &TimeZone) -> io::Result<()> {
        self.end_section()?;
        PageEnd { turns: self.turns.as_slice(), zone }.write_into(self.out)
    }

    fn end_section(&mut self) -> io::Result<()> {
        self.nest(0)?;
        if !self.turns.as_slice().is_empty() {
            self.out.write_all(b"\n</section>")?;
        }
        Ok(())
    }

    /// Opens or closes one fold for each level of sub-agents.
    fn nest(&mut self, depth: u8) -> io::Result<()> {
        for _ in self.depth..depth {
            self.out.write_all(b"\n<details class=\"run\"><summary><b>Sub-agent</b></summary>")?;
        }
        for _ in depth..self.depth {
            self.out.write_all(b"</details>")?;
        }
        self.depth = depth;
        Ok(())
    }
}

impl StepPart<'_> {
    /// The fold around a sub-agent's steps says what they are.
    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.entry.marks.iter().filter(|mark| mark.text != Mark::SUB_AGENT)
    }

    /// The project's folder, where the subject starts with it, and the rest of the subject.
    fn subject(&self) -> (&str, &str) {
        let subject = &self.entry.subject;
        let below = subject.strip_prefix(self.project).filter(|_| !self.project.is_empty());
        let rest = below.and_then(|below| below.strip_prefix(['/', '\\'])).unwrap_or(subject);
        subject.split_at(subject.len() - rest.len())
    }

    /// How many lines an edit adds and removes.
    fn changes(&self) -> Option<(usize, usize)> {
        let [Part::Diff(diff)] = &self.entry.parts[..] else { return None };
        let lines = |wanted| diff_lines(diff).filter(|(tone, _)| *tone == wanted).count();
        Some((lines(Tone::Good), lines(Tone::Bad)))
    }

    /// The item, if the step only adds or ticks one to-do. It then fits on the step's own line.
    fn only_todo(&self) -> Option<&(TodoState, String)> {
        match &self.entry.parts[..] {
            [Part::Todos(todos)] if todos.len() == 1 => todos.first(),
            _ => None,
        }
    }

    fn is_open(&self) -> bool {
        match self.entry.kind {
            Kind::Plan | Kind::Memory | Kind::Error => true,
            Kind::Edit => self.entry.lines().len() <= UNFOLDED_LINES,
            _ => false,
        }
    }
}

/// The start of a prompt, and the rest if there is much of it.
fn split_long(prompt: &str) -> (&str, Option<&str>) {
    let prompt = prompt.trim_end();
    match prompt.match_indices('\n').nth(UNFOLDED_LINES / 2) {
        Some((cut, _)) if prompt.lines().nth(UNFOLDED_LINES).is_some() => {
            (&prompt[..cut], Some(&prompt[cut + 1..]))
        }
        _ => (prompt, None),
    }
}
