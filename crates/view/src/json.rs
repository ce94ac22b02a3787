//! A conversation as JSON.

use std::io::{self, Write};

use serde::Serialize;
use trajectory_format::{Conversation, Usage};

use crate::signature::signature;
use crate::steps::{self, LaterSteps};

#[derive(Serialize)]
struct Document {
    generator: String,
    usage: Usage,
    #[serde(flatten)]
    conversation: Conversation,
}

/// Writes the whole conversation with its total `usage`, a step at a time. It reads back as a
/// [`Conversation`].
pub fn write_json(
    out: &mut dyn Write,
    beginning: &Conversation,
    later: LaterSteps<'_>,
) -> io::Result<()> {
    write_unclosed_json(out, beginning, later)?;
    out.write_all(b"\n}\n")
}

/// Like [`write_json`], but more fields may follow.
pub(crate) fn write_unclosed_json(
    out: &mut dyn Write,
    beginning: &Conversation,
    later: LaterSteps<'_>,
) -> io::Result<()> {
    let mut conversation = beginning.head();
    conversation.title = Some(beginning.heading());
    let document =
        Document { generator: signature(beginning), usage: beginning.usage(), conversation };
    // The calls and the steps are the last fields, so the document is left open before them.
    let head = pretty_json(&document)?;
    write!(out, "{}", head.rsplit_once("\"steps\"").map_or(&*head, |(start, _)| start))?;
    if !beginning.calls.is_empty() {
        write_list(out, "calls", beginning.calls.iter())?;
        write!(out, ",\n  ")?;
    }
    write_list(out, "steps", steps::numbered(beginning, later).map(|(_, step)| step))
}

/// Writes a field of the document, an item at a time.
fn write_list(
    out: &mut dyn Write,
    name: &str,
    items: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    write!(out, "\"{name}\": [")?;
    let mut is_empty = true;
    for item in items {
        let item = pretty_json(&item)?.replace('\n', "\n    ");
        write!(out, "{}\n    {item}", if is_empty { "" } else { "," })?;
        is_empty = false;
    }
    write!(out, "{}]", if is_empty { "" } else { "\n  " })
}

/// Indented JSON that is safe to print.
pub fn pretty_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    if json.is_ascii() {
        return Ok(json);
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            // JSON allows the C1 control characters unescaped, but some terminals obey them.
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}
