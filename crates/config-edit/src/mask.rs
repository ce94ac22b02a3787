//! Hiding the places in which configuration keeps secrets. This goes by place alone: pass the
//! result through a secret scanner to catch a key that stands somewhere else.

use serde_json::Value;

const MASK: &str = "***";
const SECRET_WORDS: [&str; 7] = ["key", "token", "secret", "pass", "auth", "credential", "header"];

/// Where a string stands.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place<'a> {
    /// The name of the object around its member.
    pub parent: &'a str,
    /// The name of its member.
    pub name: &'a str,
    /// In a list, the string before it.
    pub previous: &'a str,
}

/// The value of a member called `name`, fit to show: without the values of `env` and `headers`,
/// the values of keys and options that are named like secrets, and the login and query of addresses.
pub fn json(name: &str, value: &Value) -> Value {
    json_at(Place { name, ..Place::default() }, value)
}

fn json_at<'a>(mut place: Place<'a>, value: &'a Value) -> Value {
    match value {
        Value::String(text) => string(place, text).into(),
        Value::Array(elements) => {
            let element = |element: &'a Value| {
                let masked = json_at(place, element);
                place.previous = element.as_str().unwrap_or_default();
                masked
            };
            elements.iter().map(element).collect()
        }
        Value::Object(members) => {
            let inside = |name| Place { parent: place.name, name, previous: "" };
            members.iter().map(|(name, one)| (name, json_at(inside(name), one))).collect()
        }
        _ => value.clone(),
    }
}

/// A command line or an address, fit to show.
pub fn line(text: &str) -> String {
    let mut previous = "";
    let masked = |word| masked_argument(std::mem::replace(&mut previous, word), word);
    text.split(' ').map(masked).collect::<Vec<_>>().join(" ")
}

pub(crate) fn string(place: Place, value: &str) -> String {
    let is_private = matches!(place.parent, "env" | "environment" | "oauth");
    if is_private || place.parent.ends_with("headers") || is_secret_name(place.name) {
        masked_value(value)
    } else if place.name == "args" || (place.name == "command" && !place.previous.is_empty()) {
        masked_argument(place.previous, value)
    } else {
        line(value)
    }
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// A lone reference says where the secret is, not what it is.
fn masked_value(value: &str) -> String {
    let reference = value.strip_prefix("${env:").or_else(|| value.strip_prefix("${file:"));
    let is_reference =
        reference.and_then(|rest| rest.split_once('}')).is_some_and(|r| r.1.is_empty());
    if value.is_empty() || is_reference { value } else { MASK }.to_owned()
}

fn masked_argument(previous: &str, arg: &str) -> String {
    let is_option = previous.starts_with('-') && !previous.contains('=');
    match arg.split_once('=') {
        _ if is_option && is_secret_name(previous) && !arg.starts_with('-') => masked_value(arg),
        Some((name, value)) if !name.contains("://") && is_secret_name(name) => {
            format!("{name}={}", masked_value(value))
        }
        _ if arg.contains("://") => masked_url(arg),
        _ => arg.to_owned(),
    }
}

fn masked_url(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (login, rest) = rest.rsplit_once('@').map_or(("", rest), |(_, host)| ("***@", host));
    let (place, query) = rest.split_once('?').map_or((rest, ""), |(place, _)| (place, "?***"));
    // Some hosted servers put the key in the path.
    let is_key = |part: &str| {
        part.len() >= 20
            && !part.contains(['.', '$'])
            && part.contains(|c: char| c.is_ascii_digit())
    };
    let parts: Vec<_> =
        place.split('/').map(|part| if is_key(part) { MASK } else { part }).collect();
    format!("{scheme}://{login}{}{query}", parts.join("/"))
}
