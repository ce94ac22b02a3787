//! Which texts of a conversation the list's search looks through.

use std::borrow::Cow;

use pulldown_cmark::{Event, Tag, TagEnd};
use trajectory_format::{Kind, Origin};

use crate::entry::{Entry, Part};
use crate::prose;

/// How much a match counts, from most to least. `scripts/search.js` has the weights.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Title,
    /// What the user typed.
    Prompt,
    /// Replies, plans, command lines and edited paths.
    Work,
    /// Output, summaries, and all that sub-agents and programs wrote.
    Detail,
}

/// A text that is searched, and that an excerpt is taken from.
pub(super) struct Passage<'a> {
    /// `None` for the title and the facts above the steps.
    pub step: Option<usize>,
    /// What an excerpt says that it is from.
    pub label: &'a str,
    pub field: Field,
    pub text: Cow<'a, str>,
}

impl<'a> Passage<'a> {
    pub fn of_head(field: Field, text: &'a str) -> Self {
        Self { step: None, label: "", field, text: text.into() }
    }

    /// Leaves out thinking, diffs, and what was read from files, the web and other tools.
    pub fn all_of(entry: &'a Entry<'_>, origin: Origin) -> Vec<Self> {
        let field = match (entry.kind, origin) {
            _ if entry.depth > 0 => Field::Detail,
            (Kind::Prompt, Origin::Typed) => Field::Prompt,
            (Kind::Prompt, Origin::Plan) => Field::Work,
            (Kind::Reply | Kind::Plan | Kind::Memory | Kind::Command | Kind::Edit, _) => {
                Field::Work
            }
            _ => Field::Detail,
        };
        let passage = |text| Self { step: Some(entry.number), label: &entry.name, field, text };
        let mut passages = Vec::new();
        if entry.kind != Kind::Plan {
            passages.push(passage(entry.caption().into()));
        }
        for part in &entry.parts {
            passages.push(match (part, entry.kind) {
                (_, Kind::Thinking) => continue,
                (Part::Prose(text), Kind::Prompt) | (Part::Command(text), _) => {
                    passage(text.as_ref().into())
                }
                (Part::Prose(text), _) => passage(without_markup(text).into()),
                (Part::Output(text), Kind::Command | Kind::Error) => {
                    Self { label: "output", field: Field::Detail, ..passage(text.as_ref().into()) }
                }
                (Part::Todos(todos), _) => {
                    let items: Vec<_> = todos.iter().map(|(_, text)| text.as_str()).collect();
                    passage(items.join("\n").into())
                }
                _ => continue,
            });
        }
        passages
    }
}

/// The text of Markdown as a page shows it.
fn without_markup(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len());
    for event in prose::parse(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            Event::End(_) | Event::HardBreak | Event::Start(Tag::List(_)) => {
                text.push('\n');
            }
            _ => {}
        }
    }
    text
}
