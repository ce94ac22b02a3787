//! Cursor's tools, under the names of its editor and of its CLI.

use trajectory_format::Status;

use crate::calls::{Call, DELETE, SHELL, Vocabulary, number_after};
use crate::logs::steps::CallResult;

/// For the CLI, whose results are the text that the model saw.
pub static VOCABULARY: Vocabulary = Vocabulary { line_separators: &["|"], unwrap, ..EDITOR_NAMES };

/// For the editor, whose results are taken apart already.
pub static EDITOR_VOCABULARY: Vocabulary = EDITOR_NAMES;

const EDITOR_NAMES: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["Shell", "run_terminal_cmd", "run_terminal_command", "run_terminal_command_v2"]),
        (
            "read",
            &["Read", "ReadFile", "LS", "read_file", "read_file_v2", "list_dir", "list_dir_v2"],
        ),
        (
            "edit",
            &[
                "Write",
                "StrReplace",
                "MultiStrReplace",
                "Edit",
                "MultiEdit",
                "write",
                "edit_file",
                "edit_file_v2",
                "search_replace",
                "reapply",
            ],
        ),
        ("apply_patch", &["ApplyPatch"]),
        (DELETE, &["Delete", "delete_file"]),
        (
            "grep",
            &[
                "Grep",
                "Glob",
                "SemanticSearch",
                "grep",
                "grep_search",
                "ripgrep",
                "ripgrep_raw_search",
                "glob_file_search",
                "file_search",
                "codebase_search",
                "semantic_search_full",
            ],
        ),
        ("web_search", &["WebSearch", "WebFetch", "web_search"]),
        ("todo_write", &["TodoWrite"]),
        ("exit_plan_mode", &["CreatePlan", "create_plan"]),
    ],
    arguments: &[
        (
            "path",
            &[
                "targetFile",
                "relativeWorkspacePath",
                "relative_workspace_path",
                "target_directory",
                "targetDirectory",
                "directoryPath",
            ],
        ),
        ("cwd", &["working_directory", "workingDirectory"]),
        ("content", &["contents", "streamingContent"]),
        ("pattern", &["glob_pattern", "globPattern"]),
        ("query", &["search_term", "searchTerm"]),
    ],
    ..Vocabulary::SHARED
};

fn unwrap(call: &Call, result: CallResult) -> CallResult {
    let report = result.output.as_str();
    let exit_code = number_after(report.lines().next().unwrap_or_default(), "Exit code: ");
    if call.name == SHELL && exit_code.is_some() {
        let fenced = report.split_once("```\n").and_then(|(_, rest)| rest.rsplit_once("```"));
        let plain = || report.split_once("Command output:").map_or(report, |(_, output)| output);
        let output = fenced.map_or_else(plain, |(output, _)| output);
        return CallResult::exited(exit_code, output.trim_matches('\n'));
    }
    match call.name == "read" {
        false if report.starts_with("Rejected") => {
            CallResult { status: Status::Canceled, ..result }
        }
        false if report.starts_with("Error: ") => CallResult { status: Status::Failed, ..result },
        _ => result,
    }
}
