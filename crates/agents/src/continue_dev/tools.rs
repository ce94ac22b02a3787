//! Continue's tools. The extension and the CLI each have their own.

use trajectory_format::Status;

use crate::calls::{Call, SHELL, Vocabulary, number_after};
use crate::logs::steps::CallResult;

pub static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["Bash", "run_terminal_command"]),
        ("read", &["Read", "List", "read_file", "read_file_range", "ls"]),
        ("create", &["create_new_file"]),
        (
            "edit",
            &[
                "Write",
                "Edit",
                "MultiEdit",
                "edit_existing_file",
                "single_find_and_replace",
                "multi_edit",
            ],
        ),
        ("grep", &["Search", "grep_search", "file_glob_search", "codebase"]),
        ("web_search", &["Fetch", "fetch_url_content", "search_web"]),
        ("todo_write", &["Checklist"]),
        ("question", &["AskQuestion"]),
    ],
    arguments: &[
        ("path", &["filepath", "dirpath", "dirPath"]),
        ("content", &["contents", "changes"]),
        ("todos", &["checklist"]),
    ],
    unwrap,
    ..Vocabulary::SHARED
};

/// The extension's note on how a command ended. The CLI reports none unless it printed an error.
pub fn exit_code(note: &str) -> Option<i32> {
    match note {
        "Command completed" => Some(0),
        _ => number_after(note, "failed with exit code "),
    }
}

fn unwrap(call: &Call, result: CallResult) -> CallResult {
    let (first_line, rest) = result.output.split_once('\n').unwrap_or((&result.output, ""));
    if call.name == "read" && first_line.starts_with("Content of ") && first_line.ends_with(':') {
        return CallResult::new(result.status, rest);
    }
    let code = number_after(first_line, "Error (exit code ");
    match result.output.split_once("): ") {
        Some((_, output)) if code.is_some() && result.status == Status::Failed => {
            CallResult::exited(code, output)
        }
        _ => result,
    }
}
