//! Lenient reading of a payload's JSON.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::{Map, Value};

/// Text in UTF-8, or in the encoding that its byte order mark names.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let text = decode(bytes);
    serde_json::from_str(&text).or_else(|error| serde_json::from_str(&mend(&text)).or(Err(error)))
}

/// Escapes the raw control characters in strings, and replaces halves of surrogate pairs.
fn mend(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut in_string = false;
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '\\' if in_string => {
                let (escape_length, is_whole) =
                    match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                        (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, true),
                        (Some(unit), _) => (6, char::from_u32(unit).is_some()),
                        (None, _) => (rest.ceil_char_boundary(2), true),
                    };
                length = escape_length;
                mended.push_str(if is_whole { &rest[..length] } else { "\u{fffd}" });
            }
            '\0'..='\x1f' if in_string => {
                let _ = write!(mended, "\\u{:04x}", u32::from(next));
            }
            _ => {
                in_string ^= next == '"';
                mended.push(next);
            }
        }
        rest = &rest[length..];
    }
    mended
}

/// The value of the `\uXXXX` that `text` starts with.
fn code_unit(text: &str) -> Option<u32> {
    u32::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// An object whose fields are taken one by one. A field of the wrong type counts as missing.
#[derive(Default)]
pub(super) struct Fields(Map<String, Value>);

impl Fields {
    pub(super) fn of(value: Value) -> Self {
        match value {
            Value::Object(map) => Self(map),
            _ => Self::default(),
        }
    }

    pub(super) fn value(&mut self, key: &str) -> Option<Value> {
        self.0.remove(key).filter(|value| !value.is_null())
    }

    pub(super) fn text(&mut self, key: &str) -> Option<String> {
        match self.value(key)? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Text that is not blank, without the space around it.
    pub(super) fn id(&mut self, key: &str) -> Option<String> {
        Some(self.text(key)?.trim().to_owned()).filter(|id| !id.is_empty())
    }

    pub(super) fn flag(&mut self, key: &str) -> Option<bool> {
        self.value(key)?.as_bool()
    }

    pub(super) fn object(&mut self, key: &str) -> Self {
        self.value(key).map(Self::of).unwrap_or_default()
    }

    pub(super) fn objects(&mut self, key: &str) -> Vec<Self> {
        match self.value(key) {
            Some(Value::Array(items)) => items.into_iter().map(Self::of).collect(),
            _ => Vec::new(),
        }
    }
}
