//! Hiding the places in which configuration keeps secrets. This goes by place alone: pass the
//! result through a secret scanner to catch a key that stands somewhere else.

use super::{Server, Transport};

const MASK: &str = "***";
const SECRET_WORDS: [&str; 7] = ["key", "token", "secret", "pass", "auth", "credential", "header"];

impl Server {
    /// A copy fit to show: without the values of `env` and `headers`, the values of options that
    /// are named like secrets, and the login and query of addresses.
    pub fn masked(&self) -> Self {
        let mut server = self.clone();
        let values = match &mut server.transport {
            Transport::Stdio { args, env, .. } => {
                let mut follows_secret_option = false;
                for arg in args {
                    let is_value = follows_secret_option && !arg.starts_with('-');
                    follows_secret_option =
                        arg.starts_with('-') && !arg.contains('=') && is_secret_name(arg);
                    *arg = if is_value { masked_value(arg) } else { masked_argument(arg) };
                }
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

/// Whether the JSON member `name` of the object `parent` is a place for secrets.
pub fn holds_secret(parent: &str, name: &str) -> bool {
    matches!(parent, "env" | "headers" | "oauth") || is_secret_name(name)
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

fn masked_argument(arg: &str) -> String {
    match arg.split_once('=') {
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
