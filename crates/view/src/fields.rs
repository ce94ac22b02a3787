//! JSON as named texts, so that a text of several lines can be read.

use eddy_quote::{one_line, plain};
use serde_json::Value;

/// Each value after its name. A list or object stays JSON unless it holds a text of several lines;
/// then its members are named like `edits.0.old`. A lone value has an empty name.
pub(crate) fn of(value: &Value) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    if !value.is_null() {
        add(&mut fields, "", value);
    }
    fields
}

/// The fields as lines: `name: value`, with a value of several lines indented below its name.
pub(crate) fn to_text(fields: &[(String, String)]) -> String {
    let field = |(name, value): &(String, String)| match (name.is_empty(), value.contains('\n')) {
        (true, _) => value.clone(),
        (false, true) => format!("{name}:\n  {}", value.replace('\n', "\n  ")),
        (false, false) => format!("{name}: {value}"),
    };
    fields.iter().map(field).collect::<Vec<_>>().join("\n")
}

/// A tool's output as fields, if it is JSON that hides line breaks.
pub(crate) fn unpacked(output: &str) -> Option<String> {
    let value: Value = serde_json::from_str(output).ok()?;
    has_line_break(&value).then(|| to_text(&of(&value)))
}

fn add(fields: &mut Vec<(String, String)>, name: &str, value: &Value) {
    let below = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
    match value {
        Value::Object(members) if name.is_empty() || has_line_break(value) => {
            for (key, member) in members {
                add(fields, &below(key), member);
            }
        }
        Value::Array(items) if has_line_break(value) => {
            for (place, item) in items.iter().enumerate() {
                add(fields, &below(&place.to_string()), item);
            }
        }
        Value::String(text) => fields.push((one_line(name), plain(text).trim_end().to_owned())),
        other => fields.push((one_line(name), plain(&other.to_string()).into_owned())),
    }
}

fn has_line_break(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\n'),
        Value::Array(items) => items.iter().any(has_line_break),
        Value::Object(members) => members.values().any(has_line_break),
        _ => false,
    }
}
