//! One call of a tool, with its result, as steps.

use serde_json::Value;
use trajectory_format::diff::{self, Replacement};
use trajectory_format::json::field;
use trajectory_format::{Body, Change, Options, Status, Step, Verdict, builder};

use crate::logs::json::{Json, record};
use crate::logs::listing::without_line_numbers;
use crate::logs::steps::{self, CallResult};
use crate::logs::{self, patch, tags};

#[derive(PartialEq)]
pub struct Call {
    pub name: String,
    pub input: Value,
    pub cwd: Option<String>,
}

record! {
    /// The result as Claude Code saw it, beside the text that the model was sent.
    #[serde(rename_all = "camelCase")]
    pub struct Detail {
        r#type, stdout, stderr, interrupted, background_task_id, return_code_interpretation,
        persisted_output_path, git_operation,
        original_file, original_file_contents, structured_patch, old_string, new_string,
        user_modified, answers, plan, is_async, agent_id, task,
    }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Hunk { old_start, old_lines, new_start, new_lines, lines }
}

pub fn failed(call: Call, content: &str, options: &Options) -> Vec<Step> {
    let mut steps = describe(call, failure(content), &Detail::default(), options);
    if is_refused(content)
        && let Some((_, reason)) = content.split_once("the user said:\n")
    {
        let reason =
            reason.split_once("\n\nNote: The user's next").map_or(reason, |(said, _)| said);
        steps.extend(steps::prompt(reason));
    }
    steps
}

const INTERRUPTED: &str = "[Request interrupted by user for tool use]";

/// What the text of an error says of its call.
pub fn failure(content: &str) -> CallResult {
    let (first_line, rest) = content.split_once('\n').unwrap_or((content, ""));
    let exit_code = first_line.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    let has_not_run =
        ["Cancelled: parallel tool call", "Sibling tool call errored", "Hook PreToolUse:"]
            .iter()
            .any(|opening| content.trim_start_matches("<tool_use_error>").starts_with(opening));
    match (exit_code, rest.strip_prefix(INTERRUPTED)) {
        _ if is_refused(content) => CallResult::new(Status::Canceled, ""),
        (Some(_), Some(output)) => CallResult::new(Status::Canceled, output.trim_start()),
        (Some(_), None) => CallResult::exited(exit_code, rest),
        _ => {
            let status = if has_not_run { Status::Canceled } else { Status::Failed };
            CallResult::new(status, tags::inside(content, "tool_use_error").unwrap_or(content))
        }
    }
}

fn is_refused(content: &str) -> bool {
    content.starts_with("The user doesn't want to")
        || content.starts_with("Permission to use")
        || content.starts_with(INTERRUPTED)
}

pub fn describe(call: Call, result: CallResult, detail: &Detail, options: &Options) -> Vec<Step> {
    let Call { name, input, cwd } = call;
    let text = |name| field(&input, &[name]);
    let path =
        logs::resolve(cwd.as_deref(), field(&input, &["file_path", "notebook_path", "path"]));
    vec![match &*name {
        "Bash" | "PowerShell" => {
            ran(result, detail).described_command(text("command"), text("description"), cwd)
        }
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            let is_new = detail.r#type.text() == "create"
                || result.output.starts_with("File created")
                || input["old_string"] == "";
            let diff = edit_diff(&path, &input, detail, options);
            let mut step =
                result.edit(path, diff, if is_new { Change::Created } else { Change::Modified });
            if let Body::Edit(edit) = &mut step.body
                && detail.user_modified.is_true()
            {
                edit.verdict = Some(Verdict::Accepted);
            }
            step
        }
        "Read" | "NotebookRead" | "LS" => match without_line_numbers(&result.output, &["→", "\t"])
        {
            Some((output, lines)) => CallResult { output, ..result }.read(path, Some(lines)),
            None => result.read(path, None),
        },
        "Grep" | "Glob" => result.lookup(Body::Search, text("pattern"), &path),
        "WebSearch" | "WebFetch" | "web_search" | "web_fetch" => {
            result.lookup(Body::Web, text("query"), text("url"))
        }
        "TodoWrite" => result.plan("", builder::todos(&input["todos"], "content")),
        "ExitPlanMode" | "exit_plan_mode" => {
            result.plan(detail.plan.string().as_deref().unwrap_or(text("plan")), Vec::new())
        }
        "AskUserQuestion" if input["questions"].is_array() => {
            return steps::interview(&input["questions"], &detail.answers.parse());
        }
        _ => result.tool(&name, input),
    }]
}

/// Only a failure states its exit code, so a plain result is a success.
fn ran(result: CallResult, detail: &Detail) -> CallResult {
    if result.status != Status::Done || result.exit_code.is_some() {
        return result;
    }
    let is_background = detail.background_task_id.is_set()
        || result.output.starts_with("Command running in background");
    let output = match detail.stdout.is_text() {
        true => [detail.stdout.text(), detail.stderr.text()].join("\n"),
        false => result.output,
    };
    let output = output.rsplit_once("\nShell cwd was reset to ").map_or(&*output, |(own, _)| own);
    let output = output.trim_matches('\n');
    if detail.interrupted.is_true() {
        return CallResult::new(Status::Canceled, output);
    }
    // With an interpretation, such as "No matches found", the code was not 0 but is not given.
    let is_success = !is_background && !detail.return_code_interpretation.is_set();
    CallResult::exited(is_success.then_some(0), output)
}

fn edit_diff(path: &str, input: &Value, detail: &Detail, options: &Options) -> String {
    let original = detail.original_file.or(detail.original_file_contents).string();
    let hunks = if original.is_none() { detail.structured_patch.items() } else { Vec::new() };
    if !hunks.is_empty() {
        return patch::unified(path, &hunks.into_iter().map(hunk).collect::<String>(), options);
    }
    if let Some(content) = input["content"].as_str().or(input["new_source"].as_str()) {
        return diff::unified(path, &original.unwrap_or_default(), content, options);
    }
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    // The user may have changed the edit before accepting it.
    let (old, new) = (detail.old_string.string(), detail.new_string.string());
    let replacements = edits.iter().map(|edit| Replacement {
        old: old.as_deref().unwrap_or(field(edit, &["old_string"])),
        new: new.as_deref().unwrap_or(field(edit, &["new_string"])),
        all: edit["replace_all"] == true,
    });
    diff::replaced(path, original.as_deref(), &Vec::from_iter(replacements), options)
}

fn hunk(hunk: Json) -> String {
    let Hunk { old_start, old_lines, new_start, new_lines, lines } = hunk.parse();
    let [a, b, c, d] = [old_start, old_lines, new_start, new_lines].map(Json::count);
    format!("@@ -{a},{b} +{c},{d} @@\n{}\n", lines.joined())
}
