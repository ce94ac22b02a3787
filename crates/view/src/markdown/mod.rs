//! A conversation as Markdown.

mod contain;

use trajectory_format::{Conversation, Kind};

use self::contain::{code, fenced, literal, prose};
use crate::entry::{Entry, Part};
use crate::outline::{Options, Outline};
use crate::signature::signature;
use crate::text::todo;

/// Longer output is folded.
const UNFOLDED_LINES: usize = 12;

/// The whole conversation. No step's text can reach into the next.
pub fn markdown(conversation: &Conversation, options: &Options) -> String {
    let Outline { title, facts, turns } = Outline::of(conversation, options);
    let facts = facts.iter().map(|(label, value)| format!("- **{label}:** {}", literal(value)));
    let mut blocks = vec![
        format!("<!-- {} -->", signature(conversation)),
        format!("# {}", literal(&title)),
        facts.collect::<Vec<_>>().join("\n"),
    ];
    for turn in turns {
        let time = turn.time.map(|time| format!(" · {time}")).unwrap_or_default();
        blocks.push(format!("## {}{time}", literal(&turn.speaker)));
        for entry in &turn.entries {
            blocks.extend(heading(entry));
            blocks.extend(entry.parts.iter().map(|part| block(part, entry.kind)));
        }
    }
    blocks.join("\n\n") + "\n"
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
        Part::Arguments(json) => fenced(json, "json"),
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
