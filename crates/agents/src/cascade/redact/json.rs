//! JSON inside a string: from what was removed of its values, back to its bytes.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;

use serde_json::Value;

/// The removed parts of each string or number, by its text.
pub(super) type Removed = HashMap<String, Vec<Range<usize>>>;

/// A number, or the inside of a string.
pub(super) struct Literal {
    pub span: Range<usize>,
    pub is_string: bool,
}

/// The object or array that a text is.
pub(super) fn parse(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

/// Compares a value with its redacted form. `compare` gives the removed parts of one text.
pub(super) fn removed(
    before: &Value,
    after: &Value,
    compare: fn(&str, &str) -> Vec<Range<usize>>,
) -> Removed {
    let mut removed = Removed::new();
    let mut pending = vec![(before, Some(after))];
    while let Some((before, after)) = pending.pop() {
        let text = match before {
            _ if Some(before) == after => continue,
            Value::Array(items) => {
                let pairs = items.iter().enumerate();
                pending.extend(pairs.map(|(at, item)| (item, after.and_then(|it| it.get(at)))));
                continue;
            }
            Value::Object(map) => {
                pending.extend(map.iter().map(|(key, it)| (it, after.and_then(|it| it.get(key)))));
                continue;
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        // A value whose key held a secret cannot be found again, so all of it goes.
        let parts = match after.and_then(Value::as_str) {
            Some(redacted) => compare(&text, redacted),
            None => iter::once(0..text.len()).collect(),
        };
        let known = removed.entry(text).or_default();
        if size(&parts) > size(known) {
            *known = parts;
        }
    }
    removed
}

/// Where the removed parts are written in a valid document, in order.
pub(super) fn locate(document: &str, removed: &Removed) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for Literal { span, .. } in literals(document) {
        let text: String = characters(document, span.clone()).map(|(_, it)| it).collect();
        let Some(parts) = removed.get(&text) else { continue };
        let mut at = 0;
        for (written, character) in characters(document, span) {
            let next = parts.partition_point(|part| part.end <= at);
            if parts.get(next).is_some_and(|part| part.contains(&at)) {
                places.push(written);
            }
            at += character.len_utf8();
        }
    }
    places
}

/// The keys, strings and numbers of a valid document.
pub(super) fn literals(document: &str) -> impl Iterator<Item = Literal> {
    let (bytes, mut at) = (document.as_bytes(), 0);
    iter::from_fn(move || {
        at += bytes[at..].iter().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?;
        let is_string = bytes[at] == b'"';
        at += usize::from(is_string);
        let start = at;
        if is_string {
            while bytes[at] != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
        } else {
            at += bytes[at..].iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
        }
        let span = start..at;
        at += usize::from(is_string);
        Some(Literal { span, is_string })
    })
}

/// The characters of a literal, each with the bytes that spell it.
pub(super) fn characters(
    document: &str,
    literal: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut at = literal.start;
    iter::from_fn(move || {
        let rest = &document[at..literal.end];
        let mut character = rest.chars().next()?;
        let size = match rest.as_bytes() {
            // The first half of a surrogate pair.
            [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        };
        if character == '\\' {
            character = serde_json::from_str(&format!("\"{}\"", rest.get(..size)?)).ok()?;
        }
        at += size;
        Some((at - size..at, character))
    })
}

fn size(parts: &[Range<usize>]) -> usize {
    parts.iter().map(Range::len).sum()
}
