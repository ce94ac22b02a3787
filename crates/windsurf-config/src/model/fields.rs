//! The members of a JSON entry.

use config_edit::Fields;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn present<const N: usize>(fields: [(&str, Option<Value>); N]) -> Fields {
    fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

/// One member of `entry`. The error names it but does not quote it, since it may be a secret.
pub fn field<T: DeserializeOwned>(
    entry: &Value,
    name: &str,
    kind: &str,
) -> Result<Option<T>, String> {
    let mut keys = entry.as_object().ok_or("it must be an object")?.keys();
    match keys.find(|key| key.eq_ignore_ascii_case(name)) {
        Some(key) if entry.get(name).is_none() => Err(format!("`{key}` must be spelled `{name}`")),
        _ => Option::deserialize(&entry[name]).map_err(|_| format!("`{name}` must be {kind}")),
    }
}
