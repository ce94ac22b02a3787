//! Claude Code's tools as steps.

use serde_json::Value;
use trajectory_format::diff::{self, Replacement};
use trajectory_format::{Body, Change, Options, Status, Step, Todo, TodoState};

use super::input::INJECTED;
use crate::json::{Json, argument, record};
use crate::steps::{self, Outcome};
use crate::{patch, paths, tags};

/// Every change repeats the list of tasks, so only this many of the newest are listed.
const MAX_TASKS: usize = 200;

pub struct Call {
    pub name: String,
    pub input: Value,
    pub cwd: Option<String>,
}

record! {
    /// The result as Claude Code saw it, beside the text that the model was sent.
    #[serde(rename_all = "camelCase")]
    struct Detail {
        r#type, stdout, stderr, interrupted, background_task_id, return_code_interpretation,
        original_file, original_file_contents, structured_patch, old_string, new_string,
        answers, plan,
    }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Hunk { old_start, old_lines, new_start, new_lines, lines }
}

/// What the tools remember from one call to the next.
#[derive(Default)]
pub struct Tools {
    tasks: Vec<(String, Todo)>,
}

impl Tools {
    pub fn finished(
        &mut self,
        call: Call,
        content: &str,
        is_error: bool,
        detail: Json,
        options: &Options,
    ) -> Vec<Step> {
        let content = tags::strip(content, INJECTED);
        if is_error {
            return failed(call, content, options);
        }
        let outcome = Outcome::new(Status::Done, content);
        match &*call.name {
            "TaskCreate" => self.create_task(&call.input, content),
            "TaskUpdate" => self.update_task(&call.input),
            // The detail of a read repeats the file.
            "Read" => return describe(call, outcome, &Detail::default(), options),
            _ => return describe(call, outcome, &detail.parse(), options),
        }
        vec![outcome.plan("", self.tasks.iter().map(|(_, todo)| todo.clone()).collect())]
    }

    fn create_task(&mut self, input: &Value, result: &str) {
        if self.tasks.iter().all(|(_, todo)| todo.state == TodoState::Completed) {
            self.tasks.clear();
        } else if self.tasks.len() == MAX_TASKS {
            self.tasks.remove(0);
        }
        let id = result.trim_start_matches("Task #").split(' ').next().unwrap_or_default();
        let text = argument(input, &["subject", "description"]).to_owned();
        self.tasks.push((id.to_owned(), Todo { text, state: TodoState::Pending }));
    }

    fn update_task(&mut self, input: &Value) {
        let id = argument(input, &["taskId"]);
        let status = input["status"].as_str();
        if status == Some("deleted") {
            self.tasks.retain(|(known, _)| known != id);
        } else if let Some((_, todo)) = self.tasks.iter_mut().rfind(|(known, _)| known == id) {
            todo.state = status.map_or(todo.state, steps::todo_state);
            if let Some(subject) = input["subject"].as_str() {
                subject.clone_into(&mut todo.text);
            }
        }
    }
}

pub fn unfinished(call: Call, options: &Options) -> Vec<Step> {
    match &*call.name {
        // Only the result tells whether the list of tasks has changed.
        "TaskCreate" | "TaskUpdate" => Vec::new(),
        _ => describe(call, Outcome::pending(), &Detail::default(), options),
    }
}

fn failed(call: Call, content: &str, options: &Options) -> Vec<Step> {
    const INTERRUPTED: &str = "[Request interrupted by user for tool use]";
    let (first_line, rest) = content.split_once('\n').unwrap_or((content, ""));
    let exit_code = first_line.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    let is_refused = content.starts_with("The user doesn't want to")
        || content.starts_with("Permission to use")
        || content.starts_with(INTERRUPTED);
    let outcome = match (exit_code, rest.strip_prefix(INTERRUPTED)) {
        _ if is_refused => Outcome::new(Status::Canceled, ""),
        (Some(_), Some(output)) => Outcome::new(Status::Canceled, output.trim_start()),
        (Some(_), None) => Outcome::exited(exit_code, rest),
        _ => {
            Outcome::new(Status::Failed, tags::inside(content, "tool_use_error").unwrap_or(content))
        }
    };
    let mut steps = describe(call, outcome, &Detail::default(), options);
    if is_refused && let Some((_, reason)) = content.split_once("the user said:\n") {
        let reason =
            reason.split_once("\n\nNote: The user's next").map_or(reason, |(said, _)| said);
        steps.extend(steps::prompt(reason));
    }
    steps
}

fn describe(call: Call, outcome: Outcome, detail: &Detail, options: &Options) -> Vec<Step> {
    let Call { name, input, cwd } = call;
    let text = |name| argument(&input, &[name]);
    let path =
        paths::resolve(cwd.as_deref(), argument(&input, &["file_path", "notebook_path", "path"]));
    vec![match &*name {
        "Bash" | "PowerShell" => ran(outcome, detail).command(text("command"), cwd),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            let is_new = detail.r#type.text() == "create"
                || outcome.output.starts_with("File created")
                || input["old_string"] == "";
            let diff = edit_diff(&path, &input, detail, options);
            outcome.edit(path, diff, if is_new { Change::Created } else { Change::Modified })
        }
        "Read" | "NotebookRead" | "LS" => match without_line_numbers(&outcome.output) {
            Some((output, lines)) => Outcome { output, ..outcome }.read(path, Some(lines)),
            None => outcome.read(path, None),
        },
        "Grep" | "Glob" => outcome.lookup(Body::Search, text("pattern"), &path),
        "WebSearch" | "WebFetch" => outcome.lookup(Body::Web, text("query"), text("url")),
        "TodoWrite" => outcome.plan("", steps::todos(&input["todos"], "content")),
        "ExitPlanMode" | "exit_plan_mode" => {
            outcome.plan(detail.plan.string().as_deref().unwrap_or(text("plan")), Vec::new())
        }
        "AskUserQuestion" => return steps::interview(&input["questions"], &detail.answers.parse()),
        _ => outcome.tool(&name, input),
    }]
}

/// Only a failure states its exit code, so a plain result is a success.
fn ran(outcome: Outcome, detail: &Detail) -> Outcome {
    if outcome.status != Status::Done || outcome.exit_code.is_some() {
        return outcome;
    }
    let is_background = detail.background_task_id.is_set()
        || outcome.output.starts_with("Command running in background");
    let output = match detail.stdout.is_text() {
        true => [detail.stdout.text(), detail.stderr.text()].join("\n"),
        false => outcome.output,
    };
    let output = output.rsplit_once("\nShell cwd was reset to ").map_or(&*output, |(own, _)| own);
    let output = output.trim_matches('\n');
    if detail.interrupted.is_true() {
        return Outcome::new(Status::Canceled, output);
    }
    // With an interpretation, such as "No matches found", the code was not 0 but is not given.
    let is_success = !is_background && !detail.return_code_interpretation.is_set();
    Outcome::exited(is_success.then_some(0), output)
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
        old: old.as_deref().unwrap_or(argument(edit, &["old_string"])),
        new: new.as_deref().unwrap_or(argument(edit, &["new_string"])),
        all: edit["replace_all"] == true,
    });
    diff::replaced(path, original.as_deref(), &Vec::from_iter(replacements), options)
}

fn hunk(hunk: Json) -> String {
    let Hunk { old_start, old_lines, new_start, new_lines, lines } = hunk.parse();
    let [a, b, c, d] = [old_start, old_lines, new_start, new_lines].map(Json::count);
    format!("@@ -{a},{b} +{c},{d} @@\n{}\n", lines.joined())
}

/// The text of a numbered listing, with its first and last number.
fn without_line_numbers(listing: &str) -> Option<(String, (u32, u32))> {
    let mut content = String::with_capacity(listing.len());
    let mut range = None;
    for line in listing.split_inclusive('\n') {
        let numbered = line.trim_start_matches(' ');
        let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        match (numbered[..numbered.len() - rest.len()].parse(), rest.strip_prefix(['→', '\t'])) {
            (Ok(number), Some(text)) => {
                range.get_or_insert((number, number)).1 = number;
                content.push_str(text);
            }
            _ => content.push_str(line),
        }
    }
    Some((content, range?))
}
