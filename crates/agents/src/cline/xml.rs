//! Calls that the model wrote as XML in its reply, before the extensions used the API's own tools.

use serde_json::{Map, Value};

use crate::logs::tags;

/// Other elements in a reply are only text.
const TOOLS: [&str; 25] = [
    "access_mcp_resource",
    "apply_diff",
    "apply_patch",
    "ask_followup_question",
    "attempt_completion",
    "browser_action",
    "codebase_search",
    "edit_file",
    "execute_command",
    "insert_content",
    "list_code_definition_names",
    "list_files",
    "new_task",
    "plan_mode_respond",
    "read_file",
    "replace_in_file",
    "search_and_replace",
    "search_files",
    "switch_mode",
    "update_todo_list",
    "use_mcp_tool",
    "use_subagents",
    "web_fetch",
    "web_search",
    "write_to_file",
];

/// These may hold their own closing tag, since nothing is escaped.
const FREE_TEXT: [&str; 3] = ["content", "diff", "args"];
/// The most calls that are read from one reply, and the most arguments or files from one call.
pub const MAX_ITEMS: usize = 256;

/// The text before the first call, and the name and the arguments of each call.
pub fn calls(reply: &str) -> (&str, Vec<(&str, Value)>) {
    let (mut said, mut calls, mut rest) = (reply, Vec::new(), reply);
    while calls.len() < MAX_ITEMS
        && let Some((at, name)) = rest.match_indices('<').find_map(|(at, _)| {
            let opens = |name: &str| {
                rest[at + 1..].strip_prefix(name).is_some_and(|it| it.starts_with('>'))
            };
            Some((at, TOOLS.into_iter().find(|name| opens(name))?))
        })
        && let Some((inside, after)) = rest[at + name.len() + 2..].split_once(&format!("</{name}>"))
    {
        if calls.is_empty() {
            said = &reply[..at];
        }
        calls.push((name, arguments(inside)));
        rest = after;
    }
    (said, calls)
}

/// The elements at the start of `text`, as an object of strings.
pub fn arguments(mut text: &str) -> Value {
    let mut fields = Map::new();
    for _ in 0..MAX_ITEMS {
        let Some(name) = tags::opening(text) else { break };
        let Some(rest) = text.trim_start().strip_prefix(&format!("<{name}>")) else { break };
        let end = format!("</{name}>");
        let parts =
            if FREE_TEXT.contains(&name) { rest.rsplit_once(&end) } else { rest.split_once(&end) };
        let Some((value, after)) = parts else { break };
        let value = if FREE_TEXT.contains(&name) {
            value.strip_prefix('\n').unwrap_or(value)
        } else {
            value.trim()
        };
        fields.insert(name.to_owned(), value.into());
        text = after;
    }
    fields.into()
}
