//! Kiro's tools, which its CLI has named in two ways and its editor in a third.

use serde_json::Value;
use trajectory_format::json::{field, list};
use trajectory_format::{Status, json};

use crate::calls::{Call, DELETE, SHELL, Vocabulary, number_after};
use crate::logs::steps::CallResult;

pub static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["shell", "execute_bash", "execute_cmd", "execute_pwsh"]),
        ("read", &["read", "fs_read", "read_file", "read_files", "list_directory"]),
        ("edit", &["write", "fs_write", "fs_append", "str_replace"]),
        (DELETE, &["delete_file"]),
        ("grep", &["file_search"]),
        ("web_search", &["remote_web_search"]),
    ],
    arguments: &[
        ("path", &["targetFile"]),
        ("cwd", &["working_dir"]),
        ("old_string", &["oldStr"]),
        ("new_string", &["newStr", "text"]),
    ],
    unwrap,
    ..Vocabulary::SHARED
};

/// A read may name several files, and has one result. It is filed under the first.
pub fn reshaped(mut arguments: Value) -> Value {
    let first = list(&arguments["operations"]).first().map(|operation| &operation["path"]);
    if let Some(path) = first.or(list(&arguments["paths"]).first()).cloned()
        && let Value::Object(fields) = &mut arguments
    {
        fields.entry("path").or_insert(path);
    }
    arguments
}

pub fn result(is_error: bool, output: String) -> CallResult {
    let was_stopped =
        output.starts_with("Tool use was cancelled") || output.starts_with("User denied");
    match is_error {
        true if was_stopped => CallResult::new(Status::Canceled, ""),
        true => CallResult::new(Status::Failed, output),
        false => CallResult::new(Status::Done, output),
    }
}

/// The CLI reports a command as JSON, and the editor as text that ends in the exit code.
fn unwrap(call: &Call, result: CallResult) -> CallResult {
    if call.name != SHELL {
        return result;
    }
    if let Ok(report) = json::parse::<Value>(result.output.as_bytes())
        && let Some(status) = report["exit_status"].as_str()
    {
        let code = status.rsplit(' ').next().filter(|_| !status.starts_with("signal"));
        let streams = [field(&report, &["stdout"]).trim_end(), field(&report, &["stderr"])];
        let output = streams.join("\n");
        return CallResult::exited(code.and_then(|it| it.parse().ok()), output.trim_matches('\n'));
    }
    let (output, last_line) = result.output.trim_end().rsplit_once('\n').unwrap_or_default();
    match number_after(last_line, "Exit Code: ") {
        Some(code) => {
            CallResult::exited(Some(code), output.trim_start_matches("Output:\n").trim_end())
        }
        None => result,
    }
}
