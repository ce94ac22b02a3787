//! How the Markdown in history is read, and which of its links are followed.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream};

/// How far on each side of a backslash the word around it is looked at.
const WORD_BYTES: usize = 200;

/// Reads Markdown as a chat means it, where that differs from CommonMark.
///
/// A line break stays one, a bare web address is a link, and `__init__.py`, `src/*/a/*.rs` and
/// `C:\.config` keep their characters. HTML becomes text, an image becomes a link, and a link to
/// anything but the web becomes its words.
pub fn parse(text: &str) -> impl Iterator<Item = Event<'_>> {
    let mut takes_links = true;
    TextMergeStream::new(as_typed(text).into_iter()).flat_map(move |event| {
        match &event {
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => takes_links = false,
            Event::End(TagEnd::Link | TagEnd::CodeBlock) => takes_links = true,
            Event::Text(text) if takes_links && text.contains("://") => return with_links(text),
            _ => {}
        }
        vec![event]
    })
}

/// Reads Markdown as other programs will.
pub(crate) fn commonmark(text: &str) -> Parser<'_> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, extensions)
}

/// Only a web or mail address stays a link.
pub(crate) fn is_safe_link(kind: LinkType, address: &str) -> bool {
    let starts = |scheme: &str| {
        address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    kind == LinkType::Email || ["https://", "http://", "mailto:"].into_iter().any(starts)
}

/// Plain text, with a link for each web address in it.
pub(crate) fn with_links(text: &str) -> Vec<Event<'static>> {
    let mut finder = LinkFinder::new();
    // Chinese and Japanese go on after an address without a space.
    finder.kinds(&[LinkKind::Url]).url_can_be_iri(false);
    let mut events = Vec::new();
    for span in finder.spans(text) {
        let words = CowStr::from(span.as_str().to_owned());
        if span.kind().is_some() && is_safe_link(LinkType::Autolink, &words) {
            let (link_type, title, id) = (LinkType::Autolink, "".into(), "".into());
            let link = Tag::Link { link_type, dest_url: words.clone(), title, id };
            events.extend([Event::Start(link), Event::Text(words), Event::End(TagEnd::Link)]);
        } else {
            events.push(Event::Text(words));
        }
    }
    events
}

/// The events of `text`, with the characters put back that were not meant as markup.
fn as_typed(text: &str) -> Vec<Event<'_>> {
    let mut events = Vec::new();
    // For each link or image that is open, whether it was kept.
    let mut links = Vec::new();
    let mut end_of_last_text = 0;
    for (event, span) in commonmark(text).into_offset_iter() {
        match event {
            Event::Text(words) => {
                // The parser passes over the backslash of an escape.
                let is_escaped =
                    span.start > end_of_last_text && text[..span.start].ends_with('\\');
                if is_escaped && is_in_path(text, span.start - 1) {
                    events.push(Event::Text("\\".into()));
                }
                end_of_last_text = span.end;
                events.push(Event::Text(words));
            }
            Event::SoftBreak | Event::HardBreak => {
                if text[span].starts_with('\\') {
                    events.push(Event::Text("\\".into()));
                }
                events.push(Event::HardBreak);
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                events.push(literal_delimiter(text, span, 1).unwrap_or(event));
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                events.push(literal_delimiter(text, span, 2).unwrap_or(event));
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !text[span.clone()].starts_with("~~") =>
            {
                events.push(Event::Text("~".into()));
            }
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => {
                events.pop_if(|last| *last == Event::HardBreak);
                events.push(Event::End(TagEnd::Paragraph));
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                for line in html.split_inclusive('\n') {
                    events.push(Event::Text(line.trim_end_matches('\n').to_owned().into()));
                    if line.ends_with('\n') {
                        events.push(Event::HardBreak);
                    }
                }
            }
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_kept = is_safe_link(link_type, &dest_url) && !links.contains(&true);
                links.push(is_kept);
                if is_kept {
                    events.push(Event::Start(Tag::Link { link_type, dest_url, title, id }));
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if links.pop() == Some(true) {
                    events.push(Event::End(TagEnd::Link));
                }
            }
            other => events.push(other),
        }
    }
    events
}

/// The delimiter of the emphasis at `span` as text, if it is part of a name, a glob or a product.
fn literal_delimiter(text: &str, span: Range<usize>, width: usize) -> Option<Event<'_>> {
    let (before, source) = (&text[..span.start], &text[span]);
    let (delimiter, inside) = (source.get(..width)?, source.get(width..source.len() - width)?);
    let is_literal = if delimiter.starts_with('_') {
        let is_one_word = !inside.contains(char::is_whitespace);
        is_one_word && (width == 2 || before.ends_with(['_', '/', '\\']))
    } else {
        let is_glob = inside.ends_with('/') && (inside.starts_with('/') || before.ends_with('/'));
        is_glob || (width == 1 && before.ends_with(|c: char| c.is_ascii_alphanumeric()))
    };
    is_literal.then(|| Event::Text(delimiter.into()))
}

/// Whether the backslash at `place` parts the folders of a path, and so escapes nothing.
fn is_in_path(text: &str, place: usize) -> bool {
    let before = &text[text.ceil_char_boundary(place.saturating_sub(WORD_BYTES))..place];
    let after = &text[place..text.floor_char_boundary(place + WORD_BYTES)];
    let before = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let after = after.split(char::is_whitespace).next().unwrap_or_default();
    let word = format!("{before}{after}");
    // Nobody escapes a letter, one of two underscores, or a full stop that follows no number.
    let is_needless = word.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric))
        || after.starts_with("\\__")
        || (after.starts_with("\\.") && !before.ends_with(|c: char| c.is_ascii_digit()));
    is_needless || word.contains(":\\")
}
