//! A conversation as Markdown.

mod contain;

use std::io::{self, Write};
use std::iter;

use trajectory_format::{Conversation, Kind};

use self::contain::{code, fenced, literal, prose};
use crate::entry::{Entry, Part};
use crate::fields;
use crate::outline::{Options, Outline};
use crate::reader::StepReader;
use crate::signature::signature;
use crate::steps::{self, LaterSteps};
use crate::text::todo;

/// Longer output is folded.
const UNFOLDED_LINES: usize = 12;

/// The whole conversation. No step's text can reach into the next.
pub fn markdown(conversation: &Conversation, options: &Options) -> String {
    let mut bytes = Vec::new();
    write_markdown(&mut bytes, conversation, &mut iter::empty(), options)
        .expect("a vector takes any bytes");
    String::from_utf8(bytes).expect("only text was written")
}

/// Like [`markdown`], a step at a time.
pub fn write_markdown(
    out: &mut dyn Write,
    beginning: &Conversation,
    later: LaterSteps<'_>,
    options: &Options,
) -> io::Result<()> {
    let mut outline = Outline::of(beginning, options);
    write!(out, "<!-- {} -->\n\n# {}\n", signature(beginning), literal(&outline.title))?;
    for (label, value) in &outline.facts {
        write!(out, "\n- **{label}:** {}", literal(value))?;
    }
    let mut reader = StepReader::default();
    for (number, step) in steps::numbered(beginning, later) {
        if let Some(turn) = outline.turn_at(&step) {
            let time = turn.time.map(|time| format!(" · {time}")).unwrap_or_default();
            write!(out, "\n\n## {}{time}", literal(&turn.speaker))?;
        }
        let entry = reader.entry(number, &step);
        let parts = entry.parts.iter().map(|part| block(part, entry.kind));
        for block in heading(&entry).into_iter().chain(parts) {
            write!(out, "\n\n{block}")?;
        }
    }
    writeln!(out)
}

fn heading(entry: &Entry<'_>) -> Option<String> {
    let has_label = !entry.is_message() && entry.kind != Kind::Thinking;
    let words = [
        has_label.then(|| format!("**{}**", literal(&entry.label()))),
        (!entry.caption().is_empty()).then(|| code(entry.caption())),
        (!entry.marks.is_empty()).then(|| format!("*({})*", entry.marks_text())),
    ];
    Some(words.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

fn block(part: &Part<'_>, kind: Kind) -> String {
    match part {
        Part::Prose(text) if kind == Kind::Thinking => folded("Thinking", &prose(text)),
        Part::Prose(text) => prose(text),
        Part::Command(line) => fenced(line, "sh"),
        Part::Fields(fields) => fenced(&fields::to_text(fields), "text"),
        Part::Diff(diff) => fenced(diff, "diff"),
        Part::Output(text) => match text.lines().count() {
            ..=UNFOLDED_LINES => fenced(text, "text"),
            lines => folded(&format!("{lines} lines"), &fenced(text, "text")),
        },
        Part::Todos(todos) => {
            let items =
                todos.iter().map(|(state, text)| format!("- {}", todo(*state, &literal(text))));
            items.collect::<Vec<_>>().join("\n")
        }
    }
}

fn folded(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{content}\n\n</details>")
}
