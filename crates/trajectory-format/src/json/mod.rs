//! Lenient JSON, in which a fault costs only the character that has it.
//!
//! ```
//! use trajectory_format::json;
//!
//! let text: String = json::parse(b"\"a raw\ttab, half a pair \\ud83d\"")?;
//! assert_eq!(text, "a raw\ttab, half a pair \u{fffd}");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod lazy;
mod scan;

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::lazy::{Unparsed, from_str};
use crate::text::lossy;

/// Deeper arguments are kept as text, so that a conversation's own JSON stays within the 128
/// levels that `serde_json` reads back.
const MAX_ARGUMENT_DEPTH: usize = 64;

/// Parses one JSON value, leniently as in [`repaired`].
///
/// # Errors
///
/// If it is no JSON even so, or does not have the shape of `T`.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    repaired(json, |text| serde_json::from_str(text))
}

/// Calls `parse` with JSON text in which invalid UTF-8 and halves of surrogate pairs have become
/// U+FFFD. If that fails and a string holds raw control characters, calls it again with those
/// escaped.
///
/// # Errors
///
/// What the last call of `parse` returns.
pub fn repaired<T>(
    json: &[u8],
    mut parse: impl FnMut(&str) -> serde_json::Result<T>,
) -> serde_json::Result<T> {
    let text = without_lone_surrogates(lossy(json));
    parse(&text).or_else(|error| match with_controls_escaped(&text) {
        Some(text) => parse(&text),
        None => Err(error),
    })
}

fn without_lone_surrogates(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let mut paired = None;
    for at in surrogate_escapes(&text) {
        let is_high = |at| surrogate(&text, at).is_some_and(|unit| unit < 0xDC00);
        let is_low = |at| surrogate(&text, at).is_some_and(|unit| unit >= 0xDC00);
        if is_high(at) && is_low(at + 6) {
            paired = Some(at + 6);
        } else if paired != Some(at) {
            text.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    text
}

/// Where the escapes of surrogates start.
fn surrogate_escapes(json: &str) -> Vec<usize> {
    memchr::memmem::find_iter(json.as_bytes(), b"\\u")
        .filter(|&at| surrogate(json, at).is_some() && !is_escaped(json.as_bytes(), at))
        .collect()
}

/// Whether a backslash escapes the byte at `at`.
///
/// # Panics
///
/// If `at` is past the end of `json`.
pub fn is_escaped(json: &[u8], at: usize) -> bool {
    json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

fn surrogate(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok().filter(|unit| (0xD800..0xE000).contains(unit))
}

/// `None` when no string has a raw control character.
fn with_controls_escaped(json: &str) -> Option<String> {
    let (mut escaped, mut copied, mut in_string) = (String::new(), 0, false);
    for (at, byte) in json.bytes().enumerate() {
        if byte == b'"' && !is_escaped(json.as_bytes(), at) {
            in_string = !in_string;
        } else if in_string && byte < b' ' {
            escaped.push_str(&json[copied..at]);
            escaped.push_str(&format!("\\u{byte:04x}"));
            copied = at + 1;
        }
    }
    (copied > 0).then(|| escaped + &json[copied..])
}

/// A tool's arguments, which sources store as JSON or as JSON inside a string. Text that is not
/// JSON, or nests more than 64 levels deep, stays text.
pub fn arguments(stored: Value) -> Value {
    let value = match stored {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => parse(text.as_bytes()).unwrap_or(Value::String(text)),
        value => value,
    };
    if depth(&value) > MAX_ARGUMENT_DEPTH { value.to_string().into() } else { value }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The first of these fields that is a string. Tools rename their arguments over time.
pub fn field<'a>(object: &'a Value, names: &[&str]) -> &'a str {
    names.iter().find_map(|name| object[name].as_str()).unwrap_or_default()
}

/// The items of a list. Any other value has none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A time from RFC 3339 text (UTC if it has no offset), or from seconds or milliseconds since
/// 1970, which are told apart by size. Zero means "not set".
pub fn timestamp(value: &Value) -> Option<Timestamp> {
    if let Value::String(text) = value {
        let text = text.trim();
        let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        return text.parse().ok().or_else(in_utc);
    }
    match value.as_i64().or(value.as_f64().map(|number| number as i64))? {
        ..=0 => None,
        seconds @ 1..100_000_000_000 => Timestamp::from_second(seconds).ok(),
        milliseconds => Timestamp::from_millisecond(milliseconds).ok(),
    }
}
