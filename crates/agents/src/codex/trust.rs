//! Whether the user has trusted eddy's hooks. Codex keeps a hash of each trusted hook in
//! `config.toml`, under a key that gives the hook's file, event and position.

use camino::Utf8Path;
use config_edit::Syntax;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::install::approvals::settings;

/// Codex allows no more for this event.
pub const SESSION_END_TIMEOUT_SECONDS: u64 = 3;

/// The events at which Codex does not run eddy's hook, since it is untrusted, changed or disabled.
pub fn held_back(hooks_file: &Utf8Path, config_file: &Utf8Path) -> Vec<String> {
    let (hooks, config) = (settings(hooks_file, Syntax::Json), settings(config_file, Syntax::Toml));
    let states = config["hooks"]["state"].as_object().into_iter().flatten();
    // Codex resolves the links in the path of its folder only where a variable names it.
    let real = hooks_file.canonicalize_utf8().ok();
    let is_this_file = |file: &str| Utf8Path::new(file).canonicalize_utf8().ok() == real;

    let mut events = Vec::new();
    for (event, groups) in hooks["hooks"].as_object().into_iter().flatten() {
        let label = snake_case(event);
        for (group_index, group) in elements(groups) {
            for (index, hook) in elements(&group["hooks"]).filter(|(_, hook)| is_eddys(hook)) {
                let position = format!(":{label}:{group_index}:{index}");
                let hash = hash(&label, &group["matcher"], hook);
                let runs = states.clone().any(|(key, state)| {
                    key.strip_suffix(&position).is_some_and(is_this_file)
                        && state["trusted_hash"] == hash
                        && state["enabled"] != false
                });
                if !runs {
                    events.push(event.clone());
                }
            }
        }
    }
    events
}

fn elements(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// PowerShell's form of the line has the arguments in quotes.
fn is_eddys(hook: &Value) -> bool {
    let line = hook["command"].as_str().unwrap_or_default();
    line.replace('\'', "").contains(" hook --agent codex ")
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The hash covers the hook with its defaults filled in, as compact JSON with sorted keys.
fn hash(event: &str, matcher: &Value, hook: &Value) -> String {
    let mut hook = hook.clone();
    hook["async"] = json!(hook["async"] == true);
    let mut identity = json!({"event_name": event, "hooks": [hook]});
    if matcher.is_string() {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    let digest = Sha256::digest(identity.to_string());
    format!("sha256:{}", String::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))))
}
