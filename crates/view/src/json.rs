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
    let (title, calls) = (Some(beginning.heading()), beginning.calls.clone());
    let conversation = Conversation { title, calls, ..beginning.head() };
    let document =
        Document { generator: signature(beginning), usage: beginning.usage(), conversation };
    // The steps are the last field, so the document is left open where their list is.
    let without_steps = pretty_json(&document)?;
    out.write_all(without_steps.trim_end_matches([']', '\n', '}']).as_bytes())?;
    for (number, step) in steps::numbered(beginning, later) {
        let step = pretty_json(&step)?.replace('\n', "\n    ");
        write!(out, "{}\n    {step}", if number == 0 { "" } else { "," })?;
    }
    write!(out, "{}]", if beginning.steps.is_empty() { "" } else { "\n  " })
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
