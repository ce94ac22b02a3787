//! Joins each call of a tool with its result, and a slow command with the polls for its end.

use std::collections::{HashMap, HashSet};

use trajectory_format::builder::{Builder, Meta, Slot};
use trajectory_format::{Body, Options, Status, Step};

use crate::calls::{Call, Details, EditRecord, Pending};
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Start { tool_call_id, tool_name, arguments, mcp_server_name, mcp_tool_name }
}
record! {
    #[serde(rename_all = "camelCase")]
    pub struct Complete { tool_call_id, success, result, error, shell_execution }
}
record! {
    /// The end of a command.
    #[serde(rename_all = "camelCase")]
    pub struct Exit { shell_id, exit_code }
}
record! { #[serde(rename_all = "camelCase")] struct Output { content, detailed_content } }
record! { struct Failure { message, code } }

pub struct Tools<'a> {
    options: &'a Options<'a>,
    pending: Pending,
    /// The ids of the calls that the user made.
    requested: HashSet<String>,
    /// The commands that are still running, by the id of their shell.
    shells: HashMap<String, Slot>,
}

impl<'a> Tools<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (pending, requested, shells) = Default::default();
        Self { options, pending, requested, shells }
    }

    /// Takes in a call that the user made, which may or may not have a start of its own.
    pub fn request(&mut self, start: &Start, meta: &Meta, builder: &mut Builder) {
        self.start(start, meta, builder);
        if let Some(id) = start.tool_call_id.string() {
            builder.references.give(&id);
            self.requested.insert(id);
        }
    }

    pub fn start(&mut self, start: &Start, meta: &Meta, builder: &mut Builder) {
        let (Some(id), Some(name)) = (start.tool_call_id.string(), start.tool_name.string()) else {
            return builder.tally.incomplete("tool.execution_start", "toolCallId or toolName");
        };
        let arguments = start.arguments.arguments();
        let name = match (start.mcp_server_name.string(), &*name) {
            (Some(server), _) => {
                format!("mcp__{server}__{}", start.mcp_tool_name.or(start.tool_name).text())
            }
            (_, "str_replace_editor") => arguments["command"].as_str().unwrap_or(&name).to_owned(),
            // The first only sets a status line, and the second has an event of its own.
            (_, "report_intent" | "task_complete") => return,
            _ => name,
        };
        builder.references.ask(&id);
        if !self.requested.contains(&id) {
            let call = Call { name, arguments, cwd: meta.folder.clone() };
            self.pending.add(call, Meta { id: Some(id), ..meta.clone() }, builder);
        }
    }

    pub fn complete(&mut self, end: &Complete, builder: &mut Builder) {
        let id = end.tool_call_id.text();
        let Some((slot, call)) = self.pending.take(&id, builder) else { return };
        let Output { content, detailed_content } = end.result.parse();
        let mut result = result(end, content);
        let mut line_separators: &[&str] = &[];
        match &*call.name {
            _ if result.status != Status::Done => {}
            "bash" | "powershell" | "local_shell" | "read_bash" | "read_powershell" => {
                if detailed_content.is_text() {
                    result.output = detailed_content.text().into_owned();
                }
                let (exit_code, shell) = take_trailer(&mut result.output);
                result.exit_code =
                    end.shell_execution.parse::<Exit>().exit_code.number().or(exit_code);
                if call.name.starts_with("read_")
                    && let Some(command) =
                        self.running(call.text(&["shellId", "sessionId"]), builder)
                {
                    return extend_command(
                        builder.steps(command),
                        &result.output,
                        result.exit_code,
                    );
                }
                if let Some(shell) = shell {
                    builder.references.give(format_args!("shell {shell}"));
                    self.shells.insert(shell, slot);
                }
            }
            // Only earlier versions number the lines.
            "view" if result.output.lines().all(|line| line.starts_with(char::is_numeric)) => {
                line_separators = &[". "];
            }
            "ask_user" => {
                let mut answers = ["User selected: ", "User responded: "].into_iter();
                let answer = answers.find_map(|start| result.output.strip_prefix(start));
                result.output = answer.unwrap_or_default().to_owned();
            }
            _ => {}
        }
        let edit = EditRecord { diff: detailed_content, ..EditRecord::default() };
        let mut steps = call.steps(result, &Details { edit, line_separators }, self.options);
        if self.requested.remove(&*id) {
            steps = steps.into_iter().map(steps::by_user).collect();
        }
        builder.set(slot, steps);
    }

    pub fn notice(&mut self, exit: &Exit, builder: &mut Builder) {
        if let Some(command) = self.running(&exit.shell_id.text(), builder) {
            extend_command(builder.steps(command), "", exit.exit_code.number());
        }
    }

    /// The command that runs in a shell.
    fn running(&self, shell: &str, builder: &mut Builder) -> Option<Slot> {
        let command = self.shells.get(shell).copied();
        if command.is_none() {
            builder.references.ask(format_args!("shell {shell}"));
        }
        command
    }

    /// Whether the result of a call is likely to come.
    pub fn is_waiting(&self, builder: &Builder) -> bool {
        self.pending.is_waiting(builder)
    }

    pub fn finish(self, builder: &mut Builder) {
        self.pending.finish(builder, self.options);
    }
}

fn result(end: &Complete, content: Json) -> CallResult {
    let Failure { message, code } = end.error.parse();
    let status = match &*code.text() {
        _ if end.success.is_true() => Status::Done,
        "rejected" | "denied" | "aborted" | "cancelled" => Status::Canceled,
        _ => Status::Failed,
    };
    let text = message.or(content).text();
    let added = text.find(" Additional guidance from postToolUse");
    let end = added.and_then(|at| text[..at].rfind("\n\nTool \""));
    CallResult::new(status, &text[..end.unwrap_or(text.len())])
}

/// Removes a last line such as `<shellId: 2 completed with exit code 1>`. Returns the exit code, or
/// else the id of the shell in which the command goes on.
pub fn take_trailer(output: &mut String) -> (Option<i32>, Option<String>) {
    let start = output.trim_end().rfind('\n').unwrap_or(0);
    let trailer = output[start..].trim().strip_prefix('<').and_then(|line| line.strip_suffix('>'));
    let after = |words: &str| {
        let word = trailer?.split_once(words)?.1.split_whitespace().next()?;
        Some(word.trim_end_matches(['.', ',']).to_owned())
    };
    let exit_code = after("with exit code ").and_then(|code| code.parse().ok());
    let shell = after("shellId: ").or_else(|| after("sessionId: ")).filter(|_| exit_code.is_none());
    if exit_code.is_some() || shell.is_some() {
        output.truncate(start);
    }
    (exit_code, shell)
}

/// A poll shows either all of the output so far, or only what is new.
fn extend_command(steps: &mut [Step], output: &str, exit_code: Option<i32>) {
    let [Step { body: Body::Command(command), .. }] = steps else { return };
    command.exit_code = exit_code.or(command.exit_code);
    if output.starts_with(&command.output) {
        output.clone_into(&mut command.output);
    } else if !output.is_empty() {
        command.output.extend(["\n", output]);
    }
}
