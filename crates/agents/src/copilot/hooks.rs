//! Copilot CLI's hooks. A payload does not name its event, which shows in the fields that it has.

use serde_json::{Value, json};
use trajectory_format::json::arguments;

use super::log::INJECTED;
use super::tools::take_trailer;
use crate::claude;
use crate::hook::{EventKind, HookCall, HookEvent, Hooks, word};
use crate::logs::steps::CallResult;
use crate::logs::tags;

pub(super) const HOOKS: Hooks =
    Hooks::new(is_sender, read, |_, text| json!({"additionalContext": text}).to_string());

/// It runs a project's hooks for Claude Code too, with payloads in that agent's layout.
fn is_sender(call: &HookCall) -> bool {
    (call.var)("COPILOT_PROJECT_DIR").is_some()
}

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let payload = call.payload;
    let (session, cwd) = (word(&payload["sessionId"])?, word(&payload["cwd"]));
    let parent = word(&payload["parentAgentId"]);
    let has = |field: &str| payload.get(field).is_some();
    let (name, kind) = if has("toolResult") {
        ("postToolUse", tool_use(payload, cwd))
    } else if parent.is_some() {
        ("subagent", EventKind::Activity)
    } else if has("source") {
        ("sessionStart", EventKind::of_start(&payload["source"]))
    } else if let Some(text) = payload["prompt"].as_str() {
        let typed = claude::hooks::typed(tags::strip(text, INJECTED));
        ("userPromptSubmitted", EventKind::prompt(typed))
    } else if has("stopReason") {
        ("agentStop", EventKind::reply())
    } else if has("trigger") {
        ("preCompact", EventKind::Compaction)
    } else if has("reason") {
        ("sessionEnd", EventKind::End)
    } else {
        ("other", EventKind::Activity)
    };
    let mut event = HookEvent {
        name,
        // A sub-agent has an id of its own here, and its steps are in its parent's log.
        conversation: parent.or(Some(session)),
        sub_agent: parent.and(Some(session)),
        project: cwd.map(str::to_owned),
        takes_context: kind != EventKind::Compaction,
        // What a hook has added is not stored with the conversation.
        stands_for_start: kind == EventKind::Resume,
        kind,
        ..HookEvent::default()
    };
    event.note_arguments(&payload["toolArgs"]);
    Some(event)
}

fn tool_use(payload: &Value, cwd: Option<&str>) -> EventKind<'static> {
    if !matches!(word(&payload["toolName"]), Some("bash" | "powershell")) {
        return EventKind::Activity;
    }
    // Earlier versions give the arguments as JSON in a string.
    let arguments = arguments(payload["toolArgs"].clone());
    let mut output =
        payload["toolResult"]["textResultForLlm"].as_str().unwrap_or_default().to_owned();
    match (arguments["command"].as_str(), take_trailer(&mut output)) {
        (Some(line), (exit_code @ Some(_), _)) => {
            let step = CallResult::exited(exit_code, output).command(line, cwd.map(str::to_owned));
            EventKind::Commands(vec![step])
        }
        _ => EventKind::Activity,
    }
}
