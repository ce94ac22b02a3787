//! Markdown, as a page shows it.

use askama::filters::Safe;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, html};

use crate::prose::{is_safe_link, parse};

/// Renders Markdown. Its HTML becomes text, an image becomes a link, and a link to anything but the
/// web becomes its words.
pub(super) fn prose(text: &str) -> Safe<String> {
    // For each link or image that is open, whether it was written.
    let mut links = Vec::new();
    let events = parse(text).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Html("<p class=\"plain\">".into()),
            Event::End(TagEnd::HtmlBlock) => Event::Html("</p>".into()),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let written = is_safe_link(link_type, &dest_url);
                links.push(written);
                written.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                links.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                Event::Start(Tag::Heading { level: below_turn(level), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below_turn(level))),
            // Alignment would be an inline style, which the page's policy forbids.
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            other => other,
        })
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    Safe(rendered)
}

fn below_turn(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}
