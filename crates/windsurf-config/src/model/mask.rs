//! Hiding the places in which configuration keeps secrets. This goes by place alone: pass the
//! result through a secret scanner to catch a key that stands somewhere else.

use super::{Hook, Server, Transport};
use crate::json::Place;

const MASK: &str = "***";
const SECRET_WORDS: [&str; 7] = ["key", "token", "secret", "pass", "auth", "credential", "header"];

impl Server {
    /// A copy fit to show: without the values of `env` and `headers`, the values of options that
    /// are named like secrets, and the login and query of addresses.
    pub fn masked(&self) -> Self {
        let mut server = self.clone();
        let values = match &mut server.transport {
            Transport::Stdio { args, env, .. } => {
                *args = masked_words(args.iter().map(String::as_str));
                env
            }
            Transport::Remote { url, headers } => {
                *url = masked_url(url);
                headers
            }
        };
        for value in values.values_mut() {
            *value = masked_value(value);
        }
        server
    }
}

impl Hook {
    /// A copy fit to show, with the words of its lines masked like the arguments of a [`Server`].
    pub fn masked(&self) -> Self {
        let mut hook = self.clone();
        for line in hook.command.iter_mut().chain(&mut hook.powershell) {
            *line = masked_words(line.split(' ')).join(" ");
        }
        hook
    }
}

/// The same for any string of a JSON file.
pub fn masked_string(place: Place, value: &str) -> String {
    if matches!(place.parent, "env" | "headers" | "oauth") || is_secret_name(place.name) {
        masked_value(value)
    } else if place.name == "args" {
        masked_argument(place.previous, value)
    } else {
        masked_words(value.split(' ')).join(" ")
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

fn masked_words<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut previous = "";
    words.map(|word| masked_argument(std::mem::replace(&mut previous, word), word)).collect()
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
