//! Writes any text into a Markdown document so that it stays in its place.

use std::collections::BTreeSet;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use crate::prose::{commonmark, is_safe_link};

/// Escaping one thing can bring another to light. Text that needs more rounds is fenced.
const ROUNDS: usize = 4;

/// Stands after a text to show whether a block of it is left open.
const PROBE: &str = "\n\n# end";

/// A code block whose fence is longer than any in the text.
pub(super) fn fenced(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// A code span, of text on one line.
pub(super) fn code(text: &str) -> String {
    let longest = longest_backticks(text);
    let (ticks, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// Text on one line, in which nothing is markup.
pub(super) fn literal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>&#~$|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Markdown as it was written, but with its fences closed, and with HTML, images, link definitions
/// and links to anything but the web or a file shown as text.
pub(super) fn prose(original: &str) -> String {
    let mut text = original.trim_end().trim_start_matches('\n').to_owned();
    // It would continue a list that the step before ends with, and be read otherwise there.
    if text.starts_with([' ', '\t']) {
        text.insert_str(0, "&nbsp;\n\n");
    }
    for _ in 0..ROUNDS {
        let Hazards { escapes, open_fence } = Hazards::of(&text);
        if !escapes.is_empty() {
            let cuts: Vec<_> = [0].into_iter().chain(escapes).chain([text.len()]).collect();
            text = cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect::<Vec<_>>().join("\\");
        } else if let Some(fence) = open_fence {
            text = format!("{text}\n{fence}");
        } else {
            return text;
        }
    }
    fenced(original, "text")
}

#[derive(Default)]
struct Hazards {
    /// The places that need a backslash.
    escapes: BTreeSet<usize>,
    open_fence: Option<String>,
}

impl Hazards {
    fn of(text: &str) -> Self {
        let probed = format!("{text}{PROBE}");
        let parser = commonmark(&probed);
        let definitions = parser.reference_definitions().iter();
        let mut found = Self::default();
        found.escapes.extend(definitions.map(|(_, definition)| definition.span.start));
        for (event, span) in parser.into_offset_iter() {
            let source = &probed[span.clone()];
            match event {
                Event::Html(_) | Event::InlineHtml(_) => {
                    let tags = source.match_indices('<').take(1);
                    found.escapes.extend(tags.map(|(at, _)| span.start + at));
                }
                Event::Start(Tag::Image { .. }) => drop(found.escapes.insert(span.start)),
                Event::Start(Tag::Link { link_type, dest_url, .. })
                    if !is_safe_link(link_type, &dest_url) && !names_a_file(&dest_url) =>
                {
                    found.escapes.insert(span.start);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                    if span.end == probed.len() =>
                {
                    let opening = source.trim_start().chars();
                    let mark = opening.clone().next();
                    found.open_fence = Some(opening.take_while(|&c| Some(c) == mark).collect());
                }
                _ => {}
            }
        }
        found.escapes.retain(|&place| place < text.len());
        found
    }
}

/// A path, or one of the two ways in which Cascade links to a file.
fn names_a_file(address: &str) -> bool {
    let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
    !has_scheme || address.starts_with("file:///") || address.starts_with("cci:")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
