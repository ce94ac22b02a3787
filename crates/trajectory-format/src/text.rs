//! Small steps from stored values to the model's strings.

use std::borrow::Cow;

use serde_json::Value;

use crate::Options;

/// Text with U+FFFD in place of invalid UTF-8.
pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster on valid text.
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// `None` for text that is empty or only white space.
pub(crate) fn filled(text: String) -> Option<String> {
    (!text.trim().is_empty()).then_some(text)
}

/// The first of `texts` that is [`filled`], else the empty string.
pub(crate) fn first_filled(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().find_map(filled).unwrap_or_default()
}

/// The [`filled`] ones of `texts`, with `separator` between them.
pub(crate) fn join(separator: &str, texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().filter_map(filled).collect::<Vec<_>>().join(separator)
}

/// Adds `more` to `text`, starting on a line of its own.
pub(crate) fn push_line(text: &mut String, more: &str) {
    if !text.is_empty() && !text.ends_with('\n') && !more.is_empty() {
        text.push('\n');
    }
    text.push_str(more);
}

/// Moves the string at `key` out of a JSON object. Empty when there is none.
pub(crate) fn take(object: &mut Value, key: &str) -> String {
    match object.get_mut(key) {
        Some(Value::String(text)) => std::mem::take(text),
        _ => String::new(),
    }
}

/// [`take`] for a value that goes by several names.
pub(crate) fn take_any(object: &mut Value, keys: &[&str]) -> String {
    first_filled(keys.iter().map(|key| take(object, key)))
}

/// Moves the value at `key` out of a JSON object. Null when there is none.
pub(crate) fn take_value(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}

/// Moves the items of the array at `key` out of a JSON object.
#[cfg(feature = "devin")]
pub(crate) fn take_items(object: &mut Value, key: &str) -> Vec<Value> {
    match take_value(object, key) {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}

/// The first line that says something, after filtering.
pub(crate) fn first_line(text: &str, options: &Options) -> Option<String> {
    options.apply(text).lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}
