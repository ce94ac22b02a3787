//! A conversation as Markdown.

mod contain;

use jiff::tz::TimeZone;
use trajectory_format::{Conversation, Kind, TodoState};

use self::contain::{code, fenced, literal, prose};
use crate::folder::signature;
use crate::outline::{Entry, Outline, Part};

/// Longer output is folded.
const UNFOLDED_LINES: usize = 12;

/// The whole conversation, with times in `zone`. No step's text can reach into the next.
pub fn markdown(conversation: &Conversation, zone: &TimeZone) -> String {
    let Outline { title, facts, turns } = Outline::of(conversation, zone);
    let facts = facts.iter().map(|(label, value)| format!("- **{label}:** {}", literal(value)));
    let mut blocks = vec![
        format!("<!-- {} -->", signature(conversation)),
        format!("# {}", literal(&title)),
        facts.collect::<Vec<_>>().join("\n"),
    ];
    for turn in turns {
        let time = turn.time.map(|time| format!(" · {time}")).unwrap_or_default();
        blocks.push(format!("## {}{time}", turn.speaker));
        for entry in &turn.entries {
            blocks.extend(heading(entry));
            blocks.extend(entry.parts.iter().map(|part| block(part, entry.kind)));
        }
    }
    blocks.join("\n\n") + "\n"
}

fn heading(entry: &Entry<'_>) -> Option<String> {
    let has_label = !entry.is_message() && entry.kind != Kind::Thinking;
    let has_subject = !entry.subject.is_empty() && entry.kind != Kind::Command;
    let words = [
        has_label.then(|| format!("**{}**", entry.label())),
        has_subject.then(|| code(&entry.subject)),
        (!entry.marks.is_empty()).then(|| format!("*({})*", entry.marks.join(", "))),
    ];
    Some(words.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

fn block(part: &Part<'_>, kind: Kind) -> String {
    match part {
        Part::Prose(text) if kind == Kind::Thinking => folded("Thinking", &prose(text)),
        Part::Prose(text) => prose(text),
        Part::Input(language, text) => fenced(text, language),
        Part::Diff(diff) => fenced(diff, "diff"),
        Part::Output(text) => match text.lines().count() {
            ..=UNFOLDED_LINES => fenced(text, "text"),
            lines => folded(&format!("{lines} lines"), &fenced(text, "text")),
        },
        Part::Todos(todos) => {
            let item = |(state, text): &(TodoState, String)| match state {
                TodoState::Pending => format!("- [ ] {}", literal(text)),
                TodoState::InProgress => format!("- [ ] {} *(in progress)*", literal(text)),
                TodoState::Completed => format!("- [x] {}", literal(text)),
            };
            todos.iter().map(item).collect::<Vec<_>>().join("\n")
        }
    }
}

fn folded(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{content}\n\n</details>")
}
