//! One call of a tool, with its result, as steps.

use serde_json::{Value, json};
use trajectory_format::json::field;
use trajectory_format::{Body, Options, Status, Step, builder};

use super::edits::{BEGIN_PATCH, Edits};
use super::rows::Payload;
use super::shell;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

record! {
    #[serde(rename_all = "camelCase")]
    struct McpResult {
        #[serde(rename = "Ok")] ok, #[serde(rename = "Err")] err, content, structured_content, is_error,
    }
}

pub struct Call {
    pub name: String,
    pub arguments: Value,
    pub cwd: Option<String>,
}

pub fn describe(call: Call, mut result: CallResult, options: &Options) -> Vec<Step> {
    let Call { name, arguments, cwd } = call;
    let line = shell::command_line(arguments.get("cmd").unwrap_or(&arguments["command"]));
    let is_shell = matches!(&*name, "shell" | "shell_command" | "exec_command" | "container.exec");
    let is_patch = is_shell && line.starts_with("apply_patch") && line.contains(BEGIN_PATCH);
    let is_done = result.status == Status::Done;
    if is_patch || name == "apply_patch" {
        if is_done
            && result.exit_code.map_or(!result.output.starts_with("Success"), |code| code != 0)
        {
            result.status = Status::Failed;
        }
        let patch = if is_patch { &line } else { field(&arguments, &["input", "patch"]) };
        return Edits::new(cwd.as_deref(), options).patch(patch).steps(&result);
    }
    vec![match &*name {
        _ if is_shell => result.command(&line, cwd),
        "update_plan" => {
            let todos = builder::todos(&arguments["plan"], "step");
            result.plan(field(&arguments, &["explanation"]), todos)
        }
        "view_image" | "read_file" | "list_dir" => {
            let path = field(&arguments, &["path", "file_path", "dir_path"]);
            result.read(logs::resolve(cwd.as_deref(), path), None)
        }
        "grep_files" => {
            let folder = logs::resolve(cwd.as_deref(), field(&arguments, &["path"]));
            result.lookup(Body::Search, field(&arguments, &["pattern"]), &folder)
        }
        "send_message_to_user_async" | "send_user_message_async"
            if arguments["message"].is_string() =>
        {
            return Vec::from_iter(steps::reply(field(&arguments, &["message"])));
        }
        "request_user_input" | "request_user_input_async" => {
            let answers: Value = Json::new(&result.output).parse();
            return steps::interview(&arguments["questions"], &answers["answers"]);
        }
        _ => result.tool(&name, arguments),
    }]
}

/// The name of a call, as `mcp__server__tool` if it is an MCP server's.
pub fn name(call: &Payload) -> String {
    let (namespace, name) = (call.namespace.text(), call.name.text());
    match namespace.starts_with("mcp__") {
        true => format!("{}__{}", namespace.trim_end_matches('_'), name.trim_start_matches('_')),
        false => name.into_owned(),
    }
}

/// The arguments of a call, which are JSON in a string, or free text.
pub fn arguments(call: &Payload) -> Value {
    let given = call.arguments.or(call.input);
    if !given.is_text() {
        return given.arguments();
    }
    let text = given.text();
    Some(Json::new(&text).arguments())
        .filter(Value::is_object)
        .unwrap_or_else(|| json!({ "input": text }))
}

pub fn mcp_call(event: &Payload, status: Status) -> Step {
    let invocation: Payload = event.invocation.parse();
    let call = if event.invocation.is_set() { &invocation } else { event };
    let wrapped: McpResult = event.result.parse();
    let error = wrapped.err.or(event.error.parse::<Payload>().message);
    let result = if wrapped.ok.is_set() { wrapped.ok.parse() } else { wrapped };
    let status = if error.is_set() || result.is_error.is_true() { Status::Failed } else { status };
    let mut output = error.or(result.content).joined();
    // Some servers say only that they are done, and put the result beside that.
    if result.structured_content.is_set() && !Json::new(&output).is_set() {
        output = format!("{output}\n{}", result.structured_content.arguments()).trim().to_owned();
    }
    let result = CallResult::new(status, output);
    result.tool_of(Some(&call.server.text()), &call.tool.text(), call.arguments.arguments())
}
