//! Forgiving reading of JSON Lines, where a fault costs only the line or value that has it.
//!
//! ```
//! use trajectory_format::jsonl;
//!
//! let file = b"\xEF\xBB\xBF{\"n\":1}\r\n\r\n{\"n\":2}\n{\"n\":";
//! let mut rows: Vec<serde_json::Value> = Vec::new();
//! jsonl::for_each_line(&file[..], |line| rows.extend(jsonl::parse(line).ok()))?;
//! assert_eq!(rows.len(), 2);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The longest line that is read, in bytes.
pub const MAX_LINE_BYTES: usize = 64 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Calls `visit` with each line that is not blank, trimmed and without a byte order mark.
///
/// One line is in memory at a time. Returns the number of lines that were skipped for being
/// longer than [`MAX_LINE_BYTES`].
pub fn for_each_line(mut reader: impl BufRead, mut visit: impl FnMut(&[u8])) -> io::Result<usize> {
    let mut line = Vec::new();
    let mut skipped = 0;
    loop {
        line.clear();
        if reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(skipped);
        }
        if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
            skipped += 1;
            continue;
        }
        let content = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        if !content.is_empty() {
            visit(content);
        }
    }
}

/// Parses one JSON value after [`repair`].
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&repair(json))
}

/// JSON text in which invalid UTF-8 and escapes of lone surrogates have become U+FFFD.
///
/// Use it with [`serde_json::from_str`] to parse into a type that borrows.
pub fn repair(json: &[u8]) -> Cow<'_, str> {
    let mut text = crate::text::lossy(json);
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
    let is_escaped =
        |at: usize| json[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
    memchr::memmem::find_iter(json.as_bytes(), b"\\u")
        .filter(|&at| surrogate(json, at).is_some() && !is_escaped(at))
        .collect()
}

fn surrogate(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok().filter(|unit| (0xD800..0xE000).contains(unit))
}

/// A time from RFC 3339 text (UTC if it has no offset) or from a number, as in [`epoch`].
pub fn timestamp(value: &Value) -> Option<Timestamp> {
    match value {
        Value::String(text) => {
            let text = text.trim();
            text.parse()
                .ok()
                .or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
        }
        Value::Number(number) => epoch(number.as_i64().or(number.as_f64().map(|n| n as i64))?),
        _ => None,
    }
}

/// A time from seconds or milliseconds since 1970, told apart by size. Zero means "not set".
pub fn epoch(number: i64) -> Option<Timestamp> {
    match number {
        ..=0 => None,
        1..100_000_000_000 => Timestamp::from_second(number).ok(),
        _ => Timestamp::from_millisecond(number).ok(),
    }
}
