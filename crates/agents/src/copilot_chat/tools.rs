//! Copilot Chat's tools. The editor and the model each have their own name and id for a call.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};
use trajectory_format::json::{arguments, field, list};
use trajectory_format::{Status, path_from_uri};

use crate::calls::{Call, SHELL, Synonyms, Vocabulary, number_after, shared_name};
use crate::logs::steps::CallResult;
use crate::workspaces::path_of;

pub static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["run_in_terminal"]),
        ("read", &["read_file", "list_dir"]),
        ("create", &["create_file"]),
        (
            "edit",
            &["replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"],
        ),
        ("apply_patch", &["apply_patch"]),
        ("grep", &["grep_search", "file_search", "semantic_search"]),
        ("web_fetch", &["fetch_webpage"]),
        ("todo_write", &["manage_todo_list"]),
        ("question", &["vscode_askQuestions", "ask_questions"]),
    ],
    arguments: &[("content", &["code", "title"]), ("todos", &["todoList"])],
    unwrap,
    ..Vocabulary::SHARED
};

/// The model's name for each tool that the editor spells in other words.
const EDITOR_NAMES: Synonyms = &[
    ("file_search", &["copilot_findFiles"]),
    ("grep_search", &["copilot_findTextInFiles"]),
    ("semantic_search", &["copilot_searchCodebase"]),
    ("list_dir", &["copilot_listDirectory"]),
    ("insert_edit_into_file", &["copilot_insertEdit"]),
    ("replace_string_in_file", &["copilot_replaceString"]),
    ("multi_replace_string_in_file", &["copilot_multiReplaceString"]),
    ("fetch_webpage", &["copilot_fetchWebPage", "vscode_fetchWebPage_internal"]),
    ("edit_notebook_file", &["copilot_editNotebook"]),
    ("run_vscode_command", &["copilot_runVscodeCommand"]),
];

/// The calls that a request's result records, until a part of the response claims each.
pub struct Recorded<'a> {
    calls: Vec<Option<&'a Value>>,
    /// The places in `calls`, by name and by id.
    places: HashMap<String, VecDeque<usize>>,
    results: &'a Value,
    /// No call before this place is left.
    unshown: usize,
}

impl<'a> Recorded<'a> {
    pub fn of(metadata: &'a Value) -> Self {
        let rounds = list(&metadata["toolCallRounds"]).iter();
        let calls = Vec::from_iter(rounds.flat_map(|round| list(&round["toolCalls"])));
        let mut places = HashMap::<_, VecDeque<_>>::new();
        for (place, call) in calls.iter().enumerate() {
            for key in [own_id(field(call, &["id"])).to_owned(), letters(field(call, &["name"]))] {
                places.entry(key).or_default().push_back(place);
            }
        }
        let calls = calls.into_iter().map(Some).collect();
        Self { calls, places, results: &metadata["toolCallResults"], unshown: 0 }
    }

    /// The name, the arguments and the result of the call that a part of the response shows.
    pub fn details(&mut self, part: &Value, is_running: bool) -> (String, Value, CallResult) {
        let mut name = model_name(field(part, &["toolId"]));
        // A sub-agent's calls are shown, but recorded elsewhere.
        let call = match part["subAgentInvocationId"].is_string() {
            true => None,
            false => self
                .take(own_id(field(part, &["toolCallId"])))
                .or_else(|| self.take(&letters(&name))),
        };
        let (data, shown) = (&part["toolSpecificData"], &part["resultDetails"]);
        let mut output = call.map(|call| self.output(call)).unwrap_or_default();
        let mut arguments = call.map_or_else(|| shown_arguments(&name, part), arguments_of);
        if output.is_empty() {
            output = [field(data, &["result"]), &text_of(&shown["output"])].concat();
        }
        if let Some(command) = command_line(data) {
            arguments = json!({ "command": command, "cwd": path_of(&data["cwd"]) });
        }
        if let Some(text) = data["terminalCommandOutput"]["text"].as_str() {
            output = text.replace("\r\n", "\n");
        }
        if part["source"]["type"] == "mcp" {
            let server = field(&part["source"], &["label", "serverLabel"]);
            let tool = name.splitn(3, '_').nth(2).unwrap_or(&name);
            name = format!("mcp__{server}__{tool}");
        }
        let exit_code = data["terminalCommandState"]["exitCode"].as_i64();
        let exit_code = exit_code.and_then(|code| code.try_into().ok());
        // The reasons 0 and 5 are that the user denied it or skipped it.
        let confirmed = &part["isConfirmed"];
        let status = if *confirmed == false || matches!(confirmed["type"].as_u64(), Some(0 | 5)) {
            Status::Canceled
        } else if shown["isError"] == true && exit_code.is_none() {
            Status::Failed
        } else if is_running && part["isComplete"] != true {
            Status::Running
        } else {
            Status::Done
        };
        (name, arguments, CallResult { output, status, exit_code })
    }

    pub fn next_unshown(&mut self) -> Option<(Option<String>, &'a str, Value, CallResult)> {
        self.unshown += self.calls[self.unshown..].iter().position(Option::is_some)?;
        let call = self.calls[self.unshown].take()?;
        let id = call["id"].as_str().map(|id| own_id(id).to_owned());
        let result = CallResult::new(Status::Done, self.output(call));
        Some((id, field(call, &["name"]), arguments_of(call), result))
    }

    fn take(&mut self, key: &str) -> Option<&'a Value> {
        let places = self.places.get_mut(key).filter(|_| !key.is_empty())?;
        std::iter::from_fn(|| places.pop_front()).find_map(|place| self.calls[place].take())
    }

    fn output(&self, call: &Value) -> String {
        text_of(&self.results[field(call, &["id"])]["content"])
    }
}

pub fn is_edit(name: &str) -> bool {
    matches!(shared_name(VOCABULARY.tools, name), Some("create" | "edit" | "apply_patch"))
}

pub fn arguments_of(call: &Value) -> Value {
    let mut arguments = arguments(call["arguments"].clone());
    if call["name"] == "fetch_webpage"
        && let Some(url) = arguments["urls"].get(0)
    {
        arguments = json!({ "url": url });
    }
    arguments
}

fn own_id(id: &str) -> &str {
    id.split_once("__vscode-").map_or(id, |(own, _)| own)
}

fn letters(name: &str) -> String {
    name.trim_start_matches("copilot_").replace('_', "").to_lowercase()
}

/// `copilot_readFile` is `read_file`.
fn model_name(tool: &str) -> String {
    match (shared_name(EDITOR_NAMES, tool), tool.strip_prefix("copilot_")) {
        (Some(name), _) => name.to_owned(),
        (None, Some(name)) => name.chars().fold(String::new(), |mut snake, letter| {
            if letter.is_uppercase() {
                snake.push('_');
            }
            snake.extend(letter.to_lowercase());
            snake
        }),
        (None, None) => tool.to_owned(),
    }
}

fn command_line(data: &Value) -> Option<&str> {
    let line = field(&data["commandLine"], &["userEdited", "original"]);
    let line = if line.is_empty() { field(data, &["command"]) } else { line };
    Some(line).filter(|line| data["kind"] == "terminal" && !line.is_empty())
}

/// What the user was shown of a call that is not recorded.
fn shown_arguments(name: &str, part: &Value) -> Value {
    let (data, message) = (&part["toolSpecificData"], &part["invocationMessage"]);
    let text = message.as_str().unwrap_or(field(message, &["value"]));
    let link = text.split_once("](").and_then(|(_, rest)| rest.split([')', '#']).next());
    match (shared_name(VOCABULARY.tools, name), field(data, &["kind"])) {
        _ if is_edit(name) => Value::Null,
        (Some("read"), _) => json!({ "path": path_from_uri(link.unwrap_or_default()) }),
        (Some("grep"), _) => json!({ "query": text.split('`').nth(1).unwrap_or(text) }),
        (_, "subagent") => json!({ "agentName": data["agentName"], "prompt": data["prompt"] }),
        (_, "todoList") => json!({ "todoList": data["todoList"] }),
        _ => arguments(part["resultDetails"].get("input").unwrap_or(&data["rawInput"]).clone()),
    }
}

/// A result is text, or a tree of elements with text at its leaves.
fn text_of(result: &Value) -> String {
    fn add(node: &Value, text: &mut String) {
        if node["lineBreakBefore"] == true && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        match node {
            Value::String(piece) => text.push_str(piece),
            Value::Array(nodes) => nodes.iter().for_each(|node| add(node, text)),
            // Images are embedded too.
            Value::Object(_) if node["isText"] != false && node["type"] != "data" => {
                ["value", "node", "children", "text"].iter().for_each(|key| add(&node[key], text));
            }
            _ => {}
        }
    }
    let mut text = String::new();
    add(result, &mut text);
    text
}

fn unwrap(call: &Call, result: CallResult) -> CallResult {
    let output = result.output.as_str();
    match &*call.name {
        "read" => {
            // The model sees a file in a code fence, below a line that names it.
            let text = output.strip_prefix("File: `").and_then(|it| it.split_once('\n'));
            let text = text.map_or(output, |(_, text)| text);
            let fenced = text.strip_prefix("```").and_then(|it| it.split_once('\n'));
            let inside = fenced.and_then(|(_, it)| it.trim_end().strip_suffix("```"));
            CallResult::new(result.status, inside.map_or(text, |it| it.trim_end_matches('`')))
        }
        "question" => {
            let report: Value = output.parse().unwrap_or_default();
            let answers = report["answers"].as_object().into_iter().flat_map(|all| all.values());
            let answers =
                answers.flat_map(|it| list(&it["selected"]).iter().chain([&it["freeText"]]));
            CallResult::new(
                result.status,
                Vec::from_iter(answers.filter_map(Value::as_str)).join("\n"),
            )
        }
        SHELL if result.exit_code.is_none() => {
            CallResult { exit_code: reported_exit_code(output), ..result }
        }
        "edit" | "apply_patch" if has_failed(output) => {
            CallResult { status: Status::Failed, ..result }
        }
        _ => result,
    }
}

pub fn reported_exit_code(output: &str) -> Option<i32> {
    number_after(output.trim_end().lines().next_back()?, "Command exited with code ")
}

pub fn has_failed(output: &str) -> bool {
    let openings = ["String replacement failed", "Applying patch failed", "ERROR"];
    openings.iter().any(|opening| output.starts_with(opening))
}
