//! Redaction of JSON values, where keys and neighbours say what a string is.

use std::collections::HashMap;
use std::mem;

use serde_json::{Map, Value};

use crate::finding::Finding;
use crate::judge::{self, Class, Name, Place};
use crate::redactor::{ROUNDS, Redactor};
use crate::text::{Text, WordSet};
use crate::{marker, rules};

static NAME_KEYS: WordSet = WordSet::new("name key header variable parameterkey field label");
static VALUE_KEYS: WordSet = WordSet::new("value values parametervalue default text data");

/// What the surroundings say about a value.
#[derive(Clone, Copy)]
enum Context {
    None,
    Named(Name),
    /// Typed into a field of which nothing is known.
    Typed,
    /// Every string below is secret, as in the data of a Kubernetes secret.
    Secret,
}

impl Context {
    fn of(name: &str) -> Self {
        named(name).map_or(Self::None, Self::Named)
    }

    fn is_password(self) -> bool {
        matches!(self, Self::Named(name) if name.class == Class::Password)
    }

    fn secrets_in(self, text: &str) -> Vec<Finding> {
        match self {
            Self::Named(name) => rules::find_in_field(name, text),
            Self::Secret if judge::is_secret(Class::Secret, Place::Certain, text.as_bytes()) => {
                vec![Finding { span: 0..text.len(), kind: Class::Secret.kind() }]
            }
            Self::Typed if judge::is_secret(Class::Password, Place::Stray, text.as_bytes()) => {
                vec![Finding { span: 0..text.len(), kind: Class::Password.kind() }]
            }
            _ => Vec::new(),
        }
    }
}

/// One walk over a JSON value.
pub(crate) struct Walk<'f> {
    /// Finds what to remove from a string, given the secrets that its context shows.
    pub find: &'f dyn Fn(&str, Vec<Finding>) -> Vec<Finding>,
    /// Whether keys and neighbours are read. Without them each string and number stands alone.
    pub reads_context: bool,
}

impl Walk<'_> {
    /// Redacts every string and key of `value`, and returns the number of secrets removed.
    pub(crate) fn redact(&self, value: &mut Value) -> usize {
        let mut total = 0;
        let mut pending = vec![(value, Context::None)];
        while let Some((value, context)) = pending.pop() {
            match value {
                Value::String(text) => total += self.redact_string(text, context.secrets_in(text)),
                Value::Number(number) if context.is_password() || !self.reads_context => {
                    let digits = number.to_string();
                    let found = (self.find)(&digits, context.secrets_in(&digits));
                    if !found.is_empty() {
                        *value = marker::replace(&digits, &found).into();
                        total += 1;
                    }
                }
                Value::Array(items) => {
                    if self.reads_context && items.iter().all(Value::is_string) {
                        total += self.redact_strings(items, context);
                    } else {
                        pending.extend(items.iter_mut().map(|item| (item, context)));
                    }
                }
                Value::Object(map) => {
                    let mut contexts = if self.reads_context {
                        contexts(map, context)
                    } else {
                        vec![Context::None; map.len()]
                    };
                    total += self.redact_keys(map, &mut contexts);
                    pending.extend(map.values_mut().zip(contexts));
                }
                _ => {}
            }
        }
        total
    }

    fn redact_string(&self, text: &mut String, shown: Vec<Finding>) -> usize {
        let found = (self.find)(text, shown);
        marker::replace_in(text, &found)
    }

    /// Renames the keys that hold secrets, and keeps `contexts` in the order of the map.
    fn redact_keys(&self, map: &mut Map<String, Value>, contexts: &mut Vec<Context>) -> usize {
        if map.keys().all(|key| (self.find)(key, Vec::new()).is_empty()) {
            return 0;
        }
        let (mut total, mut by_key) = (0, HashMap::new());
        for (((mut key, value), context), place) in
            mem::take(map).into_iter().zip(&*contexts).zip(1..)
        {
            total += self.redact_string(&mut key, Vec::new());
            while map.contains_key(&key) {
                key = format!("{key} ({place})");
            }
            by_key.insert(key.clone(), *context);
            map.insert(key, value);
        }
        *contexts = map.keys().map(|key| by_key[key]).collect();
        total
    }

    /// Redacts strings together and each alone, until neither finds more.
    fn redact_strings(&self, items: &mut [Value], context: Context) -> usize {
        let round = |_| {
            let mut found = self.redact_together(items);
            for item in &mut *items {
                if let Value::String(text) = item {
                    found += self.redact_string(text, context.secrets_in(text));
                }
            }
            (found > 0).then_some(found)
        };
        (0..ROUNDS).map_while(round).sum()
    }

    /// Reads an array of strings as the one text it was split from: a command, a pair or lines.
    fn redact_together(&self, items: &mut [Value]) -> usize {
        let parts: Vec<_> = items.iter().filter_map(Value::as_str).collect();
        let (separator, quote) = match parts[..] {
            [] | [_] => return 0,
            _ if parts.iter().any(|part| part.contains("PRIVATE KEY")) => ("\n", ""),
            [name, _] if !name.starts_with('-') && named(name).is_some() => (", ", "\""),
            _ => (" ", ""),
        };
        let (mut joined, mut spans) = (String::new(), Vec::new());
        for part in parts {
            let quote = if separator == " " && part.contains(' ') { "'" } else { quote };
            let start = joined.len() + quote.len();
            spans.push(start..start + part.len());
            joined.extend([quote, part, quote, separator]);
        }
        let found = Redactor::new().find(&joined);
        let mut total = 0;
        for (item, part) in items.iter_mut().zip(spans) {
            let from = found.partition_point(|finding| finding.span.end <= part.start);
            let inside = found[from..].iter().take_while(|finding| finding.span.start < part.end);
            let clip = |at: usize| at.clamp(part.start, part.end) - part.start;
            let shown: Vec<_> = inside
                .map(|Finding { span, kind }| Finding {
                    span: clip(span.start)..clip(span.end),
                    kind,
                })
                .collect();
            if let (Value::String(text), false) = (item, shown.is_empty()) {
                total += self.redact_string(text, shown);
            }
        }
        total
    }
}

/// The context of each value of `map`, in the map's order.
fn contexts(map: &Map<String, Value>, outer: Context) -> Vec<Context> {
    let names = map.iter().filter(|(key, _)| NAME_KEYS.has(key.as_bytes()));
    let mut names = names.filter_map(|(_, name)| named(name.as_str()?));
    let paired = names.next().map_or(outer, Context::Named);
    // A browser tool says in one argument which field it fills, and in another with what.
    let labels = map.iter().filter(|(key, _)| rules::FIELD_KEYS.has(key.as_bytes()));
    let field = || labels.clone().find_map(|(_, label)| field_named(label.as_str()?));
    let is_unlabelled = || {
        let has_reference = map.keys().any(|key| rules::REFERENCE_KEYS.has(key.as_bytes()));
        labels.clone().next().is_none()
            && (has_reference || map.get("action").is_some_and(|action| action == "type"))
    };
    let is_kubernetes_secret = map.get("kind").is_some_and(|kind| kind == "Secret");
    let is_jwk = map.contains_key("kty");
    let context = |key: &String| match key.as_bytes() {
        _ if matches!(outer, Context::Secret) => outer,
        b"data" | b"stringData" if is_kubernetes_secret => Context::Secret,
        key if is_jwk && rules::is_private_member(key) => Context::Secret,
        key if rules::TYPED_KEYS.has(key)
            && let Some(name) = field() =>
        {
            Context::Named(name)
        }
        key if rules::TYPED_KEYS.has(key) && is_unlabelled() => Context::Typed,
        key if VALUE_KEYS.has(key) => paired,
        _ => Context::of(key),
    };
    map.keys().map(context).collect()
}

fn field_named(label: &str) -> Option<Name> {
    Name::of_field(label.as_bytes().ahead(0, 200)).filter(|_| !label.contains(marker::OPENING))
}

/// The kind in a marker names no secret.
fn named(name: &str) -> Option<Name> {
    Name::read(name.as_bytes()).filter(|_| !name.contains(marker::OPENING))
}
