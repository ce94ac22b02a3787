//! Devin Local's hook payloads and answers, which have the shape of Claude Code's.

use serde_json::json;

use crate::cascade::hooks::{self as cascade, DEVIN_VARIABLE};
use crate::hook::{EventKind, HookCall, HookEvent, Hooks, Message, UNKNOWN_EVENT, word};

pub(super) const HOOKS: Hooks =
    Hooks { is_default: true, read, answer: Some(answer), transcripts: None };

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let (payload, project) = (call.payload, (call.var)(DEVIN_VARIABLE));
    let Some(name) = word(&payload["hook_event_name"]) else {
        // Devin's own event for the same moment says all that there is to keep.
        let imported = cascade::parse(payload).filter(|_| project.is_some())?;
        return Some(HookEvent { kind: EventKind::Activity, project, ..imported });
    };
    if !call.names_agent && is_another_agents(call, project.is_some()) {
        return None;
    }
    let kind = match name {
        "SessionStart" => EventKind::Start,
        "UserPromptSubmit" => {
            let text = payload["prompt"].as_str().unwrap_or_default();
            EventKind::Prompt(Message { text, ..Message::default() })
        }
        "Stop" => EventKind::Reply(Message::default()),
        "PostCompaction" | "SessionEnd" => EventKind::End,
        "PreToolUse" | "PermissionRequest" | "PostToolUse" => EventKind::Activity,
        _ => UNKNOWN_EVENT,
    };
    let conversation = word(&payload["session_id"]);
    let mut event = HookEvent { name, conversation, project, kind, ..HookEvent::default() };
    event.paths.extend(payload["cwd"].as_str());
    event.note_arguments(&payload["tool_input"]);
    Some(event)
}

/// The other agents with this shape name their log, and most set Claude Code's variable. Devin
/// keeps no log, but an agent that is started from Devin may inherit its variable.
fn is_another_agents(call: &HookCall, has_devin_variable: bool) -> bool {
    let log = call.payload.get("transcript_path");
    if has_devin_variable {
        return log.and_then(word).is_some_and(|log| log.ends_with(".jsonl"));
    }
    log.is_some() || (call.var)("CLAUDE_PROJECT_DIR").is_some()
}

fn answer(event: &HookEvent, text: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})
        .to_string()
}
