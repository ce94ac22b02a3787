//! The settings as the user writes them, before paths and patterns are checked.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use toml::Value;

/// Ten years: long enough to mean never, and short enough to add to any time.
const MAX_SECONDS: f64 = 315_360_000.0;

/// The fields of [`Settings`], which also name the variables.
pub(super) const KEYS: &[&str] = &[
    "home",
    "windsurf_root",
    "devin_db",
    "folders",
    "agents",
    "exclude",
    "redact",
    "redact_allow",
    "min_serialize_interval",
    "finalizer_quiet_seconds",
    "disable",
    "min_messages",
    "auto_recall",
    "summarizer",
    "summarizer_timeout",
    "model",
];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub home: Option<Strings>,
    pub windsurf_root: Option<Strings>,
    pub devin_db: Option<Strings>,
    pub folders: Option<Folders>,
    pub agents: Option<Strings>,
    pub exclude: Option<Strings>,
    pub redact: Option<Strings>,
    pub redact_allow: Option<Strings>,
    pub min_serialize_interval: Option<Seconds>,
    pub finalizer_quiet_seconds: Option<Seconds>,
    pub disable: Option<Switch>,
    pub min_messages: Option<Count>,
    pub auto_recall: Option<Switch>,
    pub summarizer: Option<Strings>,
    pub summarizer_timeout: Option<Seconds>,
    pub model: Option<Strings>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
pub(super) enum Strings {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a table of agents, each with a path or a list of paths")]
pub(super) enum Folders {
    Table(BTreeMap<String, Strings>),
    /// As in a variable: `claude=~/one,codex=~/two`.
    Pairs(String),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Switch(pub bool);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Seconds(pub Duration);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Count(pub u32);

impl Strings {
    /// An empty string is an empty list.
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) if text.is_empty() => &[],
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(items) => items,
        }
    }
}

impl TryFrom<Value> for Switch {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match scalar(value).to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(Self(true)),
            "0" | "false" | "no" | "off" => Ok(Self(false)),
            _ => Err("true or false"),
        }
    }
}

impl TryFrom<Value> for Seconds {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match scalar(value).parse::<f64>() {
            Ok(seconds @ 0.0..) => Ok(Self(Duration::from_secs_f64(seconds.min(MAX_SECONDS)))),
            _ => Err("a number of seconds, 0 or more"),
        }
    }
}

impl TryFrom<Value> for Count {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        scalar(value).parse().map(Self).map_err(|_| "a whole number, 0 or more")
    }
}

/// A single value as text, because a variable is always text and `"300"` means `300`.
fn scalar(value: Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Boolean(switch) => switch.to_string(),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_are_the_fields() {
        let error = toml::from_str::<Settings>("other = 1").err().unwrap();
        let fields: Vec<_> = error.message().split('`').skip(3).step_by(2).collect();
        assert_eq!(fields, KEYS);
    }
}
