//! Redaction of JSON values.

use serde_json::Value;

use crate::Redactor;

impl Redactor {
    /// Redacts every string of `value` and returns the number of secrets removed.
    pub fn redact_json(&self, value: &mut Value) -> usize {
        match value {
            Value::String(text) => self.redact_in_place(text),
            Value::Array(items) => items.iter_mut().map(|item| self.redact_json(item)).sum(),
            Value::Object(map) => map.values_mut().map(|item| self.redact_json(item)).sum(),
            _ => 0,
        }
    }
}
