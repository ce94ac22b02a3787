//! Prompts and Markdown, as a page shows them.

use askama::filters::Safe;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, html};

use crate::prose::{parse, with_links};

/// Text as it was typed, with its web addresses as links.
pub(super) fn plain(text: &str) -> Safe<String> {
    render(with_links(text).into_iter())
}

/// Renders Markdown.
pub(super) fn prose(text: &str) -> Safe<String> {
    let events = parse(text).map(|event| match event {
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Event::Start(Tag::Heading { level: below_turn(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below_turn(level))),
        // Alignment would be an inline style, which the page's policy forbids.
        Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
        other => other,
    });
    render(events)
}

fn render<'a>(events: impl Iterator<Item = Event<'a>>) -> Safe<String> {
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    Safe(rendered)
}

fn below_turn(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}
