//! Droid's tools, and how it reports their results.

use serde_json::{Value, json};
use trajectory_format::Status;

use crate::calls::{Call, SHELL, Vocabulary, number_after};
use crate::logs::steps::CallResult;

pub static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["Execute"]),
        ("read", &["Read", "LS"]),
        ("create", &["Create"]),
        ("edit", &["Edit", "MultiEdit"]),
        ("apply_patch", &["ApplyPatch"]),
        ("grep", &["Grep", "Glob"]),
        ("web_search", &["WebSearch", "FetchUrl"]),
        ("todo_write", &["TodoWrite"]),
        ("exit_plan_mode", &["ExitSpecMode"]),
        ("question", &["AskUser"]),
    ],
    arguments: &[
        ("path", &["directory_path", "folder"]),
        ("edits", &["changes"]),
        ("question", &["questionnaire"]),
    ],
    unwrap,
    ..Vocabulary::SHARED
};

/// Gives a list of patterns, and a to-do list of numbered lines, the shapes that other agents use.
pub fn reshaped(name: &str, mut arguments: Value) -> Value {
    if name == "Glob"
        && let Some(patterns) = arguments["patterns"].as_array()
    {
        let patterns = Vec::from_iter(patterns.iter().filter_map(Value::as_str));
        arguments["pattern"] = patterns.join(" ").into();
    } else if name == "TodoWrite"
        && let Some(lines) = arguments["todos"].as_str()
    {
        let todos = lines.lines().filter_map(|line| line.split_once('[')?.1.split_once("] "));
        arguments["todos"] =
            todos.map(|(status, text)| json!({"status": status, "content": text})).collect();
    }
    arguments
}

fn unwrap(call: &Call, result: CallResult) -> CallResult {
    let first_line = result.output.lines().next().unwrap_or_default();
    let is_error = result.status == Status::Failed || first_line.starts_with("Error: ");
    let was_stopped = ["cancelled by user", "interrupted by user", "rejected by user"]
        .iter()
        .any(|words| first_line.contains(words));
    if is_error && was_stopped {
        return CallResult::new(Status::Canceled, "");
    }
    if first_line.starts_with(r#"{"success":false"#) {
        return CallResult { status: Status::Failed, ..result };
    }
    if call.name != SHELL {
        return result;
    }
    let whole = result.output.trim_end();
    let (before, last_line) = whole.rsplit_once('\n').unwrap_or(("", whole));
    let at_end = number_after(last_line, "[Process exited with code ");
    let output = if at_end.is_some() { before.trim_end() } else { whole };
    match number_after(first_line, "Command failed (exit code: ").filter(|_| is_error) {
        Some(code) => CallResult::exited(Some(code), output.split_once('\n').unwrap_or_default().1),
        None if at_end.is_some() => CallResult::exited(at_end, output),
        None => result,
    }
}
