//! OpenCode's tools as steps.

use trajectory_format::{Options, Status, Step};

use crate::calls::{Call, Details, EditRecord};
use crate::logs::json::{Json, record};
use crate::logs::steps::CallResult;
use crate::logs::tags;

/// How the error of a call starts that the user refused or stopped.
const REFUSALS: [&str; 4] = [
    "The user rejected permission",
    "The user has specified a rule",
    "The user dismissed",
    "Tool execution aborted",
];

record! { pub struct State { status, input, output, error, metadata, time } }
record! { struct Metadata { exit, output, diff, filediff, exists, answers, interrupted } }
record! { struct FileDiff { before, after } }

pub fn steps(name: &str, state: &State, cwd: Option<String>, options: &Options) -> Vec<Step> {
    let metadata: Metadata = state.metadata.parse();
    let call = Call { name: name.to_owned(), arguments: state.input.arguments(), cwd };
    let result = result(name, state, &metadata);
    // Nothing marks where the name of an MCP server ends, so only eddy's own is known.
    if let Some(tool) = name.strip_prefix("eddy_") {
        return vec![result.tool_of(Some("eddy"), tool, call.arguments)];
    }
    let FileDiff { before, after } = metadata.filediff.parse();
    // OpenCode takes out of a diff the indentation that all its lines share.
    let recorded = metadata.diff.text();
    let mut lines = call.text(&["newString"]).lines().filter(|line| !line.trim().is_empty());
    let is_exact = lines.next_back().is_none_or(|line| recorded.contains(line));
    let diff = if is_exact { metadata.diff } else { Json::default() };
    let is_new_file = (metadata.exists.is_set() && !metadata.exists.is_true())
        || call.arguments["oldString"] == "";
    let edit = EditRecord { before, after, diff, is_new_file };
    call.steps(result, &Details { edit, line_separators: &[": ", "| "] }, options)
}

fn result(name: &str, state: &State, metadata: &Metadata) -> CallResult {
    match &*state.status.text() {
        "completed" => {}
        "error" => {
            let error = state.error.text();
            let reason = error.trim_start_matches("Error: ");
            let is_refused = REFUSALS.iter().any(|start| reason.starts_with(start));
            let is_canceled = is_refused || metadata.interrupted.is_true();
            let status = if is_canceled { Status::Canceled } else { Status::Failed };
            return CallResult::new(status, metadata.output.or(state.error).text());
        }
        _ => return CallResult::new(Status::Running, metadata.output.text()),
    }
    let output = state.output.text();
    let output = tags::strip(&output, &["eddy-history", "system-reminder"]);
    let done = |text: &str| CallResult::new(Status::Done, text);
    match name {
        "bash" | "shell" => {
            let bare = tags::strip(output, &["shell_metadata", "bash_metadata", "metadata"]);
            if output.len() > bare.len() && output.contains("User aborted the command") {
                return CallResult::new(Status::Canceled, bare);
            }
            CallResult::exited(
                metadata.exit.number(),
                if bare == "(no output)" { "" } else { bare },
            )
        }
        "read" => done(listing(output)),
        "task" => done(tags::inside(output, "task_result").unwrap_or(output).trim()),
        "question" => {
            let answers = metadata.answers.items().into_iter().map(Json::joined);
            done(&Vec::from_iter(answers).join("\n"))
        }
        _ => done(output),
    }
}

/// The lines that were read, without the note on how many more there are.
fn listing(output: &str) -> &str {
    let tag = if tags::opening(output) == Some("file") { "file" } else { "content" };
    let Some(lines) = tags::inside(output, tag) else { return output };
    lines.rsplit_once("\n\n(").map_or(lines, |(lines, _)| lines).trim_matches('\n')
}
