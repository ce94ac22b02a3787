//! The tools of Cline, Roo Code and Kilo Code as steps.

use serde_json::{Value, json};
use trajectory_format::json::{self, field, list};
use trajectory_format::{Options, Status, Step};

use super::messages::{ToolResult, ToolUse};
use super::xml::{self, MAX_ITEMS};
use crate::calls::{Call, Details, EditRecord};
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

/// How a result starts when the call did not run.
const CANCELED: [&str; 5] = [
    "The user denied this operation",
    "{\"status\":\"denied\"",
    "Skipping tool",
    "Task was interrupted",
    "Tool was interrupted",
];
const FAILED: [&str; 6] = [
    "The tool execution failed",
    "{\"status\":\"error\"",
    "Unable to apply",
    "<error_details>",
    "Missing value for required parameter",
    "File does not exist",
];

record! {
    /// What came of one item of a call. An MCP server's result has only `content`.
    struct Report { result, error, success, content }
}

impl ToolUse<'_> {
    /// Whether it only speaks to the user.
    pub fn is_talk(&self) -> bool {
        let name = self.name.as_str();
        matches!(name, "attempt_completion" | "ask_followup_question")
            || name.ends_with("_mode_respond")
    }

    /// What the user typed in answer to a call of the extension.
    pub fn feedback(&self) -> Option<Step> {
        let result = self.result.as_ref()?;
        if !self.is_talk() && status(result) != Status::Canceled {
            return None;
        }
        let mut names = ["feedback", "answer", "user_message"].into_iter();
        steps::prompt(names.find_map(|tag| tags::inside(&result.text, tag))?)
    }

    pub fn steps(&self, cwd: Option<&str>, options: &Options) -> Vec<Step> {
        let text = |names| field(&self.arguments, names);
        let run = |name: &str, arguments: Value, result: CallResult| {
            let is_new_file = result.output.starts_with("File created");
            let edit = EditRecord { is_new_file, ..EditRecord::default() };
            let call = Call { name: name.to_owned(), arguments, cwd: cwd.map(str::to_owned) };
            call.steps(result, &Details { edit, line_separators: &[" | "] }, options)
        };
        // These tools take a list. Each item is read as a call of the usual tool for one.
        let each = |lists: &[&str], name: &str, argument: &str| {
            let items = items(&self.arguments, lists, argument);
            let results = self.results(items.len());
            let steps = items.into_iter().zip(results).flat_map(|(item, result)| match name {
                "bash" => run(name, with_arguments_joined(item), ran(result)),
                _ => run(name, item, result),
            });
            steps.collect()
        };
        let result = || self.results(1).swap_remove(0);
        match self.name.as_str() {
            "run_commands" => each(&["commands"], "bash", "command"),
            "read_files" => each(&["files", "file_paths", "paths"], "read", "path"),
            "search_codebase" => each(&["queries"], "grep", "pattern"),
            "fetch_web_content" => each(&["requests"], "web_fetch", "url"),
            "submit_and_exit" | "attempt_completion" | "plan_mode_respond" | "act_mode_respond" => {
                Vec::from_iter(steps::reply(text(&["summary", "result", "response"])))
            }
            "ask_followup_question" => {
                run(&self.name, self.arguments.clone(), CallResult::pending())
            }
            "execute_command" => run(&self.name, self.arguments.clone(), executed(result())),
            "use_mcp_tool" => {
                let arguments = json::arguments(self.arguments["arguments"].clone());
                vec![result().tool_of(
                    Some(text(&["server_name"])),
                    text(&["tool_name"]),
                    arguments,
                )]
            }
            "read_file" | "apply_diff" => {
                let (result, files) = (result(), self.files());
                let steps = files.iter().flat_map(|file| {
                    let own = file_content(&result.output, field(file, &["path"]), files.len());
                    run(&self.name, file.clone(), CallResult::new(result.status, own))
                });
                steps.collect()
            }
            name => run(name, self.arguments.clone(), result()),
        }
    }

    /// One result for each of the call's items.
    fn results(&self, count: usize) -> Vec<CallResult> {
        let Some(result) = &self.result else {
            return Vec::from_iter((0..count).map(|_| CallResult::pending()));
        };
        let stored =
            if result.content.is_text() { Json::new(&result.text) } else { result.content };
        let reports = stored.items();
        let own = |place: usize| {
            let report: Report = reports.get(place).copied().unwrap_or_default().parse();
            if report.success.is_true() && report.result.is_set() {
                CallResult::new(Status::Done, report.result.joined())
            } else if report.success.is_set() && report.error.is_text() {
                let output = report.result.string().or_else(|| report.error.string());
                CallResult::new(Status::Failed, output.unwrap_or_default())
            } else if self.name.contains("__") && report.content.is_set() {
                CallResult::new(status(result), report.content.joined())
            } else {
                CallResult::new(status(result), &*result.text)
            }
        };
        (0..count).map(own).collect()
    }

    /// Roo Code lets one call name several files.
    fn files(&self) -> Vec<Value> {
        let in_xml = field(&self.arguments, &["args"]).split("<file>").skip(1).map(xml::arguments);
        let files: Vec<_> =
            in_xml.chain(list(&self.arguments["files"]).iter().cloned()).take(MAX_ITEMS).collect();
        if files.is_empty() { vec![self.arguments.clone()] } else { files }
    }
}

fn status(result: &ToolResult) -> Status {
    let starts = |words: &[&str]| words.iter().any(|words| result.text.starts_with(words));
    if starts(&CANCELED) || (result.is_error && result.text.contains("denied by user")) {
        Status::Canceled
    } else if result.is_error || starts(&FAILED) {
        Status::Failed
    } else {
        Status::Done
    }
}

/// The items of a call, as objects. Models give a list or one item, with or without a name.
fn items(arguments: &Value, lists: &[&str], argument: &str) -> Vec<Value> {
    let named = lists.iter().find_map(|name| arguments.get(name)).unwrap_or(arguments);
    let items = named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice);
    let object =
        |item: &Value| if item.is_string() { json!({ argument: item }) } else { item.clone() };
    items.iter().take(MAX_ITEMS).map(object).collect()
}

/// A command may be given as a program and its `args`.
fn with_arguments_joined(command: Value) -> Value {
    let words = list(&command["args"]).iter().filter_map(Value::as_str);
    match shlex::try_join(words) {
        Ok(words) if !words.is_empty() => {
            json!({ "command": format!("{} {words}", field(&command, &["command"])) })
        }
        _ => command,
    }
}

/// The result of one of `run_commands`. It reports an exit code other than 0 as a failure.
pub fn ran(result: CallResult) -> CallResult {
    let report =
        result.output.strip_prefix("[Command exited with code ").and_then(|it| it.split_once(']'));
    let is_running =
        result.output.lines().next().is_some_and(|line| line.contains("still running"));
    let (exit_code, output) = match (result.status, report) {
        (Status::Failed, Some((code, output))) => (code.parse().ok(), output),
        (Status::Done, _) if !is_running => (Some(0), &*result.output),
        _ => return result,
    };
    CallResult::exited(exit_code, output.replacen("\n[stderr]\n", "\n", 1).trim_start_matches('\n'))
}

/// The result of `execute_command`: a sentence that may have the exit code, and then the output.
pub fn executed(result: CallResult) -> CallResult {
    let report = &*result.output;
    if result.status != Status::Done || !report.contains("Command ") {
        return result;
    }
    let headings = ["\nOutput:\n", "\nPreview:\n", "output so far:\n", "Output so far:\n"];
    let parts = headings.into_iter().filter_map(|heading| report.split_once(heading));
    let (sentence, output) = parts.min_by_key(|(before, _)| before.len()).unwrap_or((report, ""));
    let code =
        ["Exit code: ", "exit code "].into_iter().find_map(|words| sentence.rsplit_once(words));
    let code = code.and_then(|(_, rest)| rest.split(['.', ')', '\n']).next()?.parse().ok());
    let notes = ["\n\nYou will be updated on", "\n\nThe user provided", "\n\n<user_message>"];
    CallResult::exited(
        code,
        notes.into_iter().fold(output, |text, note| text.split(note).next().unwrap_or(text)),
    )
}

/// The part of a result that shows the file at `path`, one of `count`.
fn file_content<'a>(output: &'a str, path: &str, count: usize) -> &'a str {
    if let Some((_, rest)) = output.split_once(&format!("<file><path>{path}</path>")) {
        let content = rest.split_once("<content").and_then(|(_, rest)| rest.split_once(">\n"));
        content.and_then(|(_, rest)| rest.split("</content>").next()).unwrap_or_default()
    } else if let Some((_, rest)) = output.split_once(&format!("File: {path}\n")) {
        rest.split("\n\n---\n\nFile: ").next().unwrap_or(rest)
    } else if count == 1 {
        output
    } else {
        ""
    }
}
