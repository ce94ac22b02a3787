//! Antigravity's hooks, as other tools use them. They have not been tried against the program.
//!
//! A payload holds no prompt and no output, and its fields tell its event.

use serde_json::json;
use trajectory_format::json::list;

use crate::hook::{EventKind, HookCall, HookEvent, Hooks, first_folder, word};

pub(super) const HOOKS: Hooks = Hooks::new(
    |call| call.names_agent,
    read,
    |_, text| json!({"injectSteps": [{"ephemeralMessage": text}]}).to_string(),
);

fn read<'a>(call: &HookCall<'a>) -> Option<HookEvent<'a>> {
    let (payload, folders) = (call.payload, &call.payload["workspacePaths"]);
    let (name, kind) = match payload["invocationNum"].as_u64() {
        // Reports differ on whether the requests to the model are counted from 0 or from 1.
        Some(0 | 1) => ("PreInvocation", EventKind::Start),
        Some(_) => ("PreInvocation", EventKind::Activity),
        None if payload.get("toolCall").is_some() => ("PreToolUse", EventKind::Activity),
        None => ("Stop", EventKind::reply()),
    };
    Some(HookEvent {
        name,
        conversation: Some(word(&payload["conversationId"])?),
        project: Some(first_folder(folders)),
        takes_context: kind == EventKind::Start,
        kind,
        paths: list(folders).iter().filter_map(word).collect(),
        ..HookEvent::default()
    })
}
