//! JSON that is parsed only where it is used, and where a wrong type costs only its own value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use trajectory_format::{builder, json};

/// Declares a struct that borrows from JSON text and whose fields may all be missing.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$attr:meta])* $field:ident $(: $type:ty)?),* $(,)? }) => {
        #[derive(Default, serde::Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        $(#[$meta])*
        $vis struct $name<'a> {
            $($(#[$attr])* $vis $field: $crate::logs::json::record!(@type 'a $($type)?)),*
        }
    };
    (@type $life:lifetime) => { $crate::logs::json::Json<$life> };
    (@type $life:lifetime $type:ty) => { $type };
}
pub(crate) use record;

/// A value that has been checked but not parsed. Empty when it is missing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json::Unparsed::deserialize(json).map(|raw| Self(raw.get()))
    }
}

record! {
    /// A part of a message, as all three model APIs spell it.
    struct Part { text, thought }
}

impl<'a> Json<'a> {
    /// The value in `text`, or a missing one if that is not JSON.
    pub fn new(text: &'a str) -> Self {
        // Strictly, since `text` may be anything, such as JSON with its middle cut out.
        serde_json::from_str::<&RawValue>(text).map_or(Self::default(), |raw| Self(raw.get()))
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// Whether there is a value other than `null`.
    pub fn is_set(self) -> bool {
        !self.0.is_empty() && !self.is_null()
    }

    /// Whether the field is there at all, even if as `null`.
    pub fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_text(self) -> bool {
        self.0.starts_with('"')
    }

    /// This value if it is set, else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    /// The string. Empty for any other type.
    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(text) if memchr::memchr(b'\\', text.as_bytes()).is_some() => {
                json::from_str(self.0).unwrap_or_default()
            }
            text => text.unwrap_or_default().into(),
        }
    }

    /// The string, unless it is empty.
    pub fn string(self) -> Option<String> {
        Some(self.text().into_owned()).filter(|text| !text.is_empty())
    }

    /// A number, quoted or not.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        let digits = self.0.trim_matches('"');
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }

    pub fn count(self) -> u64 {
        self.number().unwrap_or(0)
    }

    /// A price, or 0 for one that is negative or not a number.
    pub fn cost(self) -> f64 {
        self.number().map_or(0.0, builder::cost)
    }

    pub fn time(self) -> Option<Timestamp> {
        self.text().parse().ok().or_else(|| json::timestamp(&self.arguments()))
    }

    /// The list or object as a `T`, or the default if it is none.
    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        match self.0.starts_with(['{', '[']) {
            true => json::from_str(self.0).unwrap_or_default(),
            false => T::default(),
        }
    }

    /// One field of an object. Each call reads the whole object, so a [`record`] suits several.
    pub fn get(self, key: &str) -> Self {
        self.parse::<BTreeMap<String, Self>>().remove(key).unwrap_or_default()
    }

    /// The string, or any other value as its JSON.
    pub fn shown(self) -> Cow<'a, str> {
        if self.is_text() || self.is_null() { self.text() } else { self.0.into() }
    }

    /// The items of a list. Any other value counts as a list of itself.
    pub fn items(self) -> Vec<Self> {
        match self.0.bytes().next() {
            Some(b'[') => self.parse(),
            _ if self.is_set() => vec![self],
            _ => Vec::new(),
        }
    }

    /// The texts of a message, which is a string or a list of parts, without thoughts.
    pub fn texts(self) -> impl Iterator<Item = Cow<'a, str>> {
        let text = |item: Self| match item.is_text() {
            true => Some(item.text()),
            false => Some(item.parse::<Part>())
                .filter(|part| !part.thought.is_true())
                .map(|part| part.text.text()),
        };
        self.items().into_iter().filter_map(text).filter(|text| !text.is_empty())
    }

    /// The [`texts`](Self::texts), each starting a line.
    pub fn joined(self) -> String {
        self.texts().reduce(|all, text| all + "\n" + text).unwrap_or_default().into_owned()
    }

    /// The value as the arguments of a tool.
    pub fn arguments(self) -> Value {
        match json::from_str(self.0) {
            Ok(value) => json::arguments(value),
            _ if self.is_set() => self.0.into(),
            _ => Value::Null,
        }
    }
}
