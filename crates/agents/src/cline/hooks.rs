//! Cline's hooks. Only the context that follows a tool's result reaches the model.

use serde_json::{Value, json};
use trajectory_format::json::{arguments, list};
use trajectory_format::{Status, Step};

use super::tools::{executed, ran};
use crate::hook::{EventKind, HookCall, HookEvent, Hooks, UNKNOWN_EVENT, first_folder, word};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks = Hooks::new(
    |call| call.names_agent,
    read,
    |_, text| json!({"contextModification": text}).to_string(),
);

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let payload = call.payload;
    let name = word(&payload["hookName"])?;
    let project = first_folder(&payload["workspaceRoots"]);
    let is_sub_agent = word(&payload["parent_agent_id"]).is_some();
    // The first name of each event is the CLI's, and the second the earlier extension's.
    let kind = match name {
        "tool_result" | "PostToolUse" => match commands(&payload["postToolUse"], &project) {
            steps if steps.is_empty() => EventKind::Activity,
            steps => EventKind::Commands(steps),
        },
        _ if is_sub_agent => EventKind::Activity,
        "agent_start" | "TaskStart" => EventKind::Start,
        "agent_resume" | "TaskResume" => EventKind::Resume,
        "prompt_submit" | "UserPromptSubmit" => EventKind::prompt(None),
        "agent_end" | "TaskComplete" => EventKind::reply(),
        "pre_compact" | "PreCompact" => EventKind::Compaction,
        "session_shutdown" | "agent_abort" | "TaskCancel" => EventKind::End,
        "tool_call" | "PreToolUse" | "agent_error" => EventKind::Activity,
        _ => UNKNOWN_EVENT,
    };
    let mut event = HookEvent {
        name,
        conversation: word(&payload["sessionContext"]["rootSessionId"])
            .or_else(|| word(&payload["taskId"])),
        sub_agent: word(&payload["agent_id"]).filter(|_| is_sub_agent),
        project: Some(project),
        takes_context: matches!(kind, EventKind::Commands(_)),
        kind,
        paths: list(&payload["workspaceRoots"]).iter().filter_map(word).collect(),
        ..HookEvent::default()
    };
    event.note_arguments(&payload["postToolUse"]["parameters"]);
    event.note_arguments(&payload["tool_result"]["input"]);
    Some(event)
}

fn commands(tool_use: &Value, folder: &str) -> Vec<Step> {
    let cwd = || Some(folder.to_owned());
    match word(&tool_use["toolName"]) {
        Some("run_commands") => {
            let reports = arguments(tool_use["result"].clone());
            let steps = list(&reports).iter().filter_map(|report| {
                let status = if report["success"] == true { Status::Done } else { Status::Failed };
                let result = ran(CallResult::new(status, report["result"].as_str()?));
                Some(result.command(report["query"].as_str()?, cwd()))
            });
            steps.collect()
        }
        Some("execute_command") => {
            let report = tool_use["result"].as_str().unwrap_or_default();
            let result = executed(CallResult::new(Status::Done, report));
            let line = tool_use["parameters"]["command"].as_str();
            Vec::from_iter(line.map(|line| result.command(line, cwd())))
        }
        _ => Vec::new(),
    }
}
